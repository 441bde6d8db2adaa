"""Finds the scenes that show one photo, whatever its copies are called."""

from collections import Counter
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.geometry import fill, project
from synthgen.sample import Sample, decode

Photo = str | int
"""A background's name, or the index of a scene that has none."""

_GRID = 32
# Where our own scenes are sampled, in their photo's pixels. Its size is not stored, so the steps
# grow: a small photo is met by enough of them, and a large one is covered.
_PLACES = np.geomspace(130, 6000, 64) - 125
_THUMBNAIL, _MOST_VIEWS, _LEAST_SHARED = 128, 12, 100
_BLOCK, _WHOLE_REACH = 1024, 4


class Likenesses:
    """Keeps the coarse edges of each photo, with NaN where no scene has shown it."""

    def __init__(self) -> None:
        self._edges: dict[Photo, NDArray[Any]] = {}
        self._brightness: dict[int, float] = {}
        self._views: Counter[str] = Counter()

    def add(self, scene: Sample, index: int) -> Photo:
        """Raises ValueError if the scene does not decode."""
        if scene.background is None:
            grey = decode(scene.encoded, cv2.IMREAD_GRAYSCALE)
            small = cv2.resize(grey, (_GRID, _GRID), interpolation=cv2.INTER_AREA)
            self._edges[index], self._brightness[index] = _edges(small), float(grey.mean())
            return index
        photo = scene.background.file
        if self._views[photo] < _MOST_VIEWS:
            seen = _edges(_in_the_photo(scene, scene.background.to_image))
            self._views[photo] += 1
            # What was drawn on one scene, and its noise, fade from the mean of several.
            known = self._edges.get(photo, seen)
            mean = known + (seen - known) / min(self._views[photo], 3)
            self._edges[photo] = np.where(np.isnan(mean), np.fmax(known, seen), mean)
        return photo

    def originals(self, least: float) -> dict[Photo, Photo]:
        """For each photo, one that stands for all whose edges correlate by `least` with it."""
        parents = {photo: photo for photo in self._edges}

        def root(photo: Photo) -> Photo:
            while parents[photo] != photo:
                parents[photo] = parents[parents[photo]]
                photo = parents[photo]
            return photo

        named: list[Photo] = [*sorted(self._views)]
        # Whole pictures may be a million. In order of brightness, copies lie near each other.
        whole: list[Photo] = [*sorted(self._brightness, key=self._brightness.__getitem__)]
        for photos, reach in ((named, len(named)), (whole, _WHOLE_REACH)):
            blocks = [photos[at : at + _BLOCK] for at in range(0, len(photos), _BLOCK)]
            for number, block in enumerate(blocks):
                for other in blocks[number : number + reach]:
                    for a, b in np.argwhere(
                        _likeness(self._rows(block), self._rows(other)) >= least
                    ):
                        parents[root(block[a])] = root(other[b])
        return {photo: root(photo) for photo in parents}

    def _rows(self, photos: list[Photo]) -> NDArray[Any]:
        return np.array([self._edges[photo] for photo in photos], np.float32)


def _edges(grey: NDArray[Any]) -> NDArray[Any]:
    """Roots, so that one strong edge, such as a horizon, does not make two photos alike."""
    steps = np.hstack([np.diff(grey.astype(np.float32), axis=axis).ravel() for axis in (0, 1)])
    return np.asarray(np.sign(steps) * np.sqrt(abs(steps)), np.float16)


def _in_the_photo(scene: Sample, to_image: NDArray[Any]) -> NDArray[Any]:
    grey = decode(scene.encoded, cv2.IMREAD_GRAYSCALE)
    size = (_THUMBNAIL, _THUMBNAIL)
    scale = np.array(size) / grey.shape[::-1]
    sharp = cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    small = cv2.GaussianBlur(sharp, (0, 0), 1.2)
    if scene.words:
        text = fill(size, *(word.quad * scale for word in scene.words))
        small[cv2.dilate(text, np.ones((5, 5), np.uint8)) > 0] = np.nan
    places = project(to_image, np.dstack(np.meshgrid(_PLACES, _PLACES))) * scale
    x, y = np.nan_to_num(places).clip(-1, _THUMBNAIL).transpose(2, 0, 1)
    padded = np.pad(small, 1, constant_values=np.nan)
    return np.asarray(padded[(y + 1).astype(int), (x + 1).astype(int)])


def _likeness(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """Of each pair of rows: their cosine, over the places that both have."""
    shared = np.isfinite(first).any(axis=0) & np.isfinite(second).any(axis=0)
    first, second = first[:, shared], second[:, shared]
    has_a, has_b = (np.isfinite(rows).astype(np.float32) for rows in (first, second))
    a, b = np.nan_to_num(first), np.nan_to_num(second)
    norms = np.sqrt((a * a) @ has_b.T * (has_a @ (b * b).T))
    return np.where(has_a @ has_b.T >= _LEAST_SHARED, a @ b.T / (norms + 1e-3), 0)
