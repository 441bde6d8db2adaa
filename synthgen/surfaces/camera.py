"""Pinhole geometry on maps. The principal point is the photo's centre."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.photos import fitted
from synthgen.surfaces.analysis import Floats


def size_of(grid: NDArray[Any]) -> tuple[int, int]:
    return grid.shape[1], grid.shape[0]


def map_size(photo: tuple[int, int], longer_side: int) -> tuple[int, int]:
    """The size of a map of a photo. Slopes need two cells each way."""
    width, height = fitted(photo, longer_side)
    return max(width, 2), max(height, 2)


def resized(grid: Floats, size: tuple[int, int]) -> Floats:
    if grid.ndim == 3 and grid.shape[2] > 4:  # more channels than OpenCV averages at once
        return np.dstack([resized(grid[..., :4], size), resized(grid[..., 4:], size)])
    shrinking = size[0] < grid.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(grid, size, interpolation=method), np.float32)


def resampled(grid: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """Like `resized`, but never mixes values."""
    columns, rows = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for new, old in zip(size, size_of(grid), strict=True)
    )
    return grid.take(rows, axis=0).take(columns, axis=1)


def unit(vectors: NDArray[Any]) -> Floats:
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(length, 1e-12), np.float32)


def view_rays(grid: tuple[int, int], photo: tuple[int, int], focal: float) -> Floats:
    """The point at depth 1 behind each cell of a `grid`-sized map of a `photo`-sized photo."""
    x, y = (
        ((np.arange(cells) + 0.5) / cells - 0.5) * side / (focal * max(photo))
        for cells, side in zip(grid, photo, strict=True)
    )
    return np.stack(np.broadcast_arrays(x[None], y[:, None], 1), axis=2).astype(np.float32)


def slopes(grid: Floats, rays: Floats) -> Floats:
    """How fast a map changes with the rays' x and y."""
    steps = rays[1, 1] - rays[0, 0]
    return np.stack([np.gradient(grid, axis=1) / steps[0], np.gradient(grid, axis=0) / steps[1]], 2)


def tangent_planes(inverse_depth: Floats, rays: Floats) -> Floats:
    """For each cell, the vector p with p·ray = inverse depth nearby. It points from the camera."""
    slope = slopes(inverse_depth, rays)
    return np.dstack([slope, inverse_depth - (slope * rays[..., :2]).sum(axis=2)])


def normals_from_depth(depth: Floats, rays: Floats) -> Floats:
    return unit(-tangent_planes(np.reciprocal(depth), rays))
