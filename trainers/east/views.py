"""Square training pictures: a random view of a scene, or a mosaic of crops."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import (
    FROM_CENTRES,
    TO_CENTRES,
    Image,
    Points,
    corners,
    scale_and_shift,
    shift,
    viewpoint,
)
from synthgen.rng import Rng
from synthgen.sample import Kind, Sample

from ..feed import Feed, usable

Level = Literal["word", "line", "char"]
CROP_HEIGHT, CROP_BORDER = 40, 8
_SMALLEST = 6  # pixels, across the longer way for a character and the shorter for a word


class View(NamedTuple):
    image: Image
    quads: Points
    ignored: Points


def boxes_of(sample: Sample, kind: Kind, level: Level) -> tuple[Points, Points]:
    """The quads to find, and those to ignore."""
    words = [word for word in sample.words if not word.ignore]
    ignored = [word.quad for word in sample.words if word.ignore]
    if level == "char":
        quads = [char.quad for word in words for char in word.chars]
        ignored += [word.quad for word in words if not word.chars]
    elif level == "line" and sample.lines:
        spoiled = {word.line for word in sample.words if word.ignore}
        quads = [line.quad for number, line in enumerate(sample.lines) if number not in spoiled]
        ignored += [line.quad for number, line in enumerate(sample.lines) if number in spoiled]
    else:
        quads = [word.quad for word in words]
    if kind == "words" and not sample.words:  # A foreign crop is its own word box.
        (ignored if level == "char" else quads).append(corners((0, 0, sample.width, sample.height)))
    return np.array(quads, float).reshape(-1, 4, 2), np.array(ignored, float).reshape(-1, 4, 2)


def views(
    feed: Feed, level: Level, side: int, zoom: tuple[float, float], rng: Rng, dropped: Counter[str]
) -> Iterator[View]:
    def wholes(source: int) -> Iterator[View]:
        kind = feed.sources[source].kind

        def whole(sample: Sample) -> View:
            try:
                return View(sample.image, *boxes_of(sample, kind, level))
            except ValueError:
                raise Rejected("unreadable") from None

        return usable(feed.sources[source].samples(Rng(rng.random()), dropped), whole, dropped)

    streams = [wholes(number) for number in range(len(feed.sources))]
    while True:
        (number,) = rng.choices(range(len(streams)), feed.weights)
        if feed.sources[number].kind == "words":
            image, quads, ignored = _mosaic(streams[number], side, rng)
        else:
            image, quads, ignored = _part_of(next(streams[number]), side, zoom, rng)
        sides = np.linalg.norm(np.roll(quads, -1, axis=1) - quads, axis=2)
        small = (sides.max(axis=1) if level == "char" else sides.min(axis=1)) < _SMALLEST
        yield View(image, quads[~small], np.concatenate((ignored, quads[small])))


def _part_of(scene: View, side: int, zoom: tuple[float, float], rng: Rng) -> View:
    height, width = scene.image.shape[:2]
    x, y = width * rng.within((0.15, 0.85)), height * rng.within((0.15, 0.85))
    if len(scene.quads) and rng.chance(0.75):
        x, y = scene.quads[rng.below(len(scene.quads))].mean(axis=0)
    scale, stretch = rng.log_within(zoom), rng.log_within((0.85, 1.15))
    yaw, pitch, roll = (math.radians(rng.around_zero(most)) for most in (45, 35, 10))
    matrix = (
        scale_and_shift(
            scale * stretch, scale / stretch, *(side * rng.within((0.25, 0.75)) for _ in "xy")
        )
        @ viewpoint(yaw, pitch, roll, math.inf)
        @ shift(-x, -y)
    )
    on_centres = (TO_CENTRES @ matrix @ FROM_CENTRES)[:2]
    border = [rng.below(256)] * 3
    image = cv2.warpAffine(scene.image, on_centres, (side, side), borderValue=border)
    quads, ignored = (q @ matrix[:2, :2].T + matrix[:2, 2] for q in (scene.quads, scene.ignored))
    seen = (quads.max(axis=1) > 0).all(axis=1) & (quads.min(axis=1) < side).all(axis=1)
    return View(image, quads[seen], ignored)


def framed(crop: Image, height: int, most_width: int) -> tuple[Image, Points]:
    """A crop at `height` with a border of its own edge, and its scale in x and y."""
    size = min(max(round(crop.shape[1] * height / crop.shape[0]), 1), most_width), height
    method = cv2.INTER_AREA if crop.shape[0] > height else cv2.INTER_LINEAR
    resized, rim = cv2.resize(crop, size, interpolation=method), CROP_BORDER
    tile = cv2.copyMakeBorder(resized, rim, rim, rim, rim, cv2.BORDER_REPLICATE)
    return tile, np.array(size) / crop.shape[1::-1]


def _mosaic(crops: Iterator[View], side: int, rng: Rng) -> View:
    image = np.full((side, side, 3), rng.below(256), np.uint8)
    quads, ignored, top = [], [], 0
    rows = side // (CROP_HEIGHT + 2 * CROP_BORDER - 8)
    for row in range(rows):
        bottom, left = side * (row + 1) // rows, 0
        while side - left > CROP_HEIGHT + 2 * CROP_BORDER:
            crop, room = next(crops), side - left - 2 * CROP_BORDER
            height = round((bottom - top - 2 * CROP_BORDER) * rng.within((0.85, 1)))
            if left and height * crop.image.shape[1] > 1.2 * room * crop.image.shape[0]:
                break
            tile, scale = framed(crop.image, height, room)
            image[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
            origin = left + CROP_BORDER, top + CROP_BORDER
            quads.append(crop.quads * scale + origin)
            ignored.append(crop.ignored * scale + origin)
            left += tile.shape[1]
        top = bottom
    return View(image, np.concatenate(quads), np.concatenate(ignored))
