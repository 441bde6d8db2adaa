"""Boxes, points and homographies.

Coordinates are continuous, with y down: the first pixel covers 0 to 1.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs promise no element type, so these names say what an array means.
Image = NDArray[Any]  # height x width x 3, uint8, RGB
Mask = NDArray[Any]  # height x width, uint8 coverage
Floats = NDArray[Any]  # height x width, float32
Points = NDArray[Any]  # ... x 2, float64
Matrix = NDArray[Any]  # 3 x 3, float64
Box = tuple[float, float, float, float]  # left, top, right, bottom
Size = tuple[int, int]  # width, height


def scale_and_shift(x_scale: float, y_scale: float, x: float, y: float) -> Matrix:
    return np.array(((x_scale, 0.0, x), (0.0, y_scale, y), (0.0, 0.0, 1.0)))


def shift(x: float, y: float) -> Matrix:
    return scale_and_shift(1.0, 1.0, x, y)


# OpenCV puts whole numbers at the centres of pixels.
FROM_CENTRES, TO_CENTRES = shift(0.5, 0.5), shift(-0.5, -0.5)


def corners(box: Box) -> Points:
    left, top, right, bottom = box
    return np.array(((left, top), (right, top), (right, bottom), (left, bottom)), np.float64)


def grow(box: Box, x: float, y: float) -> Box:
    return box[0] - x, box[1] - y, box[2] + x, box[3] + y


def union(boxes: list[Box]) -> Box:
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def bounds(points: Points) -> Box:
    xs, ys = points.reshape(-1, 2).T.tolist()
    return min(xs), min(ys), max(xs), max(ys)


def project(matrix: Matrix, points: Points) -> Points:
    return cv2.perspectiveTransform(points.reshape(1, -1, 2), matrix).reshape(points.shape)


def viewpoint(yaw: float, pitch: float, roll: float, distance: float) -> Matrix:
    """How a camera at `distance` sees a flat sign. In radians; the centre keeps its size."""
    across = math.cos(yaw), math.sin(yaw) * math.sin(pitch), math.sin(yaw) * math.cos(pitch)
    down = 0.0, math.cos(pitch), -math.sin(pitch)
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array(
        (
            (cos * across[0] - sin * across[1], -sin * down[1], 0.0),
            (sin * across[0] + cos * across[1], cos * down[1], 0.0),
            (across[2] / distance, down[2] / distance, 1.0),
        )
    )


def sixteenths(points: Points) -> NDArray[np.int32]:
    """As OpenCV's drawing functions take them with a `shift` of 4."""
    fixed: NDArray[np.int32] = np.rint((points - 0.5) * 16).astype(np.int32)
    return fixed


def fill(size: Size, *polygons: Points) -> Mask:
    """Polygons with smooth edges."""
    mask = np.zeros(size[::-1], np.uint8)
    return cv2.fillPoly(mask, list(map(sixteenths, polygons)), (255,), cv2.LINE_AA, 4)
