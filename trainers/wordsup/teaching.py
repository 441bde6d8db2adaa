"""Targets for pictures with only word boxes, from the characters that a teacher saw in them."""

import numpy as np

from synthgen.geometry import Points

from ..detect.base.config import FLOOR_SHARE, Targets
from ..detect.base.detector import OVERLAP
from ..detect.base.grids import paint_cells
from ..detect.base.outlines import suppress
from ..detect.east import decode_boxes
from .choosing import Candidates, candidates_in, choose, fitted_to_word
from .config import WordBoxes, WordSupConfig


def teach(config: WordSupConfig, outputs: Points, boxes: WordBoxes) -> list[Targets]:
    pictures = zip(outputs, boxes.quads, boxes.counted, strict=True)
    return [_targets(config, *picture) for picture in pictures]


def _targets(config: WordSupConfig, outputs: Points, words: Points, counted: Points) -> Targets:
    seen = decode_boxes(outputs, FLOOR_SHARE * config.candidate, config.peaked)
    found = Candidates.of(suppress([one for one in seen if one.score > config.candidate], OVERLAP))
    weights = counted.astype(np.float32)
    if config.rule == "wetext-semi":
        sure, weights = found.scores > config.confident, np.ones_like(weights)
        for quad in found.quads[~sure]:
            paint_cells(weights, quad, 0)
        return config.targets_of(found.quads[sure], weights, np.ones(sure.sum()))
    if config.rule == "wetext-weak":
        inside = sorted({number for word in words for number in candidates_in(found, word)})
        return config.targets_of(found.quads[inside], weights, np.ones(len(inside)))

    quads, belief = [np.zeros((0, 4, 2))], []
    for word in words:
        members, score = choose(found, word)
        quads.append(fitted_to_word(found.quads[members], word))
        belief += [score] * len(members)
        paint_cells(weights, word, score)
    return config.targets_of(np.concatenate(quads), weights, np.array(belief))
