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
MOST_HIDDEN = 0.12  # of a character's ink


class Labels(NamedTuple):
    lines: list[Line]
    words: list[Word]


def label(block: Block, warp: Warp, placed: Points, first_line: int = 0) -> Labels:
    """`placed` is `warp.quads(block.quads)`, which is slow on a bend and which callers may have."""
    quads = list(placed.round(1))
    lines, words, at = [], [], 0
    for number, line in enumerate(block.lines, first_line):
        lines.append(Line(line.text, quads[at], line.direction))
        at += 1
        for text, font, letters in line.words:
            end = at + 1 + len(letters)
            chars = list(map(Char, letters, quads[at + 1 : end]))
            polygon = warp.polygons(block.quads[at : at + 1])[0].round(1) if warp.bend else None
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

    def fault(self, words: list[Word]) -> str:
        """Why some character of `words` cannot be read; empty if all can."""
        reach, (x, y), layers = self._reach, self._origin, self._layers
        quads = np.array([char.quad for word in words for char in word.chars], np.int32)
        for left, top, width, height in map(cv2.boundingRect, quads):
            left, top = left - x, top - y
            around = layers[
                top - reach if top > reach else 0 : top + height + reach,
                left - reach if left > reach else 0 : left + width + reach,
            ]
            means, deviations = cv2.meanStdDev(around)
            ink, grey, product, *hidden = means.ravel().tolist()
            if hidden and hidden[0] > MOST_HIDDEN * ink:
                return "hidden by something nearer"
            signal = abs(product * 255 - ink * grey) / (deviations.item(0) + 1)
            if signal < FAINTEST:
                return "too faint to read"
            if signal < LEAST_LIKENESS * deviations.item(1):
                return "too blurred or cluttered to read"
        return ""
