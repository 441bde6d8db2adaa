"""Which of the detected characters to believe, given only word boxes."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from synthgen.geometry import Points, corners, project

from ..detect.base.outlines import Detection

_NEIGHBOURS = 4
_COVERAGE_WEIGHT = 0.5
_THINNEST = 0.5  # of its box; thinner text has a loose box, which says little
_MOST_CANDIDATES = 64
_UNIT_SQUARE = corners((0, 0, 1, 1)).astype(np.float32)


class Candidates(NamedTuple):
    """The characters that were detected in one picture."""

    quads: Points
    scores: Points

    @classmethod
    def of(cls, found: Sequence[Detection]) -> Self:
        quads = np.array([one.polygon for one in found]).reshape(-1, 4, 2)
        return cls(quads, np.array([one.score for one in found]))


class Choice(NamedTuple):
    members: list[int]
    """Numbers of the candidates, in order along the word."""
    score: float


def in_word_frame(quads: Points, word: Points) -> Points:
    """With the word's own box as the unit square."""
    matrix = cv2.getPerspectiveTransform(word.astype(np.float32), _UNIT_SQUARE)
    return project(matrix, quads) if len(quads) else quads


def candidates_in(found: Candidates, word: Points) -> list[int]:
    centres = in_word_frame(found.quads, word).mean(axis=1)
    inside = np.flatnonzero(((centres > 0) & (centres < 1)).all(axis=1))
    best = inside[np.argsort(-found.scores[inside])[:_MOST_CANDIDATES]]
    along = _long_axis(word)
    return sorted(best.tolist(), key=lambda number: centres[number, along])


def _long_axis(word: Points) -> int:
    across, down = np.linalg.norm(word[[1, 3]] - word[0], axis=1)
    return int(down > 1.5 * across)


def fitted_to_word(quads: Points, word: Points) -> Points:
    """Square to the word's box, and together as thick as it: the one true thing known of them."""
    if not len(quads):
        return quads
    level = in_word_frame(quads, word)
    ordered = np.sort(level, axis=1)
    lows, highs = ordered[:, :2].mean(axis=1), ordered[:, 2:].mean(axis=1)
    boxes = np.stack([corners((*low, *high)) for low, high in zip(lows, highs, strict=True)])
    thickness = boxes[..., 1 - _long_axis(word)]
    if np.ptp(thickness) > _THINNEST:
        thickness[:] = (thickness - thickness.min()) / np.ptp(thickness)
    return project(cv2.getPerspectiveTransform(_UNIT_SQUARE, word.astype(np.float32)), boxes)


def word_score(quads: Points, word: Points) -> float:
    """How well the characters cover the word's box, and how straight a line they make."""
    points = in_word_frame(quads, word).reshape(-1, 2).clip(0, 1)
    centres = quads.mean(axis=1)
    centres -= centres.mean(axis=0)
    minor, major = np.linalg.eigvalsh(centres.T @ centres)
    straightness = 1 - minor / (major + 1e-9)
    return float(
        _COVERAGE_WEIGHT * np.ptp(points, axis=0).prod() + (1 - _COVERAGE_WEIGHT) * straightness
    )


def choose(found: Candidates, word: Points) -> Choice:
    """Cuts the candidates' maximum spanning tree and keeps a side, while the score rises."""
    numbers = candidates_in(found, word)
    if not numbers:
        return Choice([], 0.0)
    quads = found.quads[numbers]
    edges = _spanning_tree(quads.mean(axis=1), found.scores[numbers])
    kept = set(range(len(numbers)))
    best = word_score(quads, word)
    while edges:
        sides = (_reached(end, [e for e in edges if e != cut]) for cut in edges for end in cut)
        score, side = max(
            ((word_score(quads[sorted(s)], word), s) for s in sides), key=lambda p: p[0]
        )
        if score <= best:
            break
        best, kept, edges = score, side, [edge for edge in edges if side >= set(edge)]
    return Choice([numbers[at] for at in sorted(kept)], best)


def _spanning_tree(centres: Points, confidences: Points) -> list[tuple[int, int]]:
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    near = distances.argsort(axis=1).argsort(axis=1) <= _NEIGHBOURS
    np.fill_diagonal(near, False)
    if not near.any():
        return []
    affinity = np.exp(-distances / (distances[near].mean() + 1e-9)) * (
        confidences[:, None] + confidences
    )
    starts, ends = minimum_spanning_tree(np.where(near, 3 - affinity, 0)).nonzero()
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _reached(start: int, edges: list[tuple[int, int]]) -> set[int]:
    reached = {start}
    while (
        more := {node for edge in edges if not reached.isdisjoint(edge) for node in edge} - reached
    ):
        reached |= more
    return reached
