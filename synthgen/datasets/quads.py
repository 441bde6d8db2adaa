"""The shapes of words: quads, and polygons where they curve."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from synthgen.geometry import Points, bounds, corners
from synthgen.sample import Char, Word


def well_formed(quad: Any) -> Any:
    """Whether it is clockwise on screen, has an area and does not cross itself.

    Plain numbers are quickest for one quad. An array of 4 x 2 x N judges N at once.
    """
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad
    turns = (
        (ax - dx) * (by - ay) > (ay - dy) * (bx - ax),
        (bx - ax) * (cy - by) > (by - ay) * (cx - bx),
        (cx - bx) * (dy - cy) > (cy - by) * (dx - cx),
        (dx - cx) * (ay - dy) > (dy - cy) * (ax - dx),
    )
    return sum(turns) >= 3


def clockwise(quad: Any) -> Any:
    """The corners, clockwise from the first; None if they are flat or cross themselves."""
    a, b, c, d = quad
    return next((way for way in ((a, b, c, d), (a, d, c, b)) if well_formed(way)), None)


def outline(word: Word) -> Points:
    return word.quad if word.polygon is None else word.polygon


def moved_word(word: Word, move: Callable[[Points], Points]) -> Word:
    return replace(
        word,
        quad=move(word.quad),
        chars=[Char(char.text, move(char.quad)) for char in word.chars],
        polygon=None if word.polygon is None else move(word.polygon),
    )


def quad_round(polygon: Points) -> Points:
    """A turned rectangle round a polygon, from the text's top left."""
    along = _course(polygon)
    if along is None:
        quad = cv2.boxPoints(cv2.minAreaRect(polygon.astype(np.float32))).astype(np.float64)
        return np.roll(quad, -np.linalg.norm(quad - polygon[0], axis=1).argmin(), axis=0).round(1)
    axes = np.array((along, (-along[1], along[0])))
    return np.asarray(corners(bounds(polygon @ axes.T)) @ axes).round(1)


def _course(polygon: Points) -> Points | None:
    """Which way the middle of the text runs, if the points go along its top and back in pairs.

    The ends say little: on an arc they point anywhere, and may almost meet.
    """
    half, odd = divmod(len(polygon), 2)
    top, bottom = polygon[:half], polygon[: half - 1 : -1]
    if odd or (heights := np.linalg.norm(top - bottom, axis=1)).max() >= 2 * heights.min():
        return None
    spine = top + bottom
    along: Points = spine[-1 - half // 4] - spine[half // 4]
    return along / length if (length := np.linalg.norm(along)) else None
