"""The `[ink]` section. Lengths are in ems."""

from typing import Annotated

from synthgen.recipe.types import Chance, Settings, Span, within


class InkSettings(Settings):
    """How letters are painted."""

    contrast: Annotated[Span, within(20, 255)] = (55, 240)
    """Grey levels between ink and ground, before light and camera."""
    colourful: Chance = 0.5
    """Chance that ink, an outline or a board has a hue, and is not near grey."""
    shadow: Chance = 0.1
    """Chance of a drop shadow."""
    extrusion: Chance = 0.07
    """Chance of raised letters with visible sides."""
    depth: Annotated[Span, within(0, 0.3)] = (0.02, 0.1)
    """How far a shadow or a side reaches."""
    texture: Chance = 0.25
    """Chance of mottled or worn ink."""
