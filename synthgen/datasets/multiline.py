"""Crops of several lines, for recognisers and formats that take only one."""

from dataclasses import replace
from typing import Literal

import numpy as np

from synthgen.datasets.crops import cut_line, holds_any
from synthgen.datasets.quads import well_formed
from synthgen.geometry import bounds, corners
from synthgen.sample import Line, Sample

Multiline = Literal["join", "space", "split"]
_MARGIN = 0.08  # of a line's height; more would show the next line


def single_lines(crop: Sample, how: Multiline) -> list[Sample]:
    """`join` and `space` keep the picture, and put nothing or a space for each line break.

    `split` gives a crop for each line that can be cut out alone: none, if they have no boxes.
    """
    if "\n" not in crop.label:
        return [crop]
    return _split(crop) if how == "split" else [_joined(crop, " " if how == "space" else "")]


def _joined(crop: Sample, between: str) -> Sample:
    label = between.join(filter(None, map(str.strip, crop.label.split("\n"))))
    if not crop.lines:
        words = [replace(word, text=word.text.replace("\n", between)) for word in crop.words]
        return replace(crop, label=label, words=words)
    quad = corners(bounds(np.array([line.quad for line in crop.lines])))
    words = [replace(word, line=0) for word in crop.words]
    return replace(
        crop, label=label, lines=[Line(label, quad, crop.lines[0].direction)], words=words
    )


def _split(crop: Sample) -> list[Sample]:
    image, crops = crop.image, []
    for number, line in enumerate(crop.lines):
        others = [word for word in crop.words if word.line != number]
        if well_formed(line.quad.tolist()) and not holds_any(line.quad, others):
            words = [word for word in crop.words if word.line == number]
            crops.append(cut_line(crop, image, line, words, _MARGIN))
    return crops
