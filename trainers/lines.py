"""Putting the words that were read into lines, and the lines into order."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from synthgen.geometry import Points
from synthgen.typeset.clusters import reads_right_to_left

from .engine.model import Prediction

_WIDEST_GAP = 2.5  # heights
_LEAST_ALIGNMENT = 0.85  # the cosine between two words of a line


def in_lines(words: list[Prediction]) -> list[Prediction]:
    """In reading order, each with the number of its `line`. A line follows its own tilt."""
    if not words:
        return []
    quads = np.array([word.quad for word in words])
    centres = quads.mean(axis=1)
    runs = (quads[:, 1] + quads[:, 2] - quads[:, 0] - quads[:, 3]) / 2
    heights = np.linalg.norm(quads[:, 2] + quads[:, 3] - quads[:, 0] - quads[:, 1], axis=1) / 2
    count, owners = connected_components(_neighbours(centres, runs, heights), directed=False)
    lines = [np.flatnonzero(owners == number) for number in range(count)]
    along, down = _in_frame(centres, runs.sum(axis=0))

    rows: list[list[Points]] = []
    for line in sorted(lines, key=lambda line: down[line].mean()):
        first = rows[-1][0] if rows else None
        if first is not None and down[line].mean() < (down[first] + heights[first] / 2).mean():
            rows[-1].append(line)
        else:
            rows.append([line])
    ordered = []
    in_order = (line for row in rows for line in sorted(row, key=lambda line: along[line].min()))
    for number, line in enumerate(in_order):
        places = _in_frame(centres[line], runs[line].sum(axis=0))[0]
        for word in _as_read([words[at] for at in line[places.argsort()]]):
            word.line = number
            ordered.append(word)
    return ordered


def _in_frame(points: Points, run: Points) -> tuple[Points, Points]:
    """How far along the direction of `run` each point is, and how far below it."""
    x, y = np.moveaxis(run / (np.linalg.norm(run, axis=-1, keepdims=True) + 1e-9), -1, 0)
    return points[..., 0] * x + points[..., 1] * y, points[..., 1] * x - points[..., 0] * y


def _neighbours(centres: Points, runs: Points, heights: Points) -> Points:
    """Which word comes next after which. Each has one at most, so that lines cannot fuse."""
    lengths = np.linalg.norm(runs, axis=1)
    along, down = _in_frame(centres - centres[:, None], runs + runs[:, None])
    gaps = along - (lengths + lengths[:, None]) / 2
    tallest = np.maximum(heights, heights[:, None])
    parallel = runs @ runs.T > _LEAST_ALIGNMENT * lengths * lengths[:, None]
    level = abs(down) < (heights + heights[:, None]) / 4
    follows = parallel & level & (along > 0) & (gaps < _WIDEST_GAP * tallest)
    costs = np.where(follows, gaps + 2 * abs(down), np.inf)
    best: Points = (costs == costs.min(axis=0)) & (costs == costs.min(axis=1, keepdims=True))
    return best & follows  # type: ignore[no-any-return]


def _as_read(words: list[Prediction]) -> list[Prediction]:
    """From the left; or with any right-to-left word from the right, other words keeping order."""
    if not any(reads_right_to_left(word.text) for word in words):
        return words
    runs: list[list[Prediction]] = [[]]
    for word in words:
        if reads_right_to_left(word.text) or not any(map(str.isalpha, word.text)):
            runs += [[word], []]
        else:
            runs[-1].append(word)
    return [word for run in reversed(runs) for word in run]
