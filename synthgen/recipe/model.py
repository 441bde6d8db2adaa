"""Everything that decides what a run draws, apart from the seed."""

from pathlib import Path

from pydantic import Field

from synthgen.recipe.ink import InkSettings
from synthgen.recipe.kinds import SceneSettings, WordSettings
from synthgen.recipe.layout import LayoutSettings
from synthgen.recipe.look import CameraSettings, LightSettings, TypeSettings
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.recipe.text import TextSettings
from synthgen.recipe.types import Chance, Settings


class Recipe(Settings):
    """A synthgen recipe. Lengths are in ems; [low, high] is a range, or give one number."""

    fonts: list[Path] = Field(default_factory=list)
    """Font files or folders, in place of the bundled ones. Add "bundled" to keep those too."""
    trusted_fonts: list[Path] = Field(default_factory=list)
    """More fonts, whose characters you vouch for: their shapes are not judged."""
    backgrounds: list[Path] = Field(default_factory=list)
    """Photos or folders, in place of the bundled ones."""
    masks: bool = False
    """Store a mask of the text's pixels with each sample."""
    effects: dict[str, Chance] = Field(default_factory=dict)
    """Installed effects by name, each with its chance."""

    text: TextSettings = TextSettings()
    type: TypeSettings = TypeSettings()
    layout: LayoutSettings = LayoutSettings()
    ink: InkSettings = InkSettings()
    light: LightSettings = LightSettings()
    camera: CameraSettings = CameraSettings()
    words: WordSettings = WordSettings()
    scenes: SceneSettings = SceneSettings()
    surfaces: SurfaceSettings = SurfaceSettings()
