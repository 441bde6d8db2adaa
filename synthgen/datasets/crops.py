"""Upright word crops, cut from scenes."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from synthgen.datasets.quads import clockwise, moved_word
from synthgen.geometry import FROM_CENTRES, TO_CENTRES, Image, Points, corners, project
from synthgen.sample import Background, Line, Sample, Word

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
        elif word.polygon is not None and holds_any(
            word.quad, [other for other in scene.words if other is not word]
        ):
            left_out["the word curves round other text"] += 1
        else:
            yield cut_word(scene, image, replace(word, quad=np.array(quad)), margin)


def holds_any(quad: Points, words: list[Word]) -> bool:
    """Whether the middle of any of their characters lies in it."""
    outline = quad.astype(np.float32)
    return any(
        cv2.pointPolygonTest(outline, part.mean(axis=0).tolist(), False) > 0
        for word in words
        for part in [char.quad for char in word.chars] or [word.quad]
    )


def cut_word(scene: Sample, image: Image, word: Word, margin: float) -> Sample:
    """`image` is the scene's, decoded."""
    direction = "ltr" if word.line is None else scene.lines[word.line].direction
    crop = cut_line(scene, image, Line(word.text, word.quad, direction), [word], margin)
    crop.words[0].quad = crop.lines[0].quad
    if word.line is None:
        crop.lines, crop.words[0].line = [], None
    return crop


def cut_line(scene: Sample, image: Image, line: Line, words: list[Word], margin: float) -> Sample:
    a, b, c, d = line.quad.tolist()
    width = math.ceil(max(math.dist(a, b), math.dist(d, c)))
    height = math.ceil(max(math.dist(a, d), math.dist(b, c)))
    rim = round(margin * min(width, height))
    size, quad = (width + 2 * rim, height + 2 * rim), corners((rim, rim, rim + width, rim + height))
    matrix = cv2.getPerspectiveTransform(line.quad.astype(np.float32), quad.astype(np.float32))

    def moved(points: Points) -> Points:
        return project(matrix, points).clip(0, size).round(1)

    def warped(pixels: Image) -> Image:
        on_centres = TO_CENTRES @ matrix @ FROM_CENTRES
        return cv2.warpPerspective(pixels, on_centres, size, borderMode=cv2.BORDER_REPLICATE)

    photo = scene.background
    return Sample(
        cv2.imencode(".png", cv2.cvtColor(warped(image), cv2.COLOR_RGB2BGR))[1].tobytes(),
        line.text,
        *size,
        [replace(line, quad=quad)],
        [replace(moved_word(word, moved), line=0, source=None) for word in words],
        Background(photo.file, matrix @ photo.to_image) if photo else None,
        None if scene.mask is None else warped(scene.mask),
    )
