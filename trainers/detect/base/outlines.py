"""Quads and polygons: measuring them, and suppressing overlaps."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from synthgen.geometry import Points

_TALL = 1.8


class Detection(NamedTuple):
    polygon: Points
    """Four corners, or more points round a curved word."""
    score: float
    text: str = ""
    size: int = 0
    """Of a first stage: 0 for small text, 1 for normal and 2 for big."""


def level_first(quads: Points) -> Points:
    """Clockwise, and starting with the edge that points most to the right."""
    edges = np.roll(quads, -1, axis=1) - quads
    backwards = edges[:, 0, 0] * edges[:, 1, 1] < edges[:, 0, 1] * edges[:, 1, 0]
    quads = np.where(backwards[:, None, None], quads[:, ::-1], quads)
    edges = np.roll(quads, -1, axis=1) - quads
    first = (edges[..., 0] / (np.linalg.norm(edges, axis=2) + 1e-6)).argmax(axis=1)
    return np.take_along_axis(quads, (first[:, None] + np.arange(4))[..., None] % 4, axis=1)


def rectangle(points: Points) -> Points:
    """The smallest one round the points, at any angle."""
    box = cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32)))
    return np.asarray(level_first(box[None].astype(float))[0])


def side_lengths(polygons: Points) -> Points:
    return np.asarray(np.linalg.norm(np.roll(polygons, -1, axis=-2) - polygons, axis=-1))


def thickness(polygon: Points) -> float:
    """A quad's shortest side, or that of the rectangle with a polygon's area and perimeter."""
    if len(polygon) == 4:
        return float(side_lengths(polygon).min())
    quarter = side_lengths(polygon).sum() / 4
    return float(quarter - math.sqrt(max(quarter**2 - area(polygon), 0)))


def area(polygon: Points) -> float:
    return cv2.contourArea(polygon.astype(np.float32))


def lengthwise(quad: Points) -> Points:
    """Starting with an edge along the text: the level one, unless the other is plainly longer."""
    quad = level_first(quad[None])[0]
    top, right, bottom, left = side_lengths(quad)
    return np.asarray(np.roll(quad, -1 if right + left > _TALL * (top + bottom) else 0, axis=0))


def doubled(ways: Points) -> Points:
    """Unit vectors at twice the angle, which are the same for a line taken from either end."""
    x, y = ways.T
    return np.column_stack((x * x - y * y, 2 * x * y))


def halved(way: Points) -> Points:
    angle = math.atan2(way[1], way[0]) / 2
    return np.array((math.cos(angle), math.sin(angle)))


def suppress(found: Sequence[Detection], overlap: float) -> list[Detection]:
    """The best of each set of overlapping detections."""
    scores = np.array([one.score for one in found])
    owners = strongest_overlapping([one.polygon for one in found], scores, overlap)
    return [found[number] for number in np.unique(owners)]


def strongest_overlapping(polygons: Sequence[Points], strengths: Points, overlap: float) -> Points:
    """For each polygon, the strongest unsuppressed one that it overlaps, which may be itself."""
    polygons = [polygon.astype(np.float32) for polygon in polygons]
    lows = np.array([polygon.min(axis=0) for polygon in polygons])
    highs = np.array([polygon.max(axis=0) for polygon in polygons])
    owners = np.full(len(polygons), -1)
    for best in np.argsort(-strengths, kind="stable").tolist():
        if owners[best] < 0:
            owners[best] = best
            near = (owners < 0) & ((lows < highs[best]) & (highs > lows[best])).all(axis=1)
            for other in np.flatnonzero(near).tolist():
                if iou(polygons[best], polygons[other]) >= overlap:
                    owners[other] = best
    return owners


def iou(first: Points, second: Points) -> float:
    """Of float32 polygons. Quads are taken to be convex."""
    if len(first) == len(second) == 4:
        shared = cv2.intersectConvexConvex(first, second)[0]
    else:
        shapes = shapely.make_valid([shapely.Polygon(first), shapely.Polygon(second)])
        shared = shapely.intersection(*shapes).area
    union = cv2.contourArea(first) + cv2.contourArea(second) - shared
    return shared / union if union > 0 and math.isfinite(shared) else 0.0
