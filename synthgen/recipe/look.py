"""The sections that crops and scenes share: how text is set, painted and photographed.

Lengths are in ems, where capitals are 0.7 em high, unless a setting says pixels.
"""

from typing import Annotated, Literal

from pydantic import Field

from synthgen.recipe.faces import FaceStyle
from synthgen.recipe.types import BY_NAME, Chance, IntSpan, Settings, Span, Weight, Weights, within

_USUAL_STYLES: dict[FaceStyle, float] = {
    "sans": 5, "serif": 3.5, "slab": 2, "script": 0.5, "handwriting": 0.35, "decorative": 0.4,
    "stencil": 0.4, "ocr": 0.4, "blackletter": 0.3, "inline": 0.25, "pixel": 0.2, "segment": 0.1,
}  # fmt: skip


class TypeSettings(Settings):
    """How letters are set."""

    glyphs: Weights = Field(default={})
    """Weights of font, segments7, segments14, dots and strokes. Empty: as suits the material."""
    styles: Annotated[dict[FaceStyle, Weight], BY_NAME] = Field(default=_USUAL_STYLES)
    """How much each class of face counts, for each of its families; 1 if it is left out."""
    weight: Annotated[Span, within(1, 1000)] = (400, 900)
    """The weight axis of variable fonts."""
    embolden: Chance = 0.5
    """Chance that a font lighter than bold is thickened."""
    embolden_by: Annotated[Span, within(0, 0.1)] = (0.01, 0.06)
    """How much its strokes grow."""
    width: Annotated[Span, within(0.3, 3)] = (0.72, 1.28)
    """Horizontal stretch."""
    slant: Chance = 0.05
    """Chance that an upright font leans."""
    slant_by: Annotated[Span, within(-45, 45)] = (5, 18)
    """Degrees to the right."""
    tracking: Annotated[Span, within(-0.1, 2)] = (-0.045, 0.07)
    """Usual space added between letters. Joined scripts and fonts get none."""
    spaced: Chance = 0.07
    """Chance of widely spaced letters."""
    spaced_by: Annotated[Span, within(0, 2)] = (0.08, 0.55)
    """The space added then."""
    initial: Chance = 0.06
    """Chance that a word in capitals has a larger first letter."""
    jitter: Chance = 0
    """Chance that each letter has its own size, turn and height."""
    steps: Chance = 0
    """Chance that letters climb, fall or zigzag."""
    superscript: Chance = 0
    """Chance that an ending such as the st of 21st or the 99 of 4.99 is small and raised."""
    subscript: Chance = 0
    """Chance that it is small and stays on the baseline, as on meters."""
    leading: Annotated[Span, within(0, 3)] = (0.1, 0.5)
    """The gap between the ink of two lines."""
    paths: Weights = Field(default={"arc": 1.0}, min_length=1)
    """Weights of the curves that curved text follows: arc, ellipse, wave and elastic."""
    curve_by: Annotated[Span, within(1, 345)] = (15, 110)
    """Degrees of arc that curved text spans. Short words get less."""
    stacked: Chance = 0.5
    """Chance that Latin in vertical text stands upright, and is not turned on its side."""
    outline: Chance = 0.08
    """Chance of an outline. Boxes include it."""
    outline_by: Annotated[Span, within(0.01, 0.3)] = (0.025, 0.08)
    """Its width."""
    underline: Chance = 0.03
    """Chance of an underline. Boxes leave it out."""


class LightSettings(Settings):
    """The light on the picture."""

    uneven: Chance = 0.5
    """Chance of light that varies smoothly."""
    shade: Chance = 0.06
    """Chance that the edge of a cast shadow crosses the picture."""
    glare: Chance = 0.05
    """Chance of a bright reflection or a lamp's flare."""
    glow: Chance = 0.12
    """Chance that bright parts spill light, as lit signs do."""
    dull: Chance = 0.5
    """Chance of under-exposure, haze and a colour cast."""
    dim: Chance = 0
    """Chance of being very dark, or washed out, with little contrast left."""


class CameraSettings(Settings):
    """What the lens, the sensor and the file do. Dense scripts get less blur."""

    enabled: bool = True
    """False gives sharp, clean pictures, stored as PNG."""
    defocus: Chance = 0.6
    """Chance of being out of focus."""
    defocus_by: Annotated[Span, within(0, 0.3)] = (0.01, 0.085)
    """The blur's standard deviation."""
    motion: Chance = 0.12
    """Chance of motion blur."""
    motion_by: Annotated[Span, within(0, 1)] = (0.06, 0.22)
    """Its length."""
    low_resolution: Chance = 0.25
    """Chance of being enlarged from fewer pixels."""
    resolution: Annotated[Span, within(4, 200)] = (10, 22)
    """Pixels to the em before enlarging."""
    bloom: Chance = 0
    """Chance that blur acts on light and not on grey levels, so that light strokes spread."""
    overexposed: Chance = 0.12
    """Chance of clipped highlights, which thicken light strokes and thin dark ones."""
    sharpen: Chance = 0.25
    """Chance of the halos that a phone's sharpening leaves."""
    noise: Annotated[Span, within(0, 50)] = (0, 10)
    """Standard deviation in grey levels."""
    denoised: Chance = 0
    """Chance that noise comes before the blur, and is left as blotches, as in video."""
    format: Literal["jpeg", "png"] = "jpeg"
    """How pictures are stored."""
    quality: Annotated[IntSpan, within(1, 100)] = (40, 95)
    """JPEG quality."""
