"""Between polygons and a grid of cells, and the links that join neighbouring cells."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from synthgen.geometry import Points, sixteenths

STRIDE = 4  # pixels to a cell of the neck's finest grid
NEIGHBOURS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
_DOUBT = 6  # pixels of area, at which a word's score is halved
Patch = tuple[slice, slice]


def cell_centres(chosen: Points, stride: int = STRIDE) -> Points:
    """In pixels, of the cells that a mask holds, row by row."""
    return np.asarray((np.argwhere(chosen)[:, ::-1] + 0.5) * stride)


def paint_cells(grid: Points, polygon: Points, value: float, stride: int = STRIDE) -> None:
    """Every cell that the polygon covers or that its edge runs through."""
    cv2.fillPoly(grid, [sixteenths(polygon / stride)], (value,), cv2.LINE_8, 4)


def patch_round(polygon: Points, margin: float, side: int, stride: int) -> tuple[Patch, Points]:
    """The cells of a square picture that lie near a polygon, and their centres."""
    ends = np.array((polygon.min(axis=0) - margin, polygon.max(axis=0) + margin + stride))
    (left, top), (right, bottom) = (ends.clip(0, side) // stride).astype(int)
    patch = slice(top, bottom), slice(left, right)
    return patch, (np.mgrid[patch][::-1].transpose(1, 2, 0) + 0.5) * stride


def inside(polygon: Points, points: Points) -> Points:
    return np.asarray(shapely.contains_xy(shapely.Polygon(polygon), points[..., 0], points[..., 1]))


def owners_of(polygons: Sequence[Points], side: int, stride: int) -> Points:
    """For each cell, the number of the polygon that holds its centre, or -1."""
    owners = np.full((side // stride,) * 2, -1)
    for number, polygon in enumerate(polygons):
        patch, centres = patch_round(polygon, 0, side, stride)
        owners[patch][inside(polygon, centres)] = number
    return owners


def distances_to(path: Points, points: Points) -> Points:
    """From each point to each stretch of a path, along a new last axis."""
    (xs, ys), (across, down) = path[:-1].T, np.diff(path, axis=0).T
    x, y = points[..., :1] - xs, points[..., 1:] - ys
    share = ((x * across + y * down) / (across**2 + down**2 + 1e-9)).clip(0, 1)
    return np.asarray(np.hypot(x - share * across, y - share * down))


def blobs(mask: Points) -> Iterator[tuple[Patch, Points]]:
    """Each connected part of a mask: the patch round it, and its own mask there."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    for number, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1):
        patch = slice(top, top + height), slice(left, left + width)
        yield patch, labels[patch] == number


def pooled(chances: Points, stride: int) -> float:
    """A word's score from its cells'. The mean alone is held down by the cells on its rim, and a
    few cells are less evidence than many."""
    pixels = len(chances) * stride**2
    return float(chances.mean() + chances.max()) / 2 * pixels / (pixels + _DOUBT)


def neighbours_of(grid: Points) -> Points:
    """Each cell's eight neighbours along a new last axis; -1 beyond the edge."""
    (rows, columns), wider = grid.shape, np.pad(grid, 1, constant_values=-1)
    return np.dstack([wider[1 + y :, 1 + x :][:rows, :columns] for y, x in NEIGHBOURS])


def numbered(chosen: Points, first: int = 0) -> Points:
    """The cells that a mask holds, numbered row by row; -1 for the rest."""
    return np.where(chosen, chosen.cumsum().reshape(chosen.shape) - 1 + first, -1)


def linked_pairs(numbers: Points, others: Points, linked: Points) -> Points:
    """(2, pairs), from each cell's number, those of the cells it may link to, and its links."""
    rows, columns, ways = (linked & (others >= 0) & (numbers[..., None] >= 0)).nonzero()
    return np.stack((numbers[rows, columns], others[rows, columns, ways]))


def joined(count: int, pairs: Points) -> list[Points]:
    """The members of each group that the pairs make among `count` things."""
    if not count:
        return []
    graph = coo_array((np.ones(pairs.shape[1], bool), (pairs[0], pairs[1])), (count, count))
    groups = connected_components(graph, directed=False)[1]
    return np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
