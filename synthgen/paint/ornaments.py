"""Rows of shapes that have the rhythm of text, for a detector to learn to leave alone."""

import math

import cv2
import numpy as np

from synthgen.geometry import Mask, Points, fill
from synthgen.rng import Rng

_TILE = 32
_ARROW = np.array(((-1, -0.3), (0, -0.3), (0, -1), (1, 0), (0, 1), (0, 0.3), (-1, 0.3)))


def ornament(rng: Rng, columns: int, rows: int) -> Mask:
    """Solid shapes, which no script could claim: studs, lamps, panes, slats and pictograms."""
    make = rng.pick((_plain, _pictogram))
    tiles = [make(rng) for _ in range(rng.pick((1, 2, 4)))]
    row = np.hstack([rng.pick(tiles) for _ in range(columns)])
    return np.tile(row, (rows, 1))


def _plain(rng: Rng) -> Mask:
    return _drawn(_polygon(rng), rng.within((0.4, 0.85)), rng.within((0.5, 0.85)))


def _pictogram(rng: Rng) -> Mask:
    """An arrow or a few blots. Only an arrow is cut out of a plate: a blot would leave an O."""
    if rng.chance(0.4):
        arrow = np.rot90(_drawn(_ARROW, 0.65, 0.6), rng.below(4))
        return cv2.subtract(_drawn(_polygon(rng), 0.92, 0.92), arrow) if rng.chance(0.5) else arrow
    spans = (0.2, 0.45), (0.2, 0.45), (-0.4, 0.4), (-0.4, 0.4)
    blots = [_drawn(_polygon(rng), *map(rng.within, spans)) for _ in range(3)]
    return np.asarray(np.max(blots, axis=0))


def _polygon(rng: Rng) -> Points:
    sides = rng.pick((3, 4, 4, 4, 6, 12, 12))
    angles = (np.arange(sides) + rng.pick((0, 0.5, 0.5))) * math.tau / sides
    shape = np.stack((np.cos(angles), np.sin(angles)), axis=1)
    shape[:, 0] += rng.pick((0, 0, 0, 0.5, -0.5)) * shape[:, 1]
    return np.asarray(shape / np.abs(shape).max(axis=0))


def _drawn(shape: Points, width: float, height: float, x: float = 0, y: float = 0) -> Mask:
    """On a tile that reaches from -1 to 1."""
    return fill((_TILE, _TILE), (shape * (width, height) + (1 + x, 1 + y)) * (_TILE / 2))
