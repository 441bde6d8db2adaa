"""The photo's straight lines, which fix a direction more finely than a network does."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.surfaces.analysis import Floats
from synthgen.surfaces.camera import map_size, size_of, unit

DETECTION_SIDE = 640
SHORTEST = 0.025  # of the photo's longer side
LEVEL = np.array([0, -1, 0], np.float32)
SNAP = np.radians(12)  # a plane this near to upright or flat is taken to be so
TURN = np.radians(20)  # how far its lines may turn an upright plane


@dataclass(frozen=True, eq=False)
class Lines:
    middles: Floats
    """As shares of the photo's width and height."""
    lengths: Floats
    """As shares of the photo's longer side."""
    normals: Floats
    """Of the plane through the camera and the line. The line's true direction lies in it."""

    def on(self, region: NDArray[np.bool_]) -> "Lines":
        """The lines in a region or along its border."""
        near = cv2.dilate(region.astype(np.uint8), np.ones((9, 9), np.uint8))
        columns, rows = (self.middles.clip(0, 0.999) * size_of(region)).astype(int).T
        kept = near[rows, columns] > 0
        return Lines(self.middles[kept], self.lengths[kept], self.normals[kept])


def find_lines(image: NDArray[np.uint8], focal: float) -> Lines:
    size = map_size(size_of(image), min(DETECTION_SIDE, max(size_of(image))))
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    found = cv2.createLineSegmentDetector().detect(grey)[0]
    ends = np.asarray(() if found is None else found, np.float32).reshape(-1, 2, 2) + 0.5
    lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) / max(size)
    # Many photos have a frame or black bars, which say nothing of the scene.
    middles = ends.mean(axis=1) / size
    kept = (lengths > SHORTEST) & (np.abs(middles - 0.5).max(axis=1) < 0.485)
    rays = np.dstack([(ends - np.divide(size, 2)) / (focal * max(size)), np.ones((len(ends), 2))])
    return Lines(middles[kept], lengths[kept], unit(np.cross(rays[:, 0], rays[:, 1]))[kept])


def find_up(normals: Floats, ground: NDArray[np.bool_], lines: Lines) -> Floats:
    """The direction along flat surfaces' normals, across upright ones' and along upright lines.

    `normals` are those of the cells on planes, and `ground` says which are floors or roads.
    """
    up = unit(normals[ground].sum(axis=0) + 0.02 * (len(normals) + 1) * LEVEL)
    share = 1 / max(len(normals), 1)
    for tolerance in (0.4, 0.2, 0.1, 0.05, 0.03, 0.02, 0.02):
        rise = np.abs(normals @ up)
        loose = max(tolerance, 0.15)
        flat = share * _agreement(np.sqrt((1 - rise**2).clip(0)), loose)
        upright = share * _agreement(rise, loose)
        plumb = 20 * lines.lengths * _agreement(lines.normals @ up, tolerance) * (tolerance < 0.2)
        misfit = (
            (normals.T * (upright - flat)) @ normals
            + (lines.normals.T * plumb) @ lines.normals
            - 0.02 * np.outer(LEVEL, LEVEL)
        )
        best = np.linalg.eigh(misfit)[1][:, 0]
        up = unit(best if best @ up >= 0 else -best)
    return up


def refine_normal(normal: Floats, up: Floats, lines: Lines) -> Floats:
    """Lays a nearly flat plane flat. Stands a nearly upright one up, and turns it to its lines."""
    rise = float(normal @ up)
    if abs(rise) > np.cos(SNAP):
        return up if rise > 0 else -up
    if abs(rise) > np.sin(SNAP):
        return normal
    facing = unit(normal - rise * up)
    turns = np.linspace(-TURN, TURN, 81)[:, None]
    candidates = np.cos(turns) * facing + np.sin(turns) * np.cross(up, facing)
    slanting = np.abs(lines.normals @ up) > 0.1
    misses = np.cross(up, candidates) @ lines.normals[slanting].T
    support = _agreement(misses, 0.015) @ lines.lengths[slanting]
    # Long lines that agree outweigh the network. A few short ones do not.
    belief = np.exp(-0.5 * (turns[:, 0] / np.radians(12)) ** 2)
    return unit(candidates[np.argmax((support + 0.2) * belief)])


def _agreement(miss: Floats, tolerance: float) -> Floats:
    return np.exp(-0.5 * (miss / tolerance) ** 2)
