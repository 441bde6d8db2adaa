"""Ink, paint and thread that went on imperfectly, or are coming off."""

import math

import cv2
import numpy as np

from synthgen.geometry import Mask, fill
from synthgen.paint import fields
from synthgen.paint.coat import blurred, levels, times
from synthgen.paint.colour import Colour, luma, mixed, with_grey_level
from synthgen.paint.materials import MATERIALS, Letters, Material, Needs
from synthgen.paint.painter import Coat
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng

_BRIDGED = frozenset("ABDOPQR0689abdegopq")  # Their counters would fall out of a stencil.
_STAMP_INKS = (200.0, 30.0, 40.0), (215.0, 50.0, 45.0), (40.0, 50.0, 160.0), (100.0, 40.0, 140.0)


class Printed(Material):
    """On paper, more often than not."""

    @classmethod
    def own_ground(cls, rng: Rng) -> Colour | None:
        return with_grey_level(rng, rng.within((185, 250)), 0.15) if rng.chance(0.7) else None

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.fault = rng.within((0.3, 1))

    def mottled(self, letters: Letters, blob: float, most: float, tall: float = 1) -> Mask:
        """The face, up to `most` of it missing in patches `blob` ems wide."""
        patches = fields.clouds(self.noise, letters.size, max(letters.em * blob, 1), tall)
        missing = levels(patches, 110, 230)
        return times(letters.face, cv2.convertScaleAbs(missing, alpha=-most * self.fault, beta=255))


@MATERIALS.add("inkjet")
class Inkjet(Printed):
    """Drops that drift on their way to a package."""

    needs = Needs(glyphs=("dots",), drift=0.28, weight=-0.5)

    def coats(self, letters: Letters) -> list[Coat]:
        return [Coat(self.mottled(letters, 0.1, 0.55), self.ink, 1, self.grain)]


@MATERIALS.add("thermal")
class Thermal(Printed):
    """A receipt: faded in streaks that run down the paper."""

    needs = Needs(glyphs=("font", "font", "dots"), weight=-0.3)

    def coats(self, letters: Letters) -> list[Coat]:
        bands = fields.clouds(self.noise, letters.size, letters.em * 20, 0.006)
        faded = cv2.convertScaleAbs(bands, alpha=-0.35 * self.fault, beta=255)
        return [Coat(times(self.mottled(letters, 0.05, 0.7, 100), faded), self.ink, 1, self.grain)]


@MATERIALS.add("rubber")
class RubberStamp(Printed):
    """Speckled, pressed unevenly, and translucent."""

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        super().choose(rng, settings, rim)
        if not settings.palette and luma(self.ground) > 170:
            self.ink = rng.pick(_STAMP_INKS)

    def coats(self, letters: Letters) -> list[Coat]:
        pressure = fields.clouds(self.noise / 2, letters.size, letters.em * 2.5)
        pressed = cv2.convertScaleAbs(pressure, alpha=-0.4 * self.fault, beta=255)
        return [Coat(times(self.mottled(letters, 0.05, 0.75), pressed), self.ink, 1, 1)]


@MATERIALS.add("stencil")
class Sprayed(Material):
    """Through a stencil: bridges cross the letters, and a mist lies round them."""

    needs = Needs(weight=1, tracking=0.04, detail=1.1)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.bridge, self.mist = rng.within((0.04, 0.07)), rng.within((0.1, 0.45))

    def coats(self, letters: Letters) -> list[Coat]:
        left, right = 0.5 - self.bridge, 0.5 + self.bridge
        slit = np.array(
            ((right, left, 0, 0), (left, right, 0, 0), (0, 0, right, left), (0, 0, left, right))
        )
        quads = letters.quads[[char in _BRIDGED for char in letters.chars]]
        face = cv2.subtract(letters.face, fill(letters.size, *(slit @ quads)))
        specks = fields.clouds(self.noise, letters.size, 1.2)
        mist = times(blurred(face, letters.em * 0.07), specks)
        return [Coat(mist, self.ink, 2 * self.mist), Coat(face, self.ink, 0.92, 1)]


@MATERIALS.add("peeling")
class Peeling(Material):
    needs = Needs(weight=1, detail=1.1)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.flake, self.kept = rng.within((0.05, 0.13)), rng.within((185, 225))
        self.trace = mixed(self.ground, self.ink, rng.within((0.1, 0.35)))

    def coats(self, letters: Letters) -> list[Coat]:
        flakes = fields.clouds(self.noise, letters.size, max(letters.em * self.flake, 1.5))
        left = times(letters.face, levels(flakes, self.kept + 12, self.kept - 12))
        return [Coat(letters.face, self.trace, 1, 1), Coat(left, self.ink, 1, self.grain)]


@MATERIALS.add("stitched")
class Stitched(Material):
    """Satin stitch: a padded letter of shining threads."""

    needs = Needs(weight=0.7, tracking=0.02, detail=1.3)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:
        self.angle, self.pitch = rng.within((0.3, 2.8)), rng.within((0.08, 0.12))

    def coats(self, letters: Letters) -> list[Coat]:
        x, y = letters.plane()
        phase = (x * math.cos(self.angle) + y * math.sin(self.angle)) * (math.tau / self.pitch)
        threads = letters.across(cv2.convertScaleAbs(np.cos(phase), alpha=60, beta=195))
        ragged = times(blurred(letters.face, letters.em * 0.02), threads)
        top = Coat(levels(ragged, 40, 140), self.ink, lift=letters.em * 0.03, shadow=0.35)
        top.height, top.gloss = ragged.astype(np.float32) * (letters.em * 0.06 / 255), 0.25
        return [top]
