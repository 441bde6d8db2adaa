"""One geometry for pixels and labels.

Coordinates are continuous, with y down: the first pixel covers 0 to 1.
"""

import cmath
import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs promise no element type, so these names say what an array means.
Image = NDArray[Any]  # height x width x 3, uint8, RGB
Mask = NDArray[Any]  # height x width, uint8 coverage
Points = NDArray[Any]  # ... x 2, float64
Matrix = NDArray[Any]  # 3 x 3, float64
Box = tuple[float, float, float, float]  # left, top, right, bottom
Size = tuple[int, int]  # width, height

_ALONG_EDGE = np.linspace(0, 1, 9)[:, None]
_HALF_STEPS = 2 * (len(_ALONG_EDGE) - 1)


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


def fill(size: Size, polygon: Points) -> Mask:
    """A polygon with smooth edges."""
    mask = np.zeros(size[::-1], np.uint8)
    return cv2.fillPoly(mask, [sixteenths(polygon)], (255,), cv2.LINE_AA, 4)


@dataclass(frozen=True, slots=True)
class Warp:
    """Takes flat text to the picture: round an arc, then through a homography.

    Bending the ink as one piece, and not letter by letter, keeps every join and headline whole.
    """

    matrix: Matrix
    radius: float = 0.0
    """Of the arc through the origin: above 0 an arch, below 0 a bowl, 0 straight."""

    def then(self, matrix: Matrix) -> "Warp":
        return Warp(matrix.dot(self.matrix), self.radius)

    def points(self, points: Points) -> Points:
        return project(self.matrix, self._bend(points) if self.radius else points)

    def quads(self, quads: Points) -> Points:
        """Quads that still hold what they held. On an arc each becomes a turned rectangle."""
        if not self.radius:
            return project(self.matrix, quads)
        rectangles = [self._round_bent(quad) for quad in quads.tolist()]
        return project(self.matrix, np.array(rectangles).view(np.float64).reshape(-1, 4, 2))

    def _round_bent(self, quad: list[list[float]]) -> list[complex]:
        """The corners of the rectangle round a bent quad, as complex numbers."""
        middle, radius = (quad[0][0] + quad[2][0]) / 2, self.radius
        # It holds the polygon too, whose outer edge is moved out, and bulges most at the middle.
        lift = 1 / math.cos((quad[1][0] - quad[0][0]) / radius / _HALF_STEPS)
        lifts = (lift, lift, 1, 1) if radius > 0 else (1, 1, lift, lift)
        reaches = [(radius - y) * own for (_, y), own in zip(quad, lifts, strict=True)]
        angles = [(x - middle) / radius for x, _ in quad]
        bent = list(map(cmath.rect, reaches, angles))
        outs = [point.real for point in bent] + reaches
        alongs = [point.imag for point in bent]
        top, bottom, left, right = max(outs), min(outs), min(alongs), max(alongs)
        turn = cmath.rect(1, middle / radius)
        return [
            complex(along, -out) * turn + 1j * radius
            for along, out in ((left, top), (right, top), (right, bottom), (left, bottom))
        ]

    def polygons(self, quads: Points) -> Points:
        """Outlines that follow the arc: along the top, then back along the bottom."""
        return self.points(self._rims(quads))

    def stretch(self, box: Box) -> tuple[float, float]:
        """Picture pixels to one flat unit, across and down, where `box` is largest."""
        left, top, right, bottom = box
        (xx, xy, dx), (yx, yy, dy), (wx, wy, w) = self.matrix.tolist()
        a, b, c, d = [
            complex(xx * x + xy * y + dx, yx * x + yy * y + dy) / (wx * x + wy * y + w)
            for x, y in ((left, top), (right, top), (right, bottom), (left, bottom))
        ]
        return (
            max(abs(a - b), abs(d - c)) / (right - left),
            max(abs(a - d), abs(b - c)) / (bottom - top),
        )

    def pixels(self, flat: Mask, box: Box, size: Size) -> Mask:
        """A picture of `size` that shows `flat`, which covers `box` of the flat plane."""
        x_step, y_step = (box[2] - box[0]) / flat.shape[1], (box[3] - box[1]) / flat.shape[0]
        left, top = box[0] + x_step / 2, box[1] + y_step / 2
        to_picture = TO_CENTRES.dot(self.matrix)
        if not self.radius:
            matrix = to_picture.dot(scale_and_shift(x_step, y_step, left, top))
            return cv2.warpPerspective(flat, matrix, size)
        grid = np.empty((size[1], size[0], 2), np.float32)
        grid[..., 0], grid[..., 1] = np.arange(size[0]), np.arange(size[1])[:, None]
        # A frame whose origin is the arc's centre and whose x axis runs through the text's middle.
        side = math.copysign(1, self.radius)
        to_polar = np.array(((0, -side, abs(self.radius)), (side, 0, 0), (0, 0, 1)))
        out, along = cv2.split(cv2.perspectiveTransform(grid, to_polar @ cv2.invert(to_picture)[1]))
        x = (np.arctan2(along, out) * self.radius - left) / x_step
        y = (self.radius - side * cv2.magnitude(out, along) - top) / y_step
        return cv2.remap(flat, x, y, cv2.INTER_LINEAR)

    def _bend(self, points: Points) -> Points:
        angle, reach = points[..., 0] / self.radius, self.radius - points[..., 1]
        bent = np.empty_like(points)
        bent[..., 0], bent[..., 1] = reach * np.sin(angle), self.radius - reach * np.cos(angle)
        return bent

    def _rims(self, quads: Points) -> Points:
        a, b, c, d = quads.transpose(1, 0, 2)[:, :, None]
        top, bottom = a + (b - a) * _ALONG_EDGE, c + (d - c) * _ALONG_EDGE
        if self.radius:
            # Chords cut into the outer edge, so move it out by their depth.
            outer = (top if self.radius > 0 else bottom)[..., 1]
            half_step = (b - a)[..., 0] / self.radius / _HALF_STEPS
            outer[:] = self.radius - (self.radius - outer) / np.cos(half_step)
        return np.concatenate((top, bottom), axis=1)
