"""A block's labels in the picture, and whether the finished picture bears them out."""

from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Mask, Points, Warp
from synthgen.sample import Char, Line, Word
from synthgen.typeset.layout import Block

# Round each character, the part of the picture that follows its ink has to vary by this many grey
# levels (standard deviation), and the ink has to explain the picture this well (correlation).
FAINTEST = 6.0
LEAST_LIKENESS = 0.5


class Labels(NamedTuple):
    lines: list[Line]
    words: list[Word]


def label(block: Block, warp: Warp, first_line: int = 0) -> Labels:
    quads = list(warp.quads(block.quads).round(1))
    polygons = warp.polygons(block.quads).round(1) if warp.radius else None
    lines, words, at = [], [], 0
    for number, line in enumerate(block.lines, first_line):
        lines.append(Line(line.text, quads[at], line.direction))
        at += 1
        for text, font, letters in line.words:
            end = at + 1 + len(letters)
            chars = list(map(Char, letters, quads[at + 1 : end]))
            polygon = None if polygons is None else polygons[at]
            words.append(
                Word(text, quads[at], False, number, block.fonts.lang, font, chars, polygon)
            )
            at = end
    return Labels(lines, words)


class Legibility:
    """Compares a finished picture, in grey, with the ink that went into it.

    Blur, noise, compression, a busy ground and poor contrast all show in the same two figures.
    """

    def __init__(self, grey: Mask, face: Mask, em: float, origin: Points | None = None) -> None:
        self._layers = cv2.merge((face, grey, cv2.multiply(face, grey, scale=1 / 255)))
        reach = 1 + 0.08 * em
        self._before = reach if origin is None else origin + reach
        self._after = 2 * reach + 1

    def fault(self, word: Word) -> str | None:
        """Why some character of `word` cannot be read, if one cannot."""
        quads = np.array([char.quad for char in word.chars]) - self._before
        starts = np.maximum(quads.min(axis=1), 0).astype(int).tolist()
        ends = (quads.max(axis=1) + self._after).astype(int).tolist()
        for (left, top), (right, bottom) in zip(starts, ends, strict=True):
            means, deviations = cv2.meanStdDev(self._layers[top:bottom, left:right])
            (ink,), (grey,), (product,) = means.tolist()
            (ink_deviation,), (grey_deviation,), _ = deviations.tolist()
            signal = abs(product * 255 - ink * grey) / (ink_deviation + 1)
            if signal < FAINTEST:
                return "too faint to read"
            if signal < LEAST_LIKENESS * grey_deviation:
                return "too blurred or cluttered to read"
        return None
