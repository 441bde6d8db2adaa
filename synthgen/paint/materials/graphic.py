"""The fills and outlines of graphic art."""

import cv2
import numpy as np

from synthgen.geometry import Image, sixteenths
from synthgen.paint import fields
from synthgen.paint.coat import blurred, coat, levels, plain
from synthgen.paint.colour import Colour, akin, mixed
from synthgen.paint.materials import MATERIALS, Letters, Material, Needs
from synthgen.paint.materials.flat import Paint
from synthgen.paint.painter import Coat
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng


@MATERIALS.add("gradient")
class Gradient(Paint):
    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        other = akin(rng, self.ink, self.ground)
        self.stops = rng.pick(((self.ink, other), (other, self.ink), (self.ink, other, self.ink)))
        self.downwards = rng.chance(0.75)

    def fill(self, letters: Letters) -> Image:
        ramp = cv2.resize(np.array([self.stops]).clip(0, 255).astype(np.uint8), (16, 2))
        return letters.across(cv2.transpose(ramp) if self.downwards else ramp)


@MATERIALS.add("picture")
class Picture(Paint):
    """Filled with a many-coloured pattern."""

    needs = Needs(rim=None, weight=1)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        self.blots = [
            (akin(rng, self.ink, self.ground), rng.log_within((0.08, 0.7)), rng.random())
            for _ in range(3)
        ]
        self.edge = rng.log_within((8, 100))

    def fill(self, letters: Letters) -> Image:
        picture = plain(letters.size, self.ink)
        for colour, blob, at in self.blots:
            blots = fields.clouds(at, letters.size, letters.em * blob)
            where = levels(blots, 150 - self.edge, 150 + self.edge)
            picture = coat(picture, where, plain(letters.size, colour))
        return picture


@MATERIALS.add("harlequin")
class Harlequin(Paint):
    """A colour for each letter, or one for each part of the word."""

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        self.cut = rng.within((0.15, 0.85)) if rng.chance(0.5) else 0
        self.colours = [akin(rng, self.ink, self.ground) for _ in range(1 if self.cut else 5)]

    def fill(self, letters: Letters) -> Image:
        picture, first = plain(letters.size, self.ink), round(self.cut * len(letters.chars))
        for at, quad in enumerate(sixteenths(letters.quads[first:])):
            cv2.fillConvexPoly(picture, quad, self.colours[at % len(self.colours)], cv2.LINE_8, 4)
        return picture


@MATERIALS.add("double")
class DoubleOutline(Paint):
    needs = Needs(rim=(0.08, 0.12), detail=1.15, weight=0.5, tracking=0.03)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        self.between: Colour | None = self.outline
        self.outline, self.rim = akin(rng, self.ink, self.ground), rim

    def coats(self, letters: Letters) -> list[Coat]:
        under, face = super().coats(letters)
        nearby = levels(blurred(letters.face, letters.em * self.rim * 0.45), 15, 50)
        return [under, Coat(cv2.min(nearby, letters.whole), self.between, 1, self.grain), face]


@MATERIALS.add("hollow")
class Hollow(Material):
    needs = Needs(rim=(0.025, 0.05), detail=1.35, weight=1, tracking=0.06)

    def coats(self, letters: Letters) -> list[Coat]:
        return [Coat(cv2.subtract(letters.whole, letters.face), self.ink, 1, self.grain)]


@MATERIALS.add("inline")
class Inline(Paint):
    """A fine line down the middle of each thick stroke."""

    needs = Needs(detail=1.3, weight=1)

    def coats(self, letters: Letters) -> list[Coat]:
        depth = blurred(letters.depth(), 0.6)
        below_ridge = cv2.dilate(depth, np.ones((5, 5), np.uint8)) - depth
        line = (1.3 - 2 * below_ridge).clip(0, 1) * (depth - 1.2).clip(0, 1)
        colour = mixed(self.ink, self.ground, 0.85)
        return [*super().coats(letters), Coat(cv2.convertScaleAbs(line, alpha=255), colour)]
