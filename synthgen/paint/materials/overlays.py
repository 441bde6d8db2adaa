"""Text that was put over a finished picture."""

from synthgen.paint.coat import blurred, levels
from synthgen.paint.colour import luma, with_grey_level
from synthgen.paint.materials import MATERIALS, Letters, Material, Needs
from synthgen.paint.painter import Coat
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng


@MATERIALS.add("caption")
class Caption(Material):
    """Opaque and often vivid, kept apart from the picture by an outline, a halo or nothing."""

    needs = Needs(rim=None, over_photo=True)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        if not settings.palette and rng.chance(0.5):
            self.ink = with_grey_level(rng, luma(self.ink), 1)
        level = 0.0 if luma(self.ink) > 140 else 255.0
        self.backing, self.outlined = (level, level, level), bool(rim)
        self.halo = rng.within((0.03, 0.1)) * rng.chance(0.35)

    @property
    def sturdiness(self) -> float:
        return 0.7

    def coats(self, letters: Letters) -> list[Coat]:
        coats = [Coat(letters.face, self.ink)]
        if self.outlined:
            return [Coat(letters.whole, self.backing), *coats]
        if self.halo:
            halo = levels(blurred(letters.face, letters.em * self.halo), 0, 130)
            return [Coat(halo, self.backing, 0.8), *coats]
        return coats


@MATERIALS.add("watermark")
class Watermark(Material):
    """The picture shows through it."""

    needs = Needs(over_photo=True, weight=0.3)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        if not settings.palette and rng.chance(0.65):
            level = 255.0 if luma(self.ground) < rng.within((90, 190)) else 0.0
            self.ink = level, level, level
        self.opacity, self.shadow = rng.within((0.25, 0.7)), 0.3 * rng.chance(0.3)

    @property
    def contrast(self) -> float:
        return self.opacity * super().contrast

    def coats(self, letters: Letters) -> list[Coat]:
        lift = letters.em * 0.05 * self.is_light
        return [Coat(letters.face, self.ink, self.opacity, lift=lift, shadow=self.shadow)]
