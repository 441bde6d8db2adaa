"""What letters are made of. A material makes its choices once, then gives coats for the painter."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Box, Floats, Image, Mask, Points, Size
from synthgen.paint.coat import size_of
from synthgen.paint.colour import Colour, ink_colour, luma
from synthgen.paint.painter import Coat
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng
from synthgen.shelf import Shelf
from synthgen.warp import Warp

PIXELS_PER_EM = 48  # of a pattern on the text's own plane


@dataclass(slots=True)
class Letters:
    """Text as it lies in the picture."""

    face: Mask
    whole: Mask
    """With the rim; the same array when there is none."""
    em: float
    """In pixels; less for dense scripts, whose strokes are finer."""
    warp: Warp
    box: Box
    """What `warp` takes to the picture."""
    chars: list[str]
    quads: Points
    """Of `chars`, in the picture."""
    unlit: Mask | None = None

    @property
    def size(self) -> Size:
        return size_of(self.face)

    def across(self, flat: Image) -> Image:
        """`flat` stretched over the text, and carried on past it."""
        return self.warp.pixels(flat, self.box, self.size, cv2.BORDER_REFLECT)

    def plane(self) -> tuple[Floats, Floats]:
        """x as a row and y as a column, in ems: for making a pattern to put `across`."""
        left, top, right, bottom = self.box
        x = np.arange(left, right, 1 / PIXELS_PER_EM, dtype=np.float32)
        return x[None], np.arange(top, bottom, 1 / PIXELS_PER_EM, dtype=np.float32)[:, None]

    def depth(self) -> Floats:
        """How far each pixel lies inside a stroke."""
        return cv2.distanceTransform(self.face >> 7, cv2.DIST_L2, 3)


class Needs(NamedTuple):
    """What a material asks of the type and the ground. Lengths are in ems."""

    rim: tuple[float, float] | None = (0, 0)
    """The width of the room round the letters, which boxes include. None follows `type.outline`."""
    detail: float = 1
    """How many times the usual pixels it takes to show."""
    weight: float = 0
    """Thin strokes at -1, and thick ones at 1."""
    tracking: float = -1
    """The least."""
    glyphs: tuple[str, ...] = ()
    """Glyph sources to choose from; a font draws what the chosen one cannot."""
    drift: float = 0
    """The most that a dot of a grid strays, in its steps."""
    over_photo: bool = False
    shows_unlit: bool = False


class Material(ABC):
    needs: ClassVar[Needs] = Needs()

    def __init__(self, rng: Rng, settings: InkSettings, ground: Colour, rim: float) -> None:
        """Makes every random choice."""
        self.ground, self.ink = ground, ink_colour(rng, settings, ground)
        self.grain, self.noise = rng.within((0.35, 0.85)), rng.random()
        self.choose(rng, settings, rim)

    def choose(self, rng: Rng, settings: InkSettings, rim: float) -> None:  # noqa: B027
        """Its own choices, once `ground` and `ink` are known."""

    @classmethod
    def own_ground(cls, rng: Rng) -> Colour | None:
        """The colour of the ground that it usually has, if that is special."""
        return None

    @property
    def contrast(self) -> float:
        """Grey levels that can be lost to poor light; 0 if none can."""
        return abs(luma(self.ink) - luma(self.ground))

    @property
    def sturdiness(self) -> float:
        """How much of the usual blur it can bear. Light and dark lines side by side cancel out."""
        return 1

    @property
    def is_light(self) -> bool:
        return luma(self.ink) > luma(self.ground)

    @abstractmethod
    def coats(self, letters: Letters) -> list[Coat]: ...


MATERIALS: Shelf[type[Material]] = Shelf(__name__)
