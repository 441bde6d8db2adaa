"""The labels of placed text, in the picture."""

from collections.abc import Sequence
from typing import NamedTuple

from synthgen.geometry import Matrix, Size, project
from synthgen.render.signs import Placed
from synthgen.sample import Char, Line, Word


class Labels(NamedTuple):
    lines: list[Line]
    words: list[Word]


def label(
    texts: Sequence[Placed],
    matrix: Matrix,
    lang: str,
    first_line: int = 0,
    clip: Size | None = None,
) -> Labels:
    """`matrix` takes the sign's plane to the picture. `clip` is its size, if it cuts the text."""
    lines: list[Line] = []
    words = []
    for text in texts:
        placed, at = project(matrix, text.quads).round(1), 0
        quads = list(placed.clip(0, clip) if clip else placed)
        for line in text.block.lines:
            number = first_line + len(lines)
            lines.append(Line(line.text, quads[at], line.direction))
            at += 1
            for string, font, letters in line.words:
                end = at + 1 + len(letters)
                chars = list(map(Char, letters, quads[at + 1 : end]))
                words.append(Word(string, quads[at], False, number, lang, font, chars))
                if text.warp.bend:
                    (outline,) = text.warp.then(matrix).polygons(text.block.quads[at : at + 1])
                    words[-1].polygon = outline.round(1)
                at = end
    return Labels(lines, words)
