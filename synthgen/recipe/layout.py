"""The `[layout]` section. Lengths are in ems."""

from typing import Annotated

from pydantic import Field

from synthgen.recipe.types import Chance, Settings

Gaps = dict[Annotated[int, Field(ge=1)], Annotated[float, Field(ge=0, le=3)]]


class RowSettings(Settings):
    size: Annotated[float, Field(ge=0.3, le=1)] = 1
    gaps: Gaps = Field(default_factory=dict)


class LayoutSettings(Settings):
    """For text of one design, such as plates, meters and serial numbers."""

    faces: list[str] = Field(default_factory=list)
    """Fonts to keep to, as `synthgen fonts` names them. What one lacks comes from the others."""
    fixed_pitch: Chance = 0
    """Chance that each character gets the room of a digit, and is narrowed to fit it."""
    gaps: Gaps = Field(default_factory=dict)
    """Room after the nth character of a line, such as {2 = 0.3}. The label has no space there."""
    dot: Chance = 0
    """Chance of a dot in each of those gaps. The label leaves it out."""
    skip: Chance = 0
    """Chance of an empty cell between two characters. The label has no space there."""
    rows: list[RowSettings] = Field(default_factory=list)
    """A size and gaps for each line, such as [{size = 0.6, gaps = {1 = 0.8}}, {size = 1}]."""
    frame: Chance = 0
    """Chance that the text of a crop is on a small board with a rim."""
