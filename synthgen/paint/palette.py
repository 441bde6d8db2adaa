"""Colours that go together, as in real text or in a recipe's `ink.palette`."""

import tomllib
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from PIL import ImageColor

from synthgen.recipe.ink import InkSettings, Swatch
from synthgen.rng import Rng

Colour = tuple[float, float, float]
# A colour and its spread.
Shade = tuple[float, float, float, float]

_CELL = 16  # levels; colours in one cell share their neighbours
_NEIGHBOURS = 24
_REACH = 22  # levels; a swatch that is this much further off counts for 0.6 as much


class _Choice:
    def __init__(self, shades: Sequence[Shade], weights: Sequence[float]) -> None:
        self._shades, self._sums = shades, list(accumulate(weights))

    def draw(self, rng: Rng) -> Colour:
        random = rng.random
        red, green, blue, spread = self._shades[bisect(self._sums, random() * self._sums[-1])]
        # Real colours vary more in lightness than in hue. The two add up to a deviation of 1.
        hue = 2 * spread
        shift = 2.83 * spread * (random() - 0.5) - spread
        return (
            _level(red + shift + hue * random()),
            _level(green + shift + hue * random()),
            _level(blue + shift + hue * random()),
        )


def _level(value: float) -> float:
    return 0 if value < 0 else 255 if value > 255 else value


class _Partners:
    """For any colour, a part of the swatches that have a like one."""

    def __init__(self, swatches: Sequence[Swatch], given: str, wanted: str) -> None:
        self._keys = np.array([_shade(swatch, given)[:3] for swatch in swatches])
        self._shades = [_shade(swatch, wanted) for swatch in swatches]
        self._weights = np.array([swatch.weight for swatch in swatches])
        self._cells: dict[Colour, _Choice] = {}

    def draw(self, rng: Rng, colour: Colour) -> Colour:
        cell = colour[0] // _CELL, colour[1] // _CELL, colour[2] // _CELL
        if cell not in self._cells:
            squares = ((self._keys - (np.array(cell) + 0.5) * _CELL) ** 2).sum(axis=1)
            weights = self._weights * np.exp((squares.min() - squares) / (2 * _REACH**2))
            best = np.argsort(-weights, kind="stable")[:_NEIGHBOURS].tolist()
            self._cells[cell] = _Choice([self._shades[i] for i in best], weights[best].tolist())
        return self._cells[cell].draw(rng)


def _shade(swatch: Swatch, part: str) -> Shade:
    red, green, blue = ImageColor.getrgb(getattr(swatch, part))[:3]
    return red, green, blue, swatch.spread


class Palette:
    def __init__(self, swatches: Sequence[Swatch]) -> None:
        self.swatches = swatches
        self.grounds = _Choice(
            [_shade(swatch, "ground") for swatch in swatches],
            [swatch.weight for swatch in swatches],
        )
        self.inks = _Partners(swatches, "ground", "ink")
        outlined = [swatch for swatch in swatches if swatch.outline]
        self.outlines = _Partners(outlined, "ink", "outline") if outlined else None


@cache
def _bundled() -> Palette:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return Palette(InkSettings.model_validate(table["ink"]).palette)


# By the identity of the list, which its Palette keeps alive: hashing it costs more than a draw.
_recent: dict[int, Palette] = {}


def palette_of(settings: InkSettings) -> Palette:
    if not settings.palette:
        return _bundled()
    palette = _recent.get(id(settings.palette))
    if palette is None:
        if len(_recent) >= 8:
            _recent.clear()
        palette = _recent[id(settings.palette)] = Palette(settings.palette)
    return palette
