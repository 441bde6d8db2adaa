"""Signboards, plates and posters."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.geometry import Box, Image, Points, corners, fill, grow
from synthgen.paint import fields
from synthgen.paint.coat import darken, mean_colour, size_of, tinted
from synthgen.paint.colour import Colour, ink_colour, luma, scaled
from synthgen.paint.painter import Coat, Finish, Sun, lay
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng
from synthgen.warp import Warp

_QUARTERS = np.concatenate([np.linspace(0, 1, 5) + quarter for quarter in range(4)]) * math.pi / 2
_ROUND = np.stack((np.cos(_QUARTERS), np.sin(_QUARTERS)), axis=1)


@dataclass(slots=True)
class Board:
    """Lengths are in ems of the flat plane."""

    box: Box
    radius: float
    layers: list[tuple[float, Colour]]
    """From the bottom up: how far each is inset, and its colour in the light round it."""
    lift: float
    shadow: float
    stains: tuple[float, float, float]
    """Where their field is cut, their size and their strength."""
    turn: float
    shading: float
    """On a cylinder: the angle of its brightest side, and the darkness of the others."""

    @property
    def colour(self) -> Colour:
        return self.layers[-1][1]


def plan_board(
    rng: Rng, box: Box, padding: float, colour: Colour, wall: Colour | None, settings: InkSettings
) -> Board:
    """Its frame stays within `padding` of the edge. With no `wall` it is lit from within."""
    radius = rng.pick((0.0, 0.0, 1.0, 2.0)) * padding * rng.within((0.3, 0.8))
    rim, layers = padding * rng.within((0.15, 0.3)), [(0.0, colour)]
    style = rng.pick(("plain", "plain", "framed", "bordered"))
    if style == "framed":
        frame = rng.pick((scaled(colour, 0.5), ink_colour(rng, settings, colour)))
        layers = [(0, frame), (rim, colour)]
    elif style == "bordered":
        layers += [(rim, ink_colour(rng, settings, colour)), (2 * rim, colour)]
    if wall:
        level = luma(wall)
        exposure = min(0.45 + level / 320, 1.0)
        red, green, blue = (exposure * ((own + 30) / (level + 30)) ** 0.3 for own in wall)
        layers = [(inset, (r * red, g * green, b * blue)) for inset, (r, g, b) in layers]
    lift, shadow = rng.low_within((0.04, 0.2)), rng.within((0.2, 0.6))
    stains = rng.random(), rng.within((0.7, 4)), rng.low_within((0.02, 0.25))
    turn, shading = rng.within((-0.5, 0.5)), rng.within((0.3, 0.7))
    return Board(box, radius, layers, lift, shadow, stains, turn, shading)


def paint_board(canvas: Image, board: Board, warp: Warp, sun: Sun, finish: Finish) -> Image:
    size, em = size_of(canvas), min(warp.stretch(board.box))
    # A board hides the wall's texture, but stands in the same light.
    coarse = cv2.resize(canvas, (3, 3), interpolation=cv2.INTER_AREA)
    wall, (at, blob, dirt) = mean_colour(coarse), board.stains
    level = luma(wall)
    stains = cv2.cvtColor(fields.clouds(at, size, em * blob), cv2.COLOR_GRAY2RGB)
    dirt *= level / 255
    light = cv2.addWeighted(cv2.resize(coarse, size), 1, stains, dirt, -128 * dirt)
    coats = []
    for inset, colour in board.layers:
        inner = grow(board.box, -inset, -inset)
        if warp.bend:
            outline = warp.polygons(corners(inner)[None])[0]
        else:
            outline = warp.points(_rounded(inner, max(board.radius - inset, 0)))
        coats.append(Coat(fill(size, outline), tinted(light, level, colour, 0.7)))
    coats[0].lift, coats[0].shadow = em * board.lift, board.shadow
    return lay(canvas, coats, wall, sun, finish, at)


def shade_cylinder(canvas: Image, board: Board, warp: Warp) -> Image:
    """Darkens a board that wraps half of a cylinder, where it turns from the light."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, 32) + board.turn
    shade = np.tile(255 * (1 - np.cos(angles).clip(0)), (32, 1)).astype(np.uint8)
    return darken(canvas, warp.pixels(shade, board.box, size_of(canvas)), board.shading)


def _rounded(box: Box, radius: float) -> Points:
    left, top, right, bottom = grow(box, -radius, -radius)
    centres = np.array(((right, bottom), (left, bottom), (left, top), (right, top)))
    outline: Points = centres.repeat(len(_ROUND) // 4, axis=0) + radius * _ROUND
    return outline
