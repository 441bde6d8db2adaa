"""Letters that give light, and displays."""

import math

import cv2
import numpy as np

from synthgen.paint.coat import blurred, levels, times
from synthgen.paint.colour import Colour, luma, mixed, scaled, with_grey_level
from synthgen.paint.materials import MATERIALS, Letters, Material, Needs
from synthgen.paint.painter import Coat
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng

_WHITE = 255.0, 255.0, 255.0
_LAMPS = (
    *((255.0, 40.0, 30.0), (255.0, 60.0, 40.0), (255.0, 160.0, 20.0), (255.0, 230.0, 60.0)),
    *((40.0, 255.0, 80.0), (40.0, 170.0, 255.0), (255.0, 60.0, 200.0), (235.0, 240.0, 255.0)),
)
_PANELS = (
    *((165.0, 175.0, 155.0), (150.0, 155.0, 160.0), (200.0, 205.0, 215.0), (40.0, 200.0, 50.0)),
    *((70.0, 230.0, 150.0), (245.0, 160.0, 30.0), (90.0, 170.0, 250.0), (190.0, 235.0, 240.0)),
)


class Lamp(Material):
    @classmethod
    def own_ground(cls, rng: Rng) -> Colour:
        return with_grey_level(rng, rng.low_within((4, 60)), 0.4)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        if not settings.palette:
            self.ink = rng.pick(_LAMPS)
        self.spill, self.emission = rng.within((0.05, 0.16)), rng.within((0.3, 0.9))


@MATERIALS.add("neon")
class Neon(Lamp):
    """A tube along each stroke, white at its core."""

    needs = Needs(weight=-1, tracking=0.05, glyphs=("font", "font", "strokes"))

    def coats(self, letters: Letters) -> list[Coat]:
        core = levels(blurred(letters.face, letters.em * 0.025), 90, 210)
        spill, emission = letters.em * self.spill, 1.6 * self.emission
        return [
            Coat(letters.face, self.ink, emission=emission, spill=spill),
            Coat(core, mixed(self.ink, _WHITE, 0.75)),
        ]


@MATERIALS.add("backlit")
class Backlit(Material):
    """Bright letters on a darker box, or dark ones before a lit face, which eats into them."""

    needs = Needs(weight=0.5)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.spill, self.emission = rng.within((0.03, 0.12)), rng.within((0.2, 0.7))
        self.halo = self.ink if rng.chance(0.6) else rng.pick(_LAMPS)
        if self.is_light:
            self.ink = mixed(self.ink, _WHITE, rng.within((0.2, 1)))

    def coats(self, letters: Letters) -> list[Coat]:
        spill = letters.em * self.spill
        if self.is_light:
            halo = Coat(letters.face, self.halo, 0, emission=self.emission, spill=spill)
            return [halo, Coat(letters.face, self.ink)]
        face = cv2.min(letters.face, levels(blurred(letters.face, spill / 2), -30, 220))
        halo = Coat(letters.face, _WHITE, 0, emission=self.emission, spill=1.5 * spill)
        return [halo, Coat(face, self.ink)]


@MATERIALS.add("led")
class Led(Lamp):
    """Lit segments or dots among unlit ones. A font's letters are seen through a grid of lamps."""

    needs = Needs(
        detail=1.2, weight=0.5, glyphs=("dots", "segments7", "segments14", "font"), shows_unlit=True
    )

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        self.unlit, self.pitch = rng.low_within((0.02, 0.16)), rng.within((0.07, 0.1))

    def coats(self, letters: Letters) -> list[Coat]:
        face, unlit = letters.face, letters.unlit
        if unlit is None:
            x, y = letters.plane()
            rate = math.tau / self.pitch
            unlit = letters.across(
                cv2.convertScaleAbs((2.6 + np.cos(rate * x) + np.cos(rate * y)) * 65)
            )
            face = times(face, unlit)
        spill = letters.em * self.spill * 0.6
        return [
            Coat(unlit, self.ink, self.unlit),
            Coat(face, mixed(self.ink, _WHITE, 0.25), emission=0.7 * self.emission, spill=spill),
        ]


@MATERIALS.add("lcd")
class Lcd(Material):
    """Dark segments behind glass, with their shadows on the reflector and ghosts of the others."""

    needs = Needs(glyphs=("segments7", "segments7", "segments14", "dots"), shows_unlit=True)

    @classmethod
    def own_ground(cls, rng: Rng) -> Colour:
        return scaled(rng.pick(_PANELS), rng.within((0.55, 1)))

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        if not settings.palette and luma(self.ground) > 70:
            self.ink = mixed((15, 15, 35), self.ground, rng.low_within((0.05, 0.65)))
        self.unlit = rng.within((0.03, 0.18)) * rng.chance(0.45)
        self.lift = rng.within((0.02, 0.07)) * rng.chance(0.4)

    @property
    def sturdiness(self) -> float:
        return 0.6

    def coats(self, letters: Letters) -> list[Coat]:
        shadow = 0.35 * self.contrast / (luma(self.ground) + self.contrast + 1)
        lit = Coat(letters.face, self.ink, 1, self.grain, letters.em * self.lift, shadow)
        return [lit] if letters.unlit is None else [Coat(letters.unlit, self.ink, self.unlit), lit]
