"""Square training pictures: a random view of a scene, or a mosaic of crops."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import cv2
import numpy as np
import shapely

from synthgen.errors import Rejected
from synthgen.geometry import (
    FROM_CENTRES,
    TO_CENTRES,
    Image,
    Matrix,
    Points,
    corners,
    project,
    scale_and_shift,
    shift,
    viewpoint,
)
from synthgen.rng import Rng
from synthgen.sample import Kind, Sample, Word

from ...engine.mixture import Live, Mixture, Stored, usable
from ...metrics.boxes import outline
from .grids import paint_cells
from .outlines import area, side_lengths, thickness

Level = Literal["word", "line", "char"]
CROP_HEIGHT, CROP_BORDER = 40, 8
_SMALLEST = 6  # pixels, across the longer way for a character and the shorter for a word


class TrainingView(NamedTuple):
    image: Image
    words: list[Word]
    """Or lines, or characters: whatever is to be found."""
    ignored: list[Word]

    @property
    def quads(self) -> Points:
        return np.array([word.quad for word in self.words]).reshape(-1, 4, 2)

    def counted(self, stride: int) -> Points:
        """For each cell, 0 in an ignored region and 1 elsewhere."""
        grid = np.ones((len(self.image) // stride,) * 2, np.float32)
        for word in self.ignored:
            paint_cells(grid, outline(word), 0, stride)
        return grid


Labelled = tuple[Image, list[Word]]


def truths(sample: Sample, kind: Kind, level: Level) -> list[Word]:
    """What is to be found, and what is to be ignored."""
    if kind == "words" and not sample.words:  # A foreign crop is its own word box.
        return [Word(sample.label, corners((0, 0, sample.width, sample.height)), level == "char")]
    ignored = [word for word in sample.words if word.ignore]
    if level == "char":
        words = [word for word in sample.words if not word.ignore]
        ignored += [replace(word, ignore=True) for word in words if not word.chars]
        return [Word(char.text, char.quad) for word in words for char in word.chars] + ignored
    if level == "line" and sample.lines:
        spoiled = {word.line for word in ignored}
        return [
            Word(ln.text, ln.quad, at in spoiled) for at, ln in enumerate(sample.lines)
        ] + ignored
    return sample.words


def views(
    mixture: Mixture,
    level: Level,
    side: int,
    zoom: tuple[float, float],
    tilt: float,
    rng: Rng,
    dropped: Counter[str],
) -> Iterator[TrainingView]:
    def wholes(source: Stored | Live) -> Iterator[Labelled]:
        def whole(sample: Sample) -> Labelled:
            try:
                return sample.image, truths(sample, source.kind, level)
            except ValueError:
                raise Rejected("unreadable") from None

        return usable(source.samples(Rng(rng.random()), dropped), whole, dropped)

    streams = list(map(wholes, mixture.sources))
    while True:
        (number,) = rng.choices(range(len(streams)), mixture.weights)
        if mixture.sources[number].kind == "words":
            image, words = _mosaic(streams[number], side, rng)
        else:
            image, words = _part_of(*next(streams[number]), side, zoom, tilt, rng)
        view = TrainingView(image, [], [])
        for word in words:
            (view.words if _teaches(word, level) else view.ignored).append(word)
        yield view


def _teaches(word: Word, level: Level) -> bool:
    """Not if it is tiny, nor if its box is flat or crosses itself, as a foreign one may."""
    polygon = outline(word)
    size = side_lengths(polygon).max() if level == "char" else thickness(polygon)
    sound = area(polygon) > size and shapely.LinearRing(polygon).is_simple
    return bool(sound and size >= _SMALLEST and not word.ignore)


def _moved(word: Word, matrix: Matrix) -> Word:
    polygon = None if word.polygon is None else project(matrix, word.polygon)
    return Word(word.text, project(matrix, word.quad), word.ignore, polygon=polygon)


def _part_of(
    scene: Image, words: list[Word], side: int, zoom: tuple[float, float], tilt: float, rng: Rng
) -> Labelled:
    height, width = scene.shape[:2]
    x, y = width * rng.within((0.15, 0.85)), height * rng.within((0.15, 0.85))
    if (wanted := [word for word in words if not word.ignore]) and rng.chance(0.75):
        x, y = rng.pick(wanted).quad.mean(axis=0)
    scale, stretch = rng.log_within(zoom), rng.log_within((0.85, 1.15))
    yaw, pitch, roll = (math.radians(rng.around_zero(most)) for most in (45, 35, tilt))
    matrix = (
        scale_and_shift(
            scale * stretch, scale / stretch, *(side * rng.within((0.25, 0.75)) for _ in "xy")
        )
        @ viewpoint(yaw, pitch, roll, math.inf)
        @ shift(-x, -y)
    )
    on_centres = (TO_CENTRES @ matrix @ FROM_CENTRES)[:2]
    border = [rng.below(256)] * 3
    image = cv2.warpAffine(scene, on_centres, (side, side), borderValue=border)
    moved = (_moved(word, matrix) for word in words)
    return image, [
        w for w in moved if w.quad.max(axis=0).min() > 0 and w.quad.min(axis=0).max() < side
    ]


def framed(crop: Image, height: int, most_width: int) -> tuple[Image, Points]:
    """A crop at `height` with a border of its own edge, and its scale in x and y."""
    size = min(max(round(crop.shape[1] * height / crop.shape[0]), 1), most_width), height
    method = cv2.INTER_AREA if crop.shape[0] > height else cv2.INTER_LINEAR
    resized, rim = cv2.resize(crop, size, interpolation=method), CROP_BORDER
    tile = cv2.copyMakeBorder(resized, rim, rim, rim, rim, cv2.BORDER_REPLICATE)
    return tile, np.array(size) / crop.shape[1::-1]


def _mosaic(crops: Iterator[Labelled], side: int, rng: Rng) -> Labelled:
    image = np.full((side, side, 3), rng.below(256), np.uint8)
    placed, top = [], 0
    rows = side // (CROP_HEIGHT + 2 * CROP_BORDER - 8)
    for row in range(rows):
        bottom, left = side * (row + 1) // rows, 0
        while side - left > CROP_HEIGHT + 2 * CROP_BORDER:
            (crop, words), room = next(crops), side - left - 2 * CROP_BORDER
            height = round((bottom - top - 2 * CROP_BORDER) * rng.within((0.85, 1)))
            if left and height * crop.shape[1] > 1.2 * room * crop.shape[0]:
                break
            tile, scale = framed(crop, height, room)
            image[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
            matrix = scale_and_shift(scale[0], scale[1], left + CROP_BORDER, top + CROP_BORDER)
            placed += [_moved(word, matrix) for word in words]
            left += tile.shape[1]
        top = bottom
    return image, placed
