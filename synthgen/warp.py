"""One geometry for pixels and labels: the way from flat text to the picture."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.geometry import TO_CENTRES, Box, Mask, Matrix, Points, Size, project, scale_and_shift

_ALONG_EDGE = np.linspace(0, 1, 9)[:, None]
_HALF_STEPS = 2 * (len(_ALONG_EDGE) - 1)


@dataclass(frozen=True, slots=True)
class Arc:
    """A curved baseline through the origin."""

    radius: float
    """Above 0 an arch, below 0 a bowl."""

    def apply(self, points: Points) -> Points:
        angle, reach = points[..., 0] / self.radius, self.radius - points[..., 1]
        bent = np.empty_like(points)
        bent[..., 0], bent[..., 1] = reach * np.sin(angle), self.radius - reach * np.cos(angle)
        return bent

    def undo(self, x: Mask, y: Mask) -> tuple[Mask, Mask]:
        side = math.copysign(1, self.radius)
        out = side * (self.radius - y)
        return np.arctan2(x, out) * abs(self.radius), self.radius - side * cv2.magnitude(out, x)

    def outlines(self, quads: Points) -> Points:
        top, bottom = _edges(quads)
        # Chords cut into the outer edge, so move it out by their depth.
        outer = (top if self.radius > 0 else bottom)[..., 1]
        half_step = (top[:, -1:, 0] - top[:, :1, 0]) / self.radius / _HALF_STEPS
        outer[:] = self.radius - (self.radius - outer) / np.cos(half_step)
        return self.apply(np.concatenate((top, bottom), axis=1))

    def enclose(self, quads: Points) -> Points:
        """A turned rectangle round each bent quad."""
        rectangles = [self._rectangle(quad) for quad in quads.tolist()]
        return np.array(rectangles).view(np.float64).reshape(-1, 4, 2)

    def _rectangle(self, quad: list[list[float]]) -> list[complex]:
        middle, radius = (quad[0][0] + quad[2][0]) / 2, self.radius
        # It holds the outline too, whose outer edge is moved out, and bulges most at the middle.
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


@dataclass(frozen=True, slots=True)
class Cylinder:
    """A pillar or a bottle: upright strokes stay upright, and the ends turn away."""

    radius: float
    sag: float
    """How far the ends drop for each unit that they recede: above 0 when seen from below."""

    def apply(self, points: Points) -> Points:
        angle = points[..., 0] / self.radius
        bent = np.empty_like(points)
        bent[..., 0] = self.radius * np.sin(angle)
        bent[..., 1] = points[..., 1] + self.sag * self.radius * (1 - np.cos(angle))
        return bent

    def undo(self, x: Mask, y: Mask) -> tuple[Mask, Mask]:
        edge = x.clip(-self.radius, self.radius)
        angle = np.arcsin((edge / self.radius).clip(-1, 1))
        # What is past the cylinder's edge goes far past the flat picture's.
        return angle * self.radius + 100 * (x - edge), y - self.sag * self.radius * (
            1 - np.cos(angle)
        )

    def outlines(self, quads: Points) -> Points:
        return self.apply(np.concatenate(_edges(quads), axis=1))

    def enclose(self, quads: Points) -> Points:
        """Each bent quad, with its sides drawn out as far as its top or its bottom bulges."""
        edge = self.apply(_edges(quads)[0 if self.sag > 0 else 1])
        offsets, bent = edge - edge[:, :1], self.apply(quads)
        slope = offsets[:, -1:, 1] / offsets[:, -1:, 0]
        bulge = np.abs(offsets[..., 1] - slope * offsets[..., 0]).max(axis=1)
        moving, fixed = ([0, 1], [3, 2]) if self.sag > 0 else ([3, 2], [0, 1])
        sides = bent[:, moving] - bent[:, fixed]
        rise = np.abs(sides[..., 1] - slope * sides[..., 0])
        bent[:, moving] += sides * (1.05 * bulge[:, None] / rise)[..., None]
        return bent


Bend = Arc | Cylinder


def _edges(quads: Points) -> tuple[Points, Points]:
    """Points along the top of each quad, and back along its bottom."""
    a, b, c, d = quads.transpose(1, 0, 2)[:, :, None]
    return a + (b - a) * _ALONG_EDGE, c + (d - c) * _ALONG_EDGE


@dataclass(slots=True)
class Warp:
    """Takes flat text to the picture: round a bend, then through a homography.

    Bending the ink as one piece, and not letter by letter, keeps every join and headline whole.
    """

    matrix: Matrix
    bend: Bend | None = None

    def then(self, matrix: Matrix) -> "Warp":
        return Warp(matrix.dot(self.matrix), self.bend)

    def points(self, points: Points) -> Points:
        return project(self.matrix, self.bend.apply(points) if self.bend else points)

    def quads(self, quads: Points) -> Points:
        """Quads that still hold what they held."""
        return project(self.matrix, self.bend.enclose(quads) if self.bend else quads)

    def polygons(self, quads: Points) -> Points:
        """Outlines that follow the bend: along the top, then back along the bottom."""
        return project(self.matrix, self.bend.outlines(quads) if self.bend else quads)

    def stretch(self, box: Box) -> tuple[float, float]:
        """Picture pixels to one flat unit, across and down, where `box` is largest."""
        left, top, right, bottom = box
        (xx, xy, dx), (yx, yy, dy), (wx, wy, w) = self.matrix.tolist()
        along, down, origin = complex(xx, yx), complex(xy, yy), complex(dx, dy)
        a = (along * left + down * top + origin) / (wx * left + wy * top + w)
        b = (along * right + down * top + origin) / (wx * right + wy * top + w)
        c = (along * right + down * bottom + origin) / (wx * right + wy * bottom + w)
        d = (along * left + down * bottom + origin) / (wx * left + wy * bottom + w)
        return (
            max(abs(a - b), abs(d - c)) / (right - left),
            max(abs(a - d), abs(b - c)) / (bottom - top),
        )

    def pixels(self, flat: Mask, box: Box, size: Size) -> Mask:
        """A picture of `size` that shows `flat`, which covers `box` of the flat plane."""
        x_step, y_step = (box[2] - box[0]) / flat.shape[1], (box[3] - box[1]) / flat.shape[0]
        left, top = box[0] + x_step / 2, box[1] + y_step / 2
        to_picture = TO_CENTRES.dot(self.matrix)
        if not self.bend:
            matrix = to_picture.dot(scale_and_shift(x_step, y_step, left, top))
            return cv2.warpPerspective(flat, matrix, size)
        grid = np.empty((size[1], size[0], 2), np.float32)
        grid[..., 0], grid[..., 1] = np.arange(size[0]), np.arange(size[1])[:, None]
        x, y = self.bend.undo(*cv2.split(cv2.perspectiveTransform(grid, cv2.invert(to_picture)[1])))
        return cv2.remap(flat, (x - left) / x_step, (y - top) / y_step, cv2.INTER_LINEAR)
