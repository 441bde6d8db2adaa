"""The one painter: it lays coats of any material on a ground, under one sun."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Floats, Image, Mask
from synthgen.paint.camera import noisy
from synthgen.paint.coat import blurred, cloned, coat, darken, moved, plain, size_of, tinted
from synthgen.paint.colour import Colour, luma
from synthgen.rng import Rng

_STEEPEST = 2.5  # slope
_SLOPES = 33  # across the table of shades


class Sun(NamedTuple):
    """The main light of a picture."""

    x: float
    y: float
    """The way that shadows fall in the picture, of length 1."""
    elevation: int
    """Degrees above the surface."""
    softness: float
    """A shadow's blur for each unit of its length."""


def plan_sun(rng: Rng) -> Sun:
    angle = rng.within((-0.4, math.pi + 0.4))  # Light comes mostly from above.
    return Sun(math.cos(angle), math.sin(angle), rng.pick((25, 35, 45, 55)), rng.within((0, 0.7)))


class Finish(NamedTuple):
    """How paint meets a photo, whose softness and grain it has to match."""

    blur: float = 0
    noise: float = 0
    flat: bool = False
    """With nothing standing off the surface, as on a floor."""
    poisson: bool = False
    """Blended by gradients, and not by coats."""


@dataclass(slots=True)
class Coat:
    """One layer of a material. Lengths are in pixels. Flat paint has only the first two."""

    cover: Mask
    colour: Colour | Image | None
    """None leaves the colour of what is under it."""
    opacity: float = 1
    grain: float = 0
    """How much of the ground's texture shows through."""
    lift: float = 0
    """How far it stands off the ground, as the length of its shadow or its sides."""
    shadow: float = 0
    """The darkness of that shadow."""
    sides: Colour | None = None
    height: Floats | None = None
    """Of its relief, which the sun shades."""
    gloss: float = 0
    """From 0, matt, to 1, polished metal."""
    emission: float = 0
    """The strength of the light that it spills."""
    spill: float = 0
    """How far that light reaches."""


def lay(
    canvas: Image, coats: Sequence[Coat], ground: Colour, sun: Sun, finish: Finish, noise: float
) -> Image:
    """`ground` is about the colour of `canvas`, and `noise` says where the grain is cut."""
    size = size_of(canvas)
    if finish.poisson:
        unblended = finish._replace(poisson=False)
        return cloned(lay(plain(size, ground), coats, ground, sun, unblended, noise), canvas)
    surface, level = canvas, luma(ground)

    def cover(canvas: Image, mask: Mask, colour: Colour | Image, layer: Coat) -> Image:
        if isinstance(colour, tuple):
            grain = layer.grain
            colour = tinted(surface, level, colour, grain) if grain else plain(size, colour)
        paint = noisy(colour, noise, finish.noise)
        return coat(canvas, blurred(mask, finish.blur), paint, layer.opacity)

    for layer in coats:
        if layer.lift and not finish.flat:
            x, y = layer.lift * sun.x, layer.lift * sun.y
            if layer.shadow:
                cast = blurred(moved(layer.cover, x, y), finish.blur + layer.lift * sun.softness)
                canvas = darken(canvas, cast, layer.shadow)
            if layer.sides:
                canvas = cover(canvas, _swept(layer.cover, x, y), layer.sides, layer)
        if layer.emission and isinstance(layer.colour, tuple):
            halo = cv2.cvtColor(blurred(layer.cover, layer.spill), cv2.COLOR_GRAY2RGB)
            light = cv2.multiply(halo, plain(size, layer.colour), scale=layer.emission / 255)
            canvas = cv2.add(canvas, light)
        if layer.colour is not None and layer.opacity:
            canvas = cover(canvas, layer.cover, layer.colour, layer)
        if layer.height is not None:
            canvas = _shaded(canvas, blurred(layer.height, finish.blur), layer.gloss, sun)
    return canvas


def _swept(mask: Mask, x: float, y: float) -> Mask:
    """Everything that `mask` covers on its way to (x, y), in steps that double."""
    for halvings in range(max(math.ceil(math.log2(math.hypot(x, y) + 1)), 1), 0, -1):
        mask = cv2.max(mask, moved(mask, x / 2**halvings, y / 2**halvings))
    return mask


def _shaded(canvas: Image, height: Floats, gloss: float, sun: Sun) -> Image:
    """Looks up each pixel's slope, along and across the light, in a table of shades."""
    slopes = cv2.merge(
        [cv2.Sobel(height, cv2.CV_32F, *way, scale=1 / 8) for way in ((1, 0), (0, 1))]
    )
    middle = _SLOPES // 2
    x, y = sun.x * middle / _STEEPEST, sun.y * middle / _STEEPEST
    places = cv2.transform(slopes, np.array(((x, y, middle), (-y, x, middle))))
    table = _shades(sun.elevation, round(4 * gloss))
    shades = cv2.remap(table, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    gain, shine = (cv2.cvtColor(part, cv2.COLOR_GRAY2RGB) for part in cv2.split(shades))
    return cv2.add(cv2.multiply(canvas, gain, scale=1 / 128), shine)


@cache
def _shades(elevation: int, quarters: int) -> Image:
    """For each slope, the gain in 128ths and the shine to add. A level patch is unchanged."""
    gloss, angle = quarters / 4, math.radians(elevation)
    along, across = np.meshgrid(*[np.linspace(-_STEEPEST, _STEEPEST, _SLOPES)] * 2)
    up = 1 / np.sqrt(1 + along**2 + across**2)

    def facing(angle: float) -> Floats:
        """How squarely each patch faces a light that is this high."""
        return np.asarray(up * (along * math.cos(angle) + math.sin(angle))).clip(0)

    # A slope sees less of the sky, so an edge shows even where it runs along the light.
    lit = 0.45 * up**2 + 0.55 * facing(angle) / math.sin(angle) ** 0.7
    gain = lit / lit[_SLOPES // 2, _SLOPES // 2] * (1 - 0.45 * gloss * (1 - up))
    halfway = (angle + math.pi / 2) / 2
    # Then the room's light, which every polished edge reflects, and the far side most.
    shine = (
        facing(halfway - 0.2) ** 14
        + 0.45 * gloss * facing(math.pi - 0.55) ** 10
        + 0.3 * gloss * (1 - up)
    )
    shine = (shine - shine[_SLOPES // 2, _SLOPES // 2]).clip(0) * (25 + 200 * gloss)
    return np.dstack((128 * gain, shine)).round().clip(0, 255).astype(np.uint8)
