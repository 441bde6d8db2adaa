"""The `[ink]` section. Lengths are in ems."""

from typing import Annotated, Any

from PIL import ImageColor
from pydantic import (
    AfterValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from synthgen.recipe.types import Chance, Settings, Span, Weights, within


def _known_colour(name: str) -> str:
    try:
        known = max(ImageColor.getrgb(name)) <= 255
    except ValueError:
        known = False
    if not known:
        raise ValueError('should be a colour such as "#1040c0" or "white"')
    return name


ColourName = Annotated[str, AfterValidator(_known_colour)]


class Swatch(Settings):
    """Colours that go together."""

    ground: ColourName
    ink: ColourName
    outline: ColourName | None = None
    weight: Annotated[float, Field(gt=0, le=1e9)] = 1
    """How often it is used, beside the others."""
    spread: Annotated[float, Field(ge=0, le=100)] = 8
    """How much its colours vary: a standard deviation in levels of 255."""

    @model_serializer(mode="wrap")
    def _without_gaps(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """TOML has no null."""
        return {name: value for name, value in dump(self).items() if value is not None}


class InkSettings(Settings):
    """How letters are painted."""

    materials: Weights = Field(default={"paint": 1.0}, min_length=1)
    """Weights of what letters are made of, such as "paint:9,neon:1". The manual has a gallery."""
    contrast: Annotated[Span, within(20, 255)] = (55, 240)
    """Grey levels between ink and ground, before light and camera."""
    fitted: Chance = 0.5
    """Chance that a colour follows real text, or your palette. Left out beside a palette, 1."""
    palette: list[Swatch] = Field(default_factory=list)
    """Your own colours, such as [{ground = "#1040c0", ink = "white"}]. Empty: real text's."""
    colourful: Chance = 0.5
    """Chance that any other ink, outline or board has a hue, and is not near grey."""
    shadow: Chance = 0.1
    """Chance that paint or graphic art has a drop shadow."""
    extrusion: Chance = 0.07
    """Chance that it has visible sides."""
    depth: Annotated[Span, within(0, 0.3)] = (0.02, 0.1)
    """How far a shadow or a side reaches."""
    texture: Chance = 0.25
    """Chance of mottled or worn ink."""

    @model_validator(mode="before")
    @classmethod
    def _follow_the_palette(cls, given: Any) -> Any:
        return {"fitted": 1} | given if isinstance(given, dict) and given.get("palette") else given
