"""Finds room on a view's planes first, so that text can be chosen to fit it."""

import math

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import (
    TO_CENTRES,
    Box,
    Matrix,
    Points,
    corners,
    project,
    scale_and_shift,
)
from synthgen.paint.coat import size_of
from synthgen.recipe.kinds import SceneSettings
from synthgen.render.scenes.spot import Seed, Spot
from synthgen.render.scenes.view import View
from synthgen.rng import Rng

NO_ROOM = "no room for a piece of text"
_SEEDS, _SEEDS_PER_TEXT = 30, 5
_FLATTEST = 0.3  # Height over width of a square em, or the reverse.
_LYING = math.cos(math.radians(40))
_SHRINK = 0.8
_SHUFFLE = 80  # of 255: how far chance may overrule openness
# The mean range of grey levels within 3 x 3 cells that a board can cover, and bare text lie on.
_ROUGHEST_FOR_BOARDS, _ROUGHEST_FOR_BARE = 75, 24
_ON_FLOORS = 0.12  # of bare text, where a wall has room too


class Placer:
    def __init__(self, view: View, rng: Rng, settings: SceneSettings, smallest: float) -> None:
        """Text gets `smallest` pixels or more to the em."""
        self._view, self._rng, self._settings, self._smallest = view, rng, settings, smallest
        free = view.regions.copy()
        # With a closed border, whatever leaves the picture is on no plane.
        free[[0, -1]] = free[:, [0, -1]] = 0
        width, height = size_of(view.image)
        self._to_grid = scale_and_shift(free.shape[1] / width, free.shape[0] / height, 0, 0)
        self._to_cells = TO_CENTRES @ self._to_grid
        grey = cv2.resize(cv2.cvtColor(view.image, cv2.COLOR_RGB2GRAY), size_of(free))
        edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        roughness = cv2.blur(edges, (7, 7))
        self._free = free
        self._suits = {
            True: cv2.inRange(cv2.blur(edges, (15, 15)), (0,), (_ROUGHEST_FOR_BOARDS,)),
            False: cv2.inRange(roughness, (0,), (_ROUGHEST_FOR_BARE * settings.busy,)),
        }
        seeds = self._scatter()
        self._standing = [seed for seed in seeds if not seed.lying]
        self._lying = [seed for seed in seeds if seed.lying]

    def find(self, board: bool, least: tuple[float, float]) -> Spot:
        """A spot for a board or for bare text, where `least` ems fit at the smallest size."""
        usable = cv2.bitwise_and(self._free, self._suits[board])
        open_cells = usable.ravel()
        pools = [self._standing] if board else [self._standing, self._lying]
        if not board and self._rng.chance(_ON_FLOORS):
            pools.reverse()
        for seeds in pools:
            for at in reversed(range(len(seeds))):
                if open_cells.item(seeds[at].cell):
                    spot = Spot(seeds.pop(at), usable, self._to_cells)
                    scale = self.least_scale(spot, 1)
                    if spot.room_for(least[0] * scale, least[1] * scale):
                        return spot
        raise Rejected(NO_ROOM)

    def least_scale(self, spot: Spot, detail: float) -> float:
        return self._smallest * detail / spot.seed.em

    def take(self, spot: Spot, box: Box, detail: float) -> Matrix | None:
        """Takes room for `box` if it fits, smaller if it must. Returns the map to pixels."""
        least = self.least_scale(spot, detail)
        scale = max(1, least)
        while True:
            width, height = scale * (box[2] - box[0]), scale * (box[3] - box[1])
            if room := spot.room_for(width, height):
                x = (room[0] + room[2] - width) / 2 - scale * box[0]
                y = min(max(-height / 2, room[1]), room[3] - height) - scale * box[1]
                matrix: Matrix = spot.seed.matrix.dot(scale_and_shift(scale, scale, x, y))
                if self._claim(project(self._to_grid.dot(matrix), corners(box)), spot.seed.region):
                    return matrix
            if scale <= least:
                return None
            scale = max(scale * _SHRINK, least)

    def _claim(self, quad: Points, region: int) -> bool:
        """Checks every cell under `quad`, where the survey checked a few, and marks them used."""
        cells = quad.astype(np.int32)
        left, top, width, height = cv2.boundingRect(cells)
        window = self._free[max(top, 0) : top + height, max(left, 0) : left + width]
        if window.shape != (height, width):
            return False
        under = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), cells - (left, top), (1,))
        if cv2.minMaxLoc(window, under)[:2] != (region, region):
            return False
        cv2.fillConvexPoly(self._free, cells, (0,))
        cv2.polylines(self._free, [cells], True, (0,), 2)
        return True

    def _scatter(self) -> list[Seed]:
        view, settings = self._view, self._settings
        random = np.random.default_rng(self._rng.getrandbits(64))
        inner = cv2.erode(self._free, np.ones((5, 9), np.uint8))
        inside = (inner == self._free) & (inner > 0)
        cells = np.flatnonzero(inside)
        if len(cells) < 16:
            raise Rejected("no surface in view is fit for text")
        cells = random.choice(cells, _SEEDS + _SEEDS_PER_TEXT * settings.texts[1])
        # The last are used first. Those in the open should be, while a long line still fits.
        openness = cv2.blur(self._suits[False] * inside, (71, 11)).ravel()[cells]
        cells = cells[np.argsort(openness + random.uniform(0, _SHUFFLE, len(cells)))]
        regions = self._free.ravel()[cells]
        planes = view.surfaces.planes
        normals = np.array([plane.normal for plane in planes])[regions - 1]
        distances = np.array([plane.distance for plane in planes])[regions - 1]

        rows, columns = np.divmod(cells, self._free.shape[1])
        pixels = np.stack((columns + 0.5, rows + 0.5, np.ones(len(cells))), axis=1)
        rays = pixels @ np.linalg.inv(self._to_grid @ view.camera).T
        origins = rays * (-distances / np.minimum((rays * normals).sum(axis=1), -1e-3))[:, None]
        lying = np.abs(normals @ view.surfaces.up) > _LYING
        axes = self._axes(normals, lying, random)
        matrices = view.camera @ np.stack((*axes, origins), axis=2) / origins[:, 2, None, None]

        jacobians = matrices[:, :2, :2] - matrices[:, :2, 2:] * matrices[:, 2:, :2]
        (a, b), (c, d) = jacobians.transpose(1, 2, 0)
        longest = np.maximum(np.hypot(a, c), np.hypot(b, d))
        thinnest = np.maximum((a * d - b * c) / longest, 1e-9)
        # Sizes are drawn in the world, so that text looks smaller further away.
        side = np.median(origins[:, 2]) * min(settings.size) / math.hypot(*view.camera[0, :2])
        low, high = np.log(settings.text_size)
        wanted = side * view.nearness * np.exp(random.uniform(low, high, len(cells)))
        ems = np.maximum(wanted, self._smallest / thinnest)
        matrices[:, :, :2] *= ems[:, None, None]
        kept = thinnest > _FLATTEST * longest
        cell, region, em, lies = (
            part[kept].tolist() for part in (cells, regions, ems * thinnest, lying)
        )
        return list(map(Seed, cell, region, matrices[kept], em, lies))

    def _axes(
        self, normals: Points, lying: Points, random: np.random.Generator
    ) -> tuple[Points, Points]:
        """The directions in which text runs and descends on planes with these normals."""
        # Level on a wall; on a floor, square to the viewer.
        right = np.where(
            lying[:, None],
            np.array((1, 0, 0)) - normals * normals[:, :1],
            np.cross(self._view.surfaces.up, normals),
        )
        right /= np.linalg.norm(right, axis=1, keepdims=True)
        down = np.cross(right, normals)
        turn, draw = random.uniform(-1, 1, len(normals)), random.random(len(normals))
        on_walls = self._settings.rotation * turn * (draw < self._settings.rotated)
        angles = np.radians(np.where(lying, 40 * turn * np.abs(turn), on_walls))[:, None]
        cos, sin = np.cos(angles), np.sin(angles)
        return cos * right + sin * down, cos * down - sin * right
