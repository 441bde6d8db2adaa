"""A block's labels in the picture, and whether the finished picture bears them out."""

from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Mask, Points
from synthgen.sample import Char, Line, Word
from synthgen.typeset.layout import Block
from synthgen.warp import Warp

# Round each character, the part of the picture that follows its ink has to vary by this many grey
# levels (standard deviation), and the ink has to explain the picture this well (correlation).
FAINTEST = 7.0
LEAST_LIKENESS = 0.55
MOST_HIDDEN = 0.25  # of a character's ink


class Labels(NamedTuple):
    lines: list[Line]
    words: list[Word]


def label(block: Block, warp: Warp, placed: Points, first_line: int = 0) -> Labels:
    """`placed` is `warp.quads(block.quads)`, which is slow on a bend and which callers may have."""
    quads = list(placed.round(1))
    polygons = warp.polygons(block.quads).round(1) if warp.bend else None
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


def visible(ink: Mask, hidden: Mask | None) -> Mask:
    return ink if hidden is None else cv2.subtract(ink, hidden)


class Legibility:
    """Compares a finished picture, in grey, with the ink that went into it.

    Blur, noise, compression, a busy ground and poor contrast all show in the same two figures.
    """

    def __init__(
        self,
        grey: Mask,
        face: Mask,
        hidden: Mask | None,
        em: float,
        origin: tuple[int, int] = (0, 0),
    ) -> None:
        """The masks cover the part of the picture that starts at `origin`."""
        layers = [face, grey, cv2.multiply(face, grey, scale=1 / 255)]
        self._layers = cv2.merge(layers if hidden is None else [*layers, cv2.min(face, hidden)])
        self._reach, self._origin = round(1 + 0.08 * em), origin

    def fault(self, word: Word) -> str | None:
        """Why some character of `word` cannot be read, if one cannot."""
        reach, (x, y) = self._reach, self._origin
        for char in word.chars:
            left, top, width, height = cv2.boundingRect(char.quad.astype(np.int32))
            left, top = left - x, top - y
            around = self._layers[
                top - reach if top > reach else 0 : top + height + reach,
                left - reach if left > reach else 0 : left + width + reach,
            ]
            means, deviations = cv2.meanStdDev(around)
            if len(means) > 3 and means.item(3) > MOST_HIDDEN * means.item(0):
                return "hidden by something nearer"
            ink, grey, product = means.item(0), means.item(1), means.item(2)
            ink_deviation, grey_deviation = deviations.item(0), deviations.item(1)
            signal = abs(product * 255 - ink * grey) / (ink_deviation + 1)
            if signal < FAINTEST:
                return "too faint to read"
            if signal < LEAST_LIKENESS * grey_deviation:
                return "too blurred or cluttered to read"
        return None
