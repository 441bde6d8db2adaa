"""Between quads and the detector's grid: training targets one way, suppression the other."""

import math
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Points, sixteenths

STRIDE = 4
BACKGROUND = -1
_SHRINK = 0.3


class Targets(NamedTuple):
    owners: Points
    """For each cell, the number of the quad whose core it lies in, or BACKGROUND."""
    weights: Points
    """For each cell, how much its score counts; 0 in ignored regions."""
    quads: Points
    """From the corner whose edge is nearest to level."""
    trust: Points
    """For each quad, how much its geometry counts; 0 when the frame cuts it."""


def level_first(quads: Points) -> Points:
    """Clockwise, and starting with the edge that points most to the right."""
    edges = np.roll(quads, -1, axis=1) - quads
    backwards = edges[:, 0, 0] * edges[:, 1, 1] < edges[:, 0, 1] * edges[:, 1, 0]
    quads = np.where(backwards[:, None, None], quads[:, ::-1], quads)
    edges = np.roll(quads, -1, axis=1) - quads
    first = (edges[..., 0] / (np.linalg.norm(edges, axis=2) + 1e-6)).argmax(axis=1)
    return np.take_along_axis(quads, (first[:, None] + np.arange(4))[..., None] % 4, axis=1)


def shortest_sides(quads: Points) -> Points:
    return np.asarray(np.linalg.norm(np.roll(quads, -1, axis=1) - quads, axis=2).min(axis=1))


def paint_cells(grid: Points, quad: Points, value: float) -> None:
    cv2.fillConvexPoly(grid, sixteenths(quad / STRIDE), (value,), cv2.LINE_8, 4)


def make_targets(quads: Points, ignored: Points, side: int) -> Targets:
    owners = np.full((side // STRIDE,) * 2, BACKGROUND, np.int32)
    weights = np.ones(owners.shape, np.float32)
    for quad in ignored:
        paint_cells(weights, quad, 0)
    quads = level_first(quads)
    edges = np.roll(quads, -1, axis=1) - quads
    directions = edges / (np.linalg.norm(edges, axis=2, keepdims=True) + 1e-6)
    inwards = directions - np.roll(directions, 1, axis=1)
    for number, core in enumerate(quads + _SHRINK * shortest_sides(quads)[:, None, None] * inwards):
        paint_cells(owners, core, number)
    weights[owners != BACKGROUND] = 1
    whole = ((quads > -STRIDE) & (quads < side + STRIDE)).all(axis=(1, 2))
    return Targets(owners, weights, quads.astype(np.float32), np.asarray(whole, np.float32))


class Found(NamedTuple):
    quads: Points
    scores: Points


def merge_neighbours(quads: Points, scores: Points, cells: Points, overlap: float) -> Found:
    """Locality-aware NMS, first half: one averaged quad for each group of cells that agree."""
    if not len(quads):
        return Found(quads, scores)
    # Along the rows first, where one comparison a cell is enough; then the rows with each other.
    singles = quads.astype(np.float32)
    runs = np.cumsum([0, *(_iou(before, quad) < overlap for before, quad in pairwise(singles))])
    rows = _means(quads, np.broadcast_to(scores[:, None], quads.shape[:2]), runs)
    owners = _strongest_overlapping(rows, np.bincount(runs, scores), overlap)
    groups = np.unique(owners, return_inverse=True)[1][runs]

    # No cell sees both ends of a long word, so each corner is taken from the cells nearest to it.
    rough = _means(quads, np.ones(quads.shape[:2]), groups)
    outwards = rough - rough.mean(axis=1, keepdims=True)
    outwards /= np.linalg.norm(outwards, axis=2, keepdims=True) + 1e-6
    reach = (outwards[groups] * cells[:, None]).sum(axis=2)
    furthest = np.full(rough.shape[:2], -np.inf)
    np.maximum.at(furthest, groups, reach)
    nearness = np.exp((reach - furthest[groups]) / (0.5 * shortest_sides(rough)[groups, None] + 1))
    merged = _means(quads, scores[:, None] * nearness, groups)
    return Found(merged, np.bincount(groups, scores) / np.bincount(groups))


def _means(quads: Points, weights: Points, groups: Points) -> Points:
    """Each group's mean quad, with a weight for every corner."""
    sums = np.zeros((groups.max() + 1, 4, 3))
    np.add.at(sums, groups, np.dstack((quads * weights[..., None], weights)))
    return sums[..., :2] / sums[..., 2:]


def suppress(found: Found, overlap: float) -> Found:
    """The best of each set of overlapping quads."""
    kept = np.unique(_strongest_overlapping(found.quads, found.scores, overlap))
    return Found(found.quads[kept], found.scores[kept])


def _strongest_overlapping(quads: Points, strengths: Points, overlap: float) -> Points:
    """For each quad, the strongest unsuppressed one that it overlaps, which may be itself."""
    quads = quads.astype(np.float32)
    lows, highs = quads.min(axis=1), quads.max(axis=1)
    owners = np.full(len(quads), -1)
    for best in np.argsort(-strengths, kind="stable").tolist():
        if owners[best] < 0:
            owners[best] = best
            near = (owners < 0) & ((lows < highs[best]) & (highs > lows[best])).all(axis=1)
            for other in np.flatnonzero(near).tolist():
                if _iou(quads[best], quads[other]) >= overlap:
                    owners[other] = best
    return owners


def _iou(first: Points, second: Points) -> float:
    shared = cv2.intersectConvexConvex(first, second)[0]
    union = cv2.contourArea(first) + cv2.contourArea(second) - shared
    return shared / union if union > 0 and math.isfinite(shared) else 0.0
