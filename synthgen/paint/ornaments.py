"""Rows of shapes that have the rhythm of text, for a detector to learn to leave alone."""

import math

import numpy as np

from synthgen.geometry import Mask, fill
from synthgen.rng import Rng

_TILE = 16


def ornament(rng: Rng, columns: int, rows: int) -> Mask:
    """Solid convex shapes, which no script could claim: studs, panes, slats, arrowheads."""
    tiles = [_tile(rng) for _ in range(rng.pick((1, 1, 2, 3)))]
    row = np.hstack([rng.pick(tiles) for _ in range(columns)])
    return np.tile(row, (rows, 1))


def _tile(rng: Rng) -> Mask:
    sides = rng.pick((3, 4, 4, 4, 6, 12))
    angles = (np.arange(sides) + rng.pick((0, 0.5, 0.5))) * math.tau / sides
    shape = np.stack((np.cos(angles), np.sin(angles)), axis=1)
    shape[:, 0] += rng.pick((0, 0, 0.5, -0.5)) * shape[:, 1]
    half = _TILE / 2 * rng.within((0.4, 0.8)), _TILE / 2 * rng.within((0.5, 0.85))
    return fill((_TILE, _TILE), _TILE / 2 + shape / np.abs(shape).max(axis=0) * half)
