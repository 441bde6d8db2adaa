"""Detected characters into words and lines."""

from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import connected_components

from synthgen.geometry import Points, bounds, corners
from synthgen.sample import Char, Line

from ..engine.model import Prediction
from .choosing import Candidates

# In heights of the taller character.
_WIDEST_GAP, _MOST_OFFSET, _SPACE = 0.9, 0.4, 0.18


def group(found: Candidates) -> tuple[list[Line], list[Prediction]]:
    """Joins characters that follow one another at a like size, then splits at the wide gaps."""
    lines: list[Line] = []
    words: list[Prediction] = []
    quads = found.quads
    if not len(quads):
        return lines, words
    centres, along = quads.mean(axis=1), quads[:, 1] - quads[:, 0]
    widths, heights = (
        np.linalg.norm(along, axis=1),
        np.linalg.norm(quads[:, 3] - quads[:, 0], axis=1),
    )
    along /= widths[:, None] + 1e-9
    offsets = centres - centres[:, None]
    forwards = np.abs((offsets * along[:, None]).sum(axis=2))
    sideways = np.abs(offsets[..., 1] * along[:, None, 0] - offsets[..., 0] * along[:, None, 1])
    taller = np.maximum(heights, heights[:, None])
    linked = (
        (forwards - (widths + widths[:, None]) / 2 < _WIDEST_GAP * taller)
        & (sideways < _MOST_OFFSET * taller)
        & (np.minimum(heights, heights[:, None]) > 0.5 * taller)
    )
    count, labels = connected_components(linked, directed=False)
    for number in range(count):
        members = quads[labels == number]
        axes = _axes(members)
        level = members @ axes.T
        order = level[..., 0].mean(axis=1).argsort()
        members, level, scores = members[order], level[order], found.scores[labels == number][order]
        gaps = level[1:, :, 0].min(axis=1) - level[:-1, :, 0].max(axis=1)
        usual = np.median(gaps) if len(gaps) else 0
        spaces = np.flatnonzero(gaps > usual + _SPACE * heights[labels == number].max()) + 1
        lines.append(Line("", corners(bounds(level)) @ axes))
        for start, end in pairwise((0, *spaces, len(members))):
            chars = [Char("", quad) for quad in members[start:end]]
            quad, score = corners(bounds(level[start:end])) @ axes, float(scores[start:end].mean())
            words.append(Prediction("", quad, line=number, chars=chars, confidence=score))
    return lines, words


def _axes(quads: Points) -> Points:
    """Unit vectors along and down a line. Few characters give its direction by their own edges."""
    centres = quads.mean(axis=1)
    x, y = (quads[:, 1] - quads[:, 0]).sum(axis=0)
    if len(quads) > 3:
        x, y = np.linalg.svd(centres - centres.mean(axis=0))[2][0]
    return np.asarray(np.array(((x, y), (-y, x))) / np.copysign(np.hypot(x, y) + 1e-9, x))
