"""Upright word crops, cut from scenes."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from synthgen.datasets.quads import clockwise
from synthgen.geometry import FROM_CENTRES, TO_CENTRES, Image, Points, corners, project
from synthgen.sample import Background, Char, Line, Sample, Word

_ALLOWANCE = 0.1  # of a scene's side: how far a foreign box may stick out of it


def cut_words(scene: Sample, margin: float, left_out: Counter[str]) -> Iterator[Sample]:
    """A crop of each word that can be read. `margin` is a share of its box's shorter side."""
    image, size = scene.image, np.array((scene.width, scene.height))
    for word in scene.words:
        quad = clockwise(word.quad.tolist())
        if word.ignore or not word.text:
            left_out["the word is marked as ignored, or has no text"] += 1
        elif quad is None or (abs(word.quad / size - 0.5) > 0.5 + _ALLOWANCE).any():
            left_out["the word's box is flat, crosses itself or leaves the picture"] += 1
        elif word.polygon is not None and _holds_another(word, scene.words):
            left_out["the word curves round other text"] += 1
        else:
            yield cut_word(scene, image, replace(word, quad=np.array(quad)), margin)


def _holds_another(word: Word, words: list[Word]) -> bool:
    outline = word.quad.astype(np.float32)
    return any(
        cv2.pointPolygonTest(outline, quad.mean(axis=0).tolist(), False) > 0
        for other in words
        if other is not word
        for quad in [char.quad for char in other.chars] or [other.quad]
    )


def cut_word(scene: Sample, image: Image, word: Word, margin: float) -> Sample:
    a, b, c, d = word.quad.tolist()
    width = math.ceil(max(math.dist(a, b), math.dist(d, c)))
    height = math.ceil(max(math.dist(a, d), math.dist(b, c)))
    rim = round(margin * min(width, height))
    size, quad = (width + 2 * rim, height + 2 * rim), corners((rim, rim, rim + width, rim + height))
    matrix = cv2.getPerspectiveTransform(word.quad.astype(np.float32), quad.astype(np.float32))

    def moved(points: Points) -> Points:
        return project(matrix, points).clip(0, size).round(1)

    def warped(pixels: Image) -> Image:
        on_centres = TO_CENTRES @ matrix @ FROM_CENTRES
        return cv2.warpPerspective(pixels, on_centres, size, borderMode=cv2.BORDER_REPLICATE)

    chars = [Char(char.text, moved(char.quad)) for char in word.chars]
    polygon = None if word.polygon is None else moved(word.polygon)
    lines = [] if word.line is None else [Line(word.text, quad, scene.lines[word.line].direction)]
    photo = scene.background
    return Sample(
        cv2.imencode(".png", cv2.cvtColor(warped(image), cv2.COLOR_RGB2BGR))[1].tobytes(),
        word.text,
        *size,
        lines,
        [replace(word, quad=quad, line=0 if lines else None, chars=chars, polygon=polygon)],
        Background(photo.file, matrix @ photo.to_image) if photo else None,
        None if scene.mask is None else warped(scene.mask),
    )
