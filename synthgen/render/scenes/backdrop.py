"""A photo that is ready to be viewed many times."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from synthgen.geometry import Box, Image
from synthgen.paint.coat import size_of
from synthgen.paint.painter import Finish
from synthgen.photos import Photo, load_photo
from synthgen.rng import Rng
from synthgen.surfaces.analysis import FORBIDDEN, Plane, Surfaces, load_surfaces


class Backdrop:
    """A decoded photo and what is known of it."""

    def __init__(self, photo: Photo, analysis: Path, anywhere: bool) -> None:
        self.photo, self.surfaces = photo, load_surfaces(analysis)
        if anywhere:
            self.surfaces = _with_every_class(self.surfaces)
        self._levels: list[Image] = [load_photo(photo)]
        self.finish = measure_finish(self._levels[0])
        self.shrink = size_of(self._levels[0])[0] / photo.size[0]

    def surface_in(self, box: Box) -> float:
        """The share of this part of the photo that could bear text."""
        regions = self.surfaces.regions
        left, top, right, bottom = (
            int(edge * regions.shape[1] / self.photo.size[0]) for edge in box
        )
        part = regions[top:bottom, left:right]
        return np.count_nonzero(part) / max(part.size, 1)

    def piece(self, size: tuple[float, float], reduction: float, rng: Rng) -> Image | None:
        """About `size` pixels of the reduced photo, unless they would show its own text."""
        source = self.pixels(self.shrink / reduction)
        whole = np.array(size_of(source))
        extent = (np.array(size) / whole).clip(2 / whole, 1)
        start = (1 - extent) * (rng.random(), rng.random())
        texts = self.surfaces.texts
        if ((texts.max(axis=1) > start) & (texts.min(axis=1) < start + extent)).all(axis=1).any():
            return None
        (left, top), (right, bottom) = (np.array((start, start + extent)) * whole).astype(int)
        return source[top:bottom, left:right]

    def pixels(self, scale: float) -> Image:
        """The smallest copy that still has about the pixels for `scale` times the photo's size."""
        level = max(0, math.floor(math.log2(self.shrink / scale) + 0.3))
        while len(self._levels) <= level:
            half = [max(side // 2, 1) for side in size_of(self._levels[-1])]
            # At one half this averages four pixels; INTER_AREA is nine times slower on odd sides.
            self._levels.append(cv2.resize(self._levels[-1], half))
        return self._levels[level]


def _with_every_class(surfaces: Surfaces) -> Surfaces:
    """Gives sky, plants, water and people a plane each, facing the camera at their depth."""
    regions, planes = surfaces.regions.copy(), list(surfaces.planes)
    classes = cv2.resize(surfaces.classes, size_of(regions), interpolation=cv2.INTER_NEAREST_EXACT)
    for kind in FORBIDDEN[: 255 - len(planes)]:
        if (depths := surfaces.depth[surfaces.classes == kind]).size:
            planes.append(Plane((0, 0, -1), float(np.median(depths)), kind))
            regions[(classes == kind) & (regions == 0)] = len(planes)
    return replace(surfaces, regions=regions, planes=tuple(planes))


def measure_finish(photo: Image) -> Finish:
    """How soft the sharpest edges are, beyond one pixel's own width, and how grainy the rest is."""
    if min(size_of(photo)) < 16:
        return Finish()
    rows = cv2.cvtColor(photo[::6], cv2.COLOR_RGB2GRAY).astype(np.float32)
    # One more pixel of blur flattens a sharp edge much more than a soft one.
    steep = np.abs(np.diff(rows)).max(axis=1)
    flattened = np.abs(np.diff(cv2.GaussianBlur(rows, (7, 1), 1))).max(axis=1)
    ratio = float(np.median((steep + 1) / (flattened + 1)))
    variance = 1 / max(ratio**2 - 1, 0.1)
    # For pure noise the median second difference is 1.65 deviations; edges hardly move a median.
    noise = float(np.median(np.abs(np.diff(rows[::4], 2)))) / 1.65
    return Finish(math.sqrt(max(variance - 0.25, 0)), min(noise, 5))
