"""The shape of a four-cornered box."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.geometry import Points


def well_formed(quads: Points) -> NDArray[Any]:
    """Whether each is clockwise on screen, has an area and does not cross itself."""
    into = quads - quads[..., (3, 0, 1, 2), :]
    out = into[..., (1, 2, 3, 0), :]
    turns = into[..., 0] * out[..., 1] - into[..., 1] * out[..., 0]
    return np.asarray((turns > 0).sum(axis=-1) >= 3)


def clockwise(quad: Points) -> Points | None:
    """The quad, going clockwise from its first corner; None if it is flat or crosses itself."""
    return next((way for way in (quad, quad[[0, 3, 2, 1]]) if well_formed(way)), None)


def quad_round(polygon: Points) -> Points:
    """The smallest turned rectangle round a polygon, from the corner nearest to its start."""
    quad = cv2.boxPoints(cv2.minAreaRect(polygon.astype(np.float32))).astype(np.float64)
    return np.roll(quad, -np.linalg.norm(quad - polygon[0], axis=1).argmin(), axis=0).round(1)
