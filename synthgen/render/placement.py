"""Finds room for a flat rectangle on one of a view's planes."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Box, Matrix, Points, corners, project
from synthgen.paint.coat import size_of
from synthgen.recipe.kinds import SceneSettings
from synthgen.render.view import View
from synthgen.rng import Rng

# Spots tried at once, from the size asked for down to a third of it.
_SHRINK = np.geomspace(1, 0.33, 64)
_PROBES = np.array([(x, y) for x in np.linspace(0, 1, 7) for y in np.linspace(0, 1, 3)])
_NO_ROOM = "no room for a piece of text"
_FLATTEST = 0.3  # Height over width of a square em, or the reverse.
_LYING = math.cos(math.radians(40))


class Needs(NamedTuple):
    """What suits one kind of sign. Roughness is the range of grey levels within 3 x 3 cells."""

    mean_roughness: float
    most_roughness: float
    floor: float
    """The chance of accepting a spot on a floor, where one on a wall always is."""


BARE = Needs(22, 70, 0.25)
BOARD = Needs(60, 255, 0.004)


class Placer:
    def __init__(self, view: View, rng: Rng, settings: SceneSettings) -> None:
        self._view, self._rng, self._settings = view, rng, settings
        self._random = np.random.default_rng(rng.getrandbits(64))
        self._free = view.regions.copy()
        # With a closed border, whatever leaves the picture is on no plane.
        self._free[[0, -1]] = self._free[:, [0, -1]] = 0
        self._cells = np.flatnonzero(self._free)
        if len(self._cells) < 16:
            raise Rejected("no surface in view is fit for text")
        grid = size_of(self._free)
        self._to_grid = np.array(grid) / size_of(view.image)
        grey = cv2.resize(cv2.cvtColor(view.image, cv2.COLOR_RGB2GRAY), grid)
        self._roughness = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))

        planes = view.surfaces.planes
        self._normals = np.array([plane.normal for plane in planes])
        self._distances = np.array([plane.distance for plane in planes])
        up = np.array(view.surfaces.up)
        self._lying = np.abs(self._normals @ up) > _LYING
        # Level on a wall; on a floor, square to the viewer.
        rights = np.where(
            self._lying[:, None],
            np.array((1, 0, 0)) - self._normals * self._normals[:, :1],
            np.cross(up, self._normals),
        )
        self._rights = rights / np.linalg.norm(rights, axis=1, keepdims=True)
        self._downs = np.cross(self._rights, self._normals)
        self._to_ray = np.linalg.inv(view.camera)
        depth = np.median(self._spots(self._cells[:: len(self._cells) // 16])[1][:, 2])
        self._side = depth * min(settings.size) / math.hypot(*view.camera[0, :2])

    def place(self, box: Box, smallest: float, needs: Needs) -> tuple[Matrix, bool]:
        """Takes room for `box`, in ems, with `smallest` pixels or more to the em.

        Returns the homography from ems to pixels, and whether that plane is a floor.
        """
        cells = self._likely_cells(needs)
        planes, origins = self._spots(cells)
        matrices = self._view.camera @ np.stack((*self._axes(planes), origins), axis=2)
        matrices /= origins[:, 2, None, None]

        jacobians = matrices[:, :2, :2] - matrices[:, :2, 2:] * matrices[:, 2:, :2]
        (a, b), (c, d) = jacobians.transpose(1, 2, 0)
        longest = np.maximum(np.hypot(a, c), np.hypot(b, d))
        thinnest = np.maximum((a * d - b * c) / longest, 1e-9)
        # One size in the world, so that it looks smaller further away.
        wanted = self._side * self._rng.log_within(self._settings.text_size) * _SHRINK
        ems = np.maximum(wanted, 1.1 * smallest / thinnest)
        matrices[:, :, :2] *= ems[:, None, None]

        flat = np.ones((3, len(_PROBES)))
        flat[:2] = (box[:2] + _PROBES * (box[2] - box[0], box[3] - box[1])).T
        probes = matrices @ flat
        nearness = probes[:, 2]
        x, y = (probes[:, :2] / np.maximum(nearness, 0.1)[:, None]).transpose(1, 0, 2)
        rows = (y * self._to_grid[1]).clip(0, self._free.shape[0] - 1).astype(int)
        columns = (x * self._to_grid[0]).clip(0, self._free.shape[1] - 1).astype(int)
        good = (
            (self._free[rows, columns] == planes[:, None] + 1).all(axis=1)
            & (self._roughness[rows, columns].mean(axis=1) < needs.mean_roughness)
            & (origins[:, 2] > 0)
            & (np.abs(nearness - 1).max(axis=1) < 0.35)
            & (thinnest > _FLATTEST * longest)
        )
        for spot in np.flatnonzero(good)[:4]:
            if self._take(project(matrices[spot], corners(box)), planes[spot] + 1, needs):
                return matrices[spot], bool(self._lying[planes[spot]])
        raise Rejected(_NO_ROOM)

    def _likely_cells(self, needs: Needs) -> Points:
        """Centres worth a full try: still free, calm, and clear of their region's edge."""
        cells = self._cells[self._random.integers(len(self._cells), size=12 * len(_SHRINK))]
        free = self._free.ravel()
        regions = free[cells]
        likely = (
            (regions > 0)
            & (free.take(cells - 6, mode="clip") == regions)
            & (free.take(cells + 6, mode="clip") == regions)
            & (self._roughness.ravel()[cells] < needs.mean_roughness)
            & (
                ~self._lying[regions.astype(int) - 1]
                | (self._random.random(len(cells)) < needs.floor)
            )
        )
        if not likely.any():
            raise Rejected(_NO_ROOM)
        return np.resize(cells[likely], len(_SHRINK))

    def _spots(self, cells: Points) -> tuple[Points, Points]:
        """The plane under each grid cell, and the point of it there in camera coordinates."""
        rows, columns = np.divmod(cells, self._free.shape[1])
        planes = self._view.regions[rows, columns].astype(int) - 1
        pixels = np.ones((len(cells), 3))
        pixels[:, 0], pixels[:, 1] = (columns + 0.5, rows + 0.5) / self._to_grid[:, None]
        rays = pixels @ self._to_ray.T
        facing = np.minimum((rays * self._normals[planes]).sum(axis=1), -1e-3)
        return planes, rays * (-self._distances[planes] / facing)[:, None]

    def _axes(self, planes: Points) -> tuple[Points, Points]:
        """The directions in which text runs and descends on each of `planes`."""
        rng, settings = self._rng, self._settings
        tilt = settings.rotation * rng.within((-1, 1)) if rng.chance(settings.rotated) else 0
        angles = np.radians(np.where(self._lying[planes], rng.around_zero(40), tilt))[:, None]
        cos, sin = np.cos(angles), np.sin(angles)
        right, down = self._rights[planes], self._downs[planes]
        return cos * right + sin * down, cos * down - sin * right

    def _take(self, quad: Points, region: int, needs: Needs) -> bool:
        """Checks every cell under `quad`, where the probes checked a few, and marks them used."""
        cells = (quad * self._to_grid).astype(np.int32)
        left, top, width, height = cv2.boundingRect(cells)
        window = np.s_[top : top + height, left : left + width]
        under = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), cells - (left, top), (1,))
        if cv2.minMaxLoc(self._free[window], under)[:2] != (region, region):
            return False
        if cv2.minMaxLoc(self._roughness[window], under)[1] > needs.most_roughness:
            return False
        cv2.fillConvexPoly(self._free, cells, (0,))
        cv2.polylines(self._free, [cells], True, (0,), 2)
        return True
