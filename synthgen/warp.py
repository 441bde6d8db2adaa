"""One geometry for pixels and labels: the way from flat text to the picture."""

from dataclasses import dataclass
from functools import cache
from typing import Protocol

import cv2
import numpy as np

from synthgen.geometry import (
    TO_CENTRES,
    Box,
    Floats,
    Image,
    Matrix,
    Points,
    Size,
    project,
    scale_and_shift,
)

_POINTS_ON_AN_EDGE = 9, 17, 33, 65
_DEEPEST_CHORD = 0.02  # ems; an outline gets more points until it is this close to the curve


class Bend(Protocol):
    """Any smooth, one-to-one map of the flat plane."""

    def apply(self, points: Points) -> Points: ...

    def undo(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Where each bent point came from. Anywhere far from the text will do if from nowhere."""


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
        return project(self.matrix, _enclosed(self.bend, quads) if self.bend else quads)

    def polygons(self, quads: Points) -> Points:
        """Outlines that follow the bend: along the top, then back along the bottom."""
        return project(self.matrix, _outlined(self.bend, quads) if self.bend else quads)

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

    def squareness(self) -> float:
        """The sine of what a right angle at the origin becomes. Shear thins strokes by as much."""
        (xx, xy, dx), (yx, yy, dy), (wx, wy, w) = self.matrix.tolist()
        origin = complex(dx, dy) / w
        turn = (complex(xy, yy) - origin * wy) / (complex(xx, yx) - origin * wx)
        return float(abs(turn.imag) / abs(turn))

    def pixels(self, flat: Image, box: Box, size: Size, border: int = cv2.BORDER_CONSTANT) -> Image:
        """A picture of `size` that shows `flat`, which covers `box` of the flat plane."""
        x_step, y_step = (box[2] - box[0]) / flat.shape[1], (box[3] - box[1]) / flat.shape[0]
        left, top = box[0] + x_step / 2, box[1] + y_step / 2
        to_picture = TO_CENTRES.dot(self.matrix)
        if not self.bend:
            matrix = to_picture.dot(scale_and_shift(x_step, y_step, left, top))
            return cv2.warpPerspective(flat, matrix, size, borderMode=border)
        grid = np.empty((size[1], size[0], 2), np.float32)
        grid[..., 0], grid[..., 1] = np.arange(size[0]), np.arange(size[1])[:, None]
        x, y = self.bend.undo(*cv2.split(cv2.perspectiveTransform(grid, cv2.invert(to_picture)[1])))
        x, y = (x - left) / x_step, (y - top) / y_step
        return cv2.remap(flat, x, y, cv2.INTER_LINEAR, borderMode=border)


@cache
def _rim(count: int) -> Points:
    """Weights of a quad's corners: `count` points along its top, then back along its bottom."""
    weights, along = np.zeros((2, count, 4)), np.linspace(0, 1, count)
    weights[0, :, 0] = weights[1, :, 2] = 1 - along
    weights[0, :, 1] = weights[1, :, 3] = along
    return weights.reshape(-1, 4)


def _complex(points: Points) -> Points:
    return points.view(np.complex128)[..., 0]


def _bulge(start: Points, middle: Points, end: Points) -> Points:
    """How far each middle lies off its chord. All three are complex."""
    chord = end - start
    off: Points = np.abs(((middle - start) * chord.conj()).imag) / np.abs(chord)
    return off


def _outlined(bend: Bend, quads: Points) -> Points:
    """Polygons that hold the bent quads: each is moved out by as much as its chords cut in."""
    for count in _POINTS_ON_AN_EDGE:
        edges = _complex(bend.apply(_rim(2 * count - 1) @ quads)).reshape(len(quads), 2, -1)
        deep = _bulge(edges[..., :-2:2], edges[..., 1::2], edges[..., 2::2]).max(axis=(1, 2))
        if deep.max() < _DEEPEST_CHORD:
            break
    middles = _complex(bend.apply((quads[:, 1::2] + quads[:, 2::-2]) / 2))
    wide = _bulge(edges[..., -1], middles, edges[:, ::-1, 0]).max(axis=1)
    a, b, c, d = _complex(quads).T
    along, down = (b - a) / np.abs(b - a) * wide, (d - a) / np.abs(d - a) * deep * 1.1
    grown = np.stack((a - along - down, b + along - down, c + along + down, d - along + down), 1)
    return bend.apply(_rim(count) @ grown.view(np.float64).reshape(-1, 4, 2))


def _enclosed(bend: Bend, quads: Points) -> Points:
    """Round each outline, a parallelogram that runs along its chord and down its middle."""
    outlines = _complex(_outlined(bend, quads))
    count = outlines.shape[1] // 2
    along = outlines[:, count - 1 : count + 1].sum(axis=1) - outlines[:, 0] - outlines[:, -1]
    down = outlines[:, count + count // 2] - outlines[:, count // 2]
    along, down = along[:, None], down[:, None]
    area = (down * along.conj()).imag
    x, y = (down * outlines.conj()).imag / area, (outlines * along.conj()).imag / area
    left, right, top, bottom = x.min(axis=1), x.max(axis=1), y.min(axis=1), y.max(axis=1)
    xs, ys = np.array((left, right, right, left)).T, np.array((top, top, bottom, bottom)).T
    return np.ascontiguousarray(xs * along + ys * down).view(np.float64).reshape(-1, 4, 2)
