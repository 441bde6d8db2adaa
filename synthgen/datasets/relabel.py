"""The same samples, labelled or turned as some trainers need."""

from dataclasses import replace

import cv2
import numpy as np

from synthgen.datasets.quads import moved_word
from synthgen.geometry import Points
from synthgen.sample import Background, Line, Sample, decode
from synthgen.typeset import clusters
from synthgen.typeset.clusters import reads_right_to_left

TALL = 1.5  # height over width, as in the crops that PaddleOCR turns before it reads them


def by_lines(sample: Sample) -> Sample:
    """Each line as one word, which is ignored if any part of it is."""
    words = []
    for number, line in enumerate(sample.lines):
        if parts := [word for word in sample.words if word.line == number]:
            whole = replace(
                parts[0],
                text=line.text,
                quad=line.quad,
                ignore=any(word.ignore for word in parts),
                chars=[char for word in parts for char in word.chars],
                polygon=parts[0].polygon if len(parts) == 1 else None,
            )
            words.append(whole)
    return replace(sample, words=words + [word for word in sample.words if word.line is None])


def turned(crop: Sample) -> Sample:
    """A quarter turn anticlockwise, after which a column reads from left to right."""
    matrix = np.array(((0, 1, 0), (-1, 0, crop.width), (0, 0, 1)), np.float64)

    def moved(points: Points) -> Points:
        return np.asarray(points @ matrix[:2, :2].T + matrix[:2, 2]).round(1)

    photo = crop.background
    return Sample(
        cv2.imencode(".png", np.rot90(decode(crop.encoded, cv2.IMREAD_COLOR)))[1].tobytes(),
        crop.label,
        crop.height,
        crop.width,
        [replace(line, quad=moved(line.quad)) for line in crop.lines],
        [moved_word(word, moved) for word in crop.words],
        Background(photo.file, matrix @ photo.to_image) if photo else None,
        None if crop.mask is None else np.rot90(crop.mask),
    )


def in_visual_order(sample: Sample) -> Sample:
    """Every text from left to right as the picture shows it, for a CTC recogniser."""
    lines = [replace(line, text=visual_order(line.text, line)) for line in sample.lines]
    words = []
    for word in sample.words:
        text = visual_order(word.text, None if word.line is None else sample.lines[word.line])
        # `chars` are in logical order by definition, so a reordered word has none.
        words.append(word if text == word.text else replace(word, text=text, chars=[]))
    texts = [line.text for line in lines] or map(visual_order, sample.label.split("\n"))
    return replace(sample, label="\n".join(texts), lines=lines, words=words)


def visual_order(text: str, line: Line | None = None) -> str:
    """The same code points, by the Unicode bidi algorithm. Brackets are not mirrored."""
    if line and line.direction == "ttb":
        return text
    return clusters.visual_order(
        text, line.direction == "rtl" if line else reads_right_to_left(text)
    )
