"""Seven and fourteen segments."""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np

from synthgen.geometry import Points, corners
from synthgen.rng import Rng
from synthgen.typeset.font import CAP_HEIGHT
from synthgen.typeset.glyphs import GLYPHS, Figure, GlyphSource
from synthgen.typeset.style import Style

# a to f run clockwise from the top, and g is the middle: in halves, G and H. From the centre, i, j
# and k go to the top left, middle and right, and l, m and n to the bottom's. Commas part variants.
_DIGITS = "0=abcdef 1=bc 2=abged 3=abgcd 4=fgbc 5=afgcd 6=afgedc,afgedc,afgedc,fgedc 7=abc,abc,fabc"
_DIGITS += " 8=abcdefg 9=abfgcd,abfgcd,abfgcd,abfgc -=g"
# Letters that would pass for a digit, such as O, S, I and B, are left out of the seven.
_SEVEN = "A=abcefg C=adef E=adefg F=aefg H=bcefg L=def P=abefg U=bcdef d=bcdeg h=cefg n=ceg r=eg"
_FOURTEEN = (
    "A=abcefg B=abcdjmH C=adef D=abcdjm E=adefg,adefG F=aefg,aefG G=acdefH H=bcefg I=adjm J=bcde "
    "K=efGkn L=def M=bcefik N=bcefin O=abcdef P=abefg Q=abcdefn R=abefgn S=aiHcd T=ajm U=bcdef "
    "V=eflk W=bcefln X=ikln Y=ikm,bfgm Z=adkl 0=abcdefkl +=gjm /=kl"
)
# The ends of each segment, in half cells from the top left.
_ENDS = {
    **{"a": (0, 0, 2, 0), "b": (2, 0, 2, 1), "c": (2, 1, 2, 2), "d": (0, 2, 2, 2)},
    **{"e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 2, 1), "G": (0, 1, 1, 1)},
    **{"H": (1, 1, 2, 1), "i": (0, 0, 1, 1), "j": (1, 0, 1, 1), "k": (2, 0, 1, 1)},
    **{"l": (0, 2, 1, 1), "m": (1, 1, 1, 2), "n": (2, 2, 1, 1)},
}


def _table(text: str) -> dict[str, list[str]]:
    return {entry[0]: entry[2:].split(",") for entry in text.split()}


@GLYPHS.add("segments7")
class SevenSegments(GlyphSource):
    name, pen = "segments7", 0
    _patterns: ClassVar = _table(f"{_DIGITS} {_SEVEN}")
    _all, _widths, _thicknesses = "abcdefg", (0.3, 0.5), (0.045, 0.12)
    characters = frozenset(_patterns) | frozenset(" .:")

    def __init__(self, rng: Rng, style: Style) -> None:
        super().__init__(rng, style)
        style.slant = style.slant or math.tan(math.radians(rng.pick((0, 2, 4, 6, 8, 10))))
        self._thick, self._width = rng.within(self._thicknesses), rng.within(self._widths)
        self._bars = rng.within((0.75, 1.1))  # Level bars, against upright ones.
        self._gap, self._spacing = rng.low_within((0.002, 0.03)), rng.low_within((0.06, 0.22))
        self._variant, self._point = rng.random(), self._thick * rng.within((0.9, 1.2)) + 0.02
        # A point lies between two cells, which move apart only as far as they must.
        self._clear = max(self._spacing - self._point, rng.within((0.1, 0.16))) / 2

    def figure(self, char: str, rng: Rng) -> Figure:
        if char in ".:":
            left, side = self._clear - self._spacing, self._point
            tops = (-side,) if char == "." else (-0.2 - side / 2, -0.5 - side / 2)
            points = [corners((left, top, left + side, top + side)) for top in tops]
            return Figure(points, left + side + self._clear)
        variants = self._patterns.get(char, [""])
        names = variants[int(self._variant * len(variants))]
        if "g" not in self._all:
            names = names.replace("g", "GH")
        return Figure(
            [self._segments[name] for name in names],
            self._width + self._thick + self._spacing,
            tuple(bar for name, bar in self._segments.items() if name not in names),
        )

    @cached_property
    def _segments(self) -> dict[str, Points]:
        return {name: self._segment(name) for name in self._all}

    def _segment(self, name: str) -> Points:
        """A bar with pointed ends."""
        x0, y0, x1, y1 = _ENDS[name]
        half, rise = self._thick / 2, (CAP_HEIGHT - self._thick) / 2
        start = complex(half + x0 * self._width / 2, half - CAP_HEIGHT + y0 * rise)
        end = complex(half + x1 * self._width / 2, half - CAP_HEIGHT + y1 * rise)
        way = (end - start) / abs(end - start)
        gap = self._gap + (half if name in "ijklmn" else 0)
        start, end = start + gap * way, end - gap * way
        tip, side = half * way, 1j * half * way * (self._bars if y0 == y1 else 1)
        bar = start, start + tip - side, end - tip - side, end, end - tip + side, start + tip + side
        return np.array(bar).view(np.float64).reshape(-1, 2)


@GLYPHS.add("segments14")
class FourteenSegments(SevenSegments):
    name = "segments14"
    _patterns: ClassVar = _table(f"{_DIGITS} {_FOURTEEN}")
    _all, _widths, _thicknesses = "abcdefGHijklmn", (0.42, 0.55), (0.05, 0.085)
    characters = frozenset(_patterns) | frozenset(" .:")
