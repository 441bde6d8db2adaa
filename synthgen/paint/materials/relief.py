"""Letters with height, which the sun models."""

import cv2
import numpy as np

from synthgen.geometry import Floats
from synthgen.paint import fields
from synthgen.paint.coat import blurred, levels, times, tinted
from synthgen.paint.colour import Colour, luma, mixed, scaled, with_grey_level
from synthgen.paint.materials import MATERIALS, Letters, Material, Needs
from synthgen.paint.painter import Coat
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng

_GOLD, _SILVER, _COPPER = (222.0, 184.0, 96.0), (205.0, 207.0, 212.0), (205.0, 135.0, 90.0)


class Relief(Material):
    """Its ink may be the ground's own colour, so that only light shows it."""

    bare_chance, glosses, bevels, slopes = 0.0, (0.0, 0.6), (0.02, 0.04), (0.8, 1.8)
    sign = 1

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.gloss, self.bevel = rng.within(self.glosses), rng.within(self.bevels)
        self.slope, self.bare = self.sign * rng.within(self.slopes), rng.chance(self.bare_chance)
        self.bare &= luma(self.ground) > 60  # On black, only a few glints would show.
        self.lift, self.shadow = rng.within((0.02, 0.06)), rng.within((0.25, 0.6))

    @property
    def contrast(self) -> float:
        return 0 if self.bare else super().contrast

    @property
    def sturdiness(self) -> float:
        return 0.8 if self.contrast else 0.5

    def rounded(self, letters: Letters) -> Floats:
        radius = max(letters.em * self.bevel, 0.6)
        return blurred(letters.face.astype(np.float32), radius) * (2.5 * radius * self.slope / 255)


@MATERIALS.add("raised")
class Raised(Relief):
    needs, bare_chance = Needs(weight=0.5, tracking=0.01, detail=1.1), 0.35

    def coats(self, letters: Letters) -> list[Coat]:
        colour, lift = self.ground if self.bare else self.ink, letters.em * self.lift
        shadow = self.shadow * (1 if self.bare or self.is_light else 0.5)
        top = Coat(letters.face, colour, 1, self.grain, lift, shadow)
        top.height, top.gloss = self.rounded(letters), self.gloss
        return [top]


@MATERIALS.add("carved")
class Carved(Relief):
    """A V-shaped cut, as in stone."""

    needs, bare_chance = Needs(tracking=0.02, detail=1.15), 0.7
    glosses, sign = (0.0, 0.2), -1

    @classmethod
    def own_ground(cls, rng: Rng) -> Colour:
        grey = rng.within((110, 220))
        return mixed((grey, grey, grey), (205, 175, 130), rng.low_within((0, 0.7)))

    def coats(self, letters: Letters) -> list[Coat]:
        cut = blurred(letters.depth(), 0.6) * self.slope
        colour, opacity = ((0.0, 0.0, 0.0), self.shadow / 2) if self.bare else (self.ink, 0.85)
        return [Coat(letters.face, colour, opacity, self.grain, height=cut, gloss=self.gloss)]


@MATERIALS.add("stamped")
class Stamped(Relief):
    """Pressed into metal, leather or plastic."""

    needs = Needs(tracking=0.04, detail=1.15, weight=-0.3, glyphs=("font", "strokes"))
    bare_chance, glosses, sign = 1.0, (0.2, 1.0), -1

    def coats(self, letters: Letters) -> list[Coat]:
        dirt = (0.0, 0.0, 0.0) if self.bare else self.ink, self.shadow * (0.6 if self.bare else 1.4)
        return [Coat(letters.face, *dirt, height=self.rounded(letters), gloss=self.gloss)]


@MATERIALS.add("embossed")
class Embossed(Relief):
    """Pushed up from behind, as on a bank card, with what is left of the foil on its tips."""

    needs = Needs(tracking=0.06, detail=1.15, weight=-0.6, glyphs=("strokes", "strokes", "font"))
    bare_chance, glosses, bevels, slopes = 0.25, (0.4, 1.0), (0.02, 0.04), (0.6, 1.9)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        foil = rng.pick((_GOLD, _SILVER, _SILVER, (255.0, 255.0, 255.0), self.ink))
        self.ink, self.worn = scaled(foil, rng.within((0.65, 1))), rng.low_within((0, 0.9))

    @property
    def contrast(self) -> float:
        return 0

    def coats(self, letters: Letters) -> list[Coat]:
        wear = fields.clouds(self.noise, letters.size, letters.em * 0.2)
        left = cv2.convertScaleAbs(wear, alpha=-self.worn, beta=255)
        tips = times(levels(blurred(letters.face, letters.em * 0.02), 70, 170), left)
        foil = Coat(tips, None if self.bare else self.ink)
        # An uneven ridge glints in spots.
        foil.height, foil.gloss = (
            self.rounded(letters) * (0.6 + wear * np.float32(0.003)),
            self.gloss,
        )
        lift, shadow = letters.em * self.lift * 0.8, self.shadow * 0.7
        return [Coat(letters.face, self.ground, 0.5, self.grain, lift, shadow), foil]


@MATERIALS.add("standoff")
class Standoff(Material):
    """Held off a wall, on which it casts a long shadow."""

    needs = Needs(weight=0.5, tracking=0.02)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.lift, self.thickness = rng.within((0.08, 0.24)), rng.low_within((0.01, 0.09))
        # A shadow as strong as a dark letter would be a second letter.
        most = 0.75 if self.is_light else 0.55 * self.contrast / (luma(self.ground) + 1)
        self.shadow = most * rng.within((0.5, 1))
        dark = scaled(self.ink, rng.within((0.15, 0.5)))
        self.sides = dark if self.is_light else mixed(self.ink, self.ground, 0.45)

    def coats(self, letters: Letters) -> list[Coat]:
        return [
            Coat(letters.face, None, lift=letters.em * self.lift, shadow=self.shadow),
            Coat(letters.face, self.ink, 1, 0.2, letters.em * self.thickness, sides=self.sides),
        ]


@MATERIALS.add("metal")
class Metal(Relief):
    """Polished and bevelled, with the bands of what it reflects."""

    needs, glosses, slopes = Needs(weight=0.5, tracking=0.01, detail=1.1), (0.7, 1.0), (0.5, 1.2)

    @classmethod
    def own_ground(cls, rng: Rng) -> Colour | None:
        return with_grey_level(rng, rng.within((10, 90)), 0.5) if rng.chance(0.7) else None

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        metal = rng.pick((_GOLD, _GOLD, _SILVER, _SILVER, _COPPER))
        self.ink = scaled(metal, 1 if luma(self.ground) < 125 else rng.within((0.25, 0.45)))
        self.bands = rng.within((0.25, 0.6)), rng.log_within((0.05, 1))

    def coats(self, letters: Letters) -> list[Coat]:
        strength, tall = self.bands
        bands = fields.clouds(self.noise, letters.size, letters.em * 0.3 / tall, tall)
        colour = tinted(cv2.cvtColor(bands, cv2.COLOR_GRAY2RGB), 128, self.ink, strength)
        shadow = self.shadow * (1 if self.is_light else 0.5)
        top = Coat(letters.face, colour, lift=letters.em * self.lift, shadow=shadow)
        top.height, top.gloss = self.rounded(letters), self.gloss
        return [top]
