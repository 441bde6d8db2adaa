"""Signboards, plates and posters."""

import math

import cv2
import numpy as np

from synthgen.geometry import Box, Image, Points, corners, fill, grow
from synthgen.paint import fields
from synthgen.paint.camera import noisy
from synthgen.paint.coat import blurred, coat, darken, mean_colour, moved, size_of, tinted
from synthgen.paint.colour import Colour, ground_colour, ink_colour, luma, scaled
from synthgen.paint.letters import Finish
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng
from synthgen.warp import Warp

_QUARTERS = np.concatenate([np.linspace(0, 1, 5) + quarter for quarter in range(4)]) * math.pi / 2
_ROUND = np.stack((np.cos(_QUARTERS), np.sin(_QUARTERS)), axis=1)


def paint_board(
    canvas: Image,
    warp: Warp,
    box: Box,
    padding: float,
    lit: bool,
    rng: Rng,
    settings: InkSettings,
    finish: Finish,
) -> Image:
    """A board that covers `box` of the flat plane, `lit` from within or by the light round it.

    Its frame stays within `padding` of the edge.
    """
    size, em = size_of(canvas), min(warp.stretch(box))
    radius = rng.pick((0.0, 0.0, 1.0, 2.0)) * padding * rng.within((0.3, 0.8))
    # A board hides the wall's texture, but stands in the same light.
    coarse = cv2.resize(canvas, (3, 3), interpolation=cv2.INTER_AREA)
    red, green, blue = mean_colour(coarse)
    level = luma((red, green, blue))
    stains = cv2.cvtColor(fields.clouds(rng, size, em * rng.within((0.7, 4))), cv2.COLOR_GRAY2RGB)
    dirt = rng.low_within((0.02, 0.25)) * level / 255
    light = cv2.addWeighted(cv2.resize(coarse, size), 1, stains, dirt, -128 * dirt)
    exposure = 1.0 if lit else min(0.45 + level / 320, 1.0)
    cast = [exposure * ((channel + 30) / (level + 30)) ** 0.3 for channel in (red, green, blue)]

    def lay(canvas: Image, inset: float, colour: Colour) -> Image:
        inner = grow(box, -inset, -inset)
        if warp.bend:
            mask = fill(size, warp.polygons(corners(inner)[None])[0])
        else:
            mask = fill(size, warp.points(_rounded(inner, max(radius - inset, 0))))
        if not inset:
            drop = em * rng.low_within((0.03, 0.16))
            shadow = moved(mask, drop * rng.within((-1, 1)), drop)
            canvas = darken(canvas, blurred(shadow, finish.blur + drop / 2), rng.within((0.2, 0.6)))
        seen = colour[0] * cast[0], colour[1] * cast[1], colour[2] * cast[2]
        paint = noisy(tinted(light, level, seen, 0.7), rng, finish.noise)
        return coat(canvas, blurred(mask, finish.blur), paint)

    colour = ground_colour(rng, settings)
    rim = padding * rng.within((0.15, 0.3))
    style = rng.pick(("plain", "plain", "framed", "bordered"))
    if style == "framed":
        frame = rng.pick((scaled(colour, 0.5), ink_colour(rng, settings, colour)))
        return lay(lay(canvas, 0, frame), rim, colour)
    canvas = lay(canvas, 0, colour)
    if style == "bordered":
        canvas = lay(lay(canvas, rim, ink_colour(rng, settings, colour)), 2 * rim, colour)
    return canvas


def shade_cylinder(canvas: Image, warp: Warp, box: Box, rng: Rng) -> Image:
    """Darkens `box`, which wraps half of a cylinder, where it turns from the light."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, 32) + rng.within((-0.5, 0.5))
    shade = np.tile(255 * (1 - np.cos(angles).clip(0)), (32, 1)).astype(np.uint8)
    return darken(canvas, warp.pixels(shade, box, size_of(canvas)), rng.within((0.3, 0.7)))


def _rounded(box: Box, radius: float) -> Points:
    left, top, right, bottom = grow(box, -radius, -radius)
    centres = np.array(((right, bottom), (left, bottom), (left, top), (right, top)))
    outline: Points = centres.repeat(len(_ROUND) // 4, axis=0) + radius * _ROUND
    return outline
