"""The shape of a four-cornered box."""

from typing import Any

import cv2
import numpy as np

from synthgen.geometry import Points
from synthgen.sample import Word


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


def quad_round(polygon: Points) -> Points:
    """The smallest turned rectangle round a polygon, from the corner nearest to its start."""
    quad = cv2.boxPoints(cv2.minAreaRect(polygon.astype(np.float32))).astype(np.float64)
    return np.roll(quad, -np.linalg.norm(quad - polygon[0], axis=1).argmin(), axis=0).round(1)
