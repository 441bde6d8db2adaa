"""Paint, perhaps outlined, worn, shadowed or with visible sides."""

import cv2

from synthgen.geometry import Image
from synthgen.paint import fields
from synthgen.paint.coat import times
from synthgen.paint.colour import Colour, mixed, outline_colour, scaled
from synthgen.paint.materials import MATERIALS, Letters, Material, Needs
from synthgen.paint.painter import Coat
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng


@MATERIALS.add("paint")
class Paint(Material):
    needs = Needs(rim=None)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.depth = self.shadow = 0.0
        self.sides: Colour | None = None
        # Dark letters would run together with anything as dark beside them.
        if rng.chance(settings.shadow):
            self.shadow = rng.within((0.4, 0.9) if self.is_light else (0.15, 0.4))
        if rng.chance(settings.extrusion):
            darker = scaled(self.ink, rng.within((0.1, 0.45)))
            self.sides = darker if self.is_light else mixed(self.ink, self.ground, 0.55)
        if self.shadow or self.sides:
            self.depth = rng.within(settings.depth)
        self.outline = outline_colour(rng, settings, self.ground, self.ink) if rim else None
        worn = rng.chance(settings.texture)
        self.wear = (rng.log_within((0.05, 1.5)), rng.within((0.15, 0.55))) if worn else None

    @property
    def sturdiness(self) -> float:
        return 0.6 if self.outline else 1

    def fill(self, letters: Letters) -> Colour | Image:
        return self.ink

    def coats(self, letters: Letters) -> list[Coat]:
        face = letters.face
        if self.wear:
            wear = fields.clouds(self.noise, letters.size, letters.em * self.wear[0])
            face = times(face, cv2.convertScaleAbs(wear, alpha=-self.wear[1], beta=255))
        coats = [Coat(face, self.fill(letters), 1, self.grain)]
        if self.outline or self.depth:
            lift = letters.em * self.depth
            under = Coat(letters.whole, self.outline, 1, self.grain, lift, self.shadow, self.sides)
            coats.insert(0, under)
        return coats
