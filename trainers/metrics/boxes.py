"""Scores for detection: ICDAR 2015's IoU, ICDAR 2013's DetEval and MSRA-TD500's."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from synthgen.errors import SynthgenError
from synthgen.geometry import Points
from synthgen.sample import Word

from .texts import fold

MSRA_ANGLE = math.pi / 8


class Counts(NamedTuple):
    """Of one image. Matches are fractional under DetEval."""

    recalled: float
    truths: int
    correct: float
    detections: int


def outline(word: Word) -> Points:
    """Its polygon where it has one: the quad of a curved word is mostly background."""
    return word.quad if word.polygon is None else word.polygon


def score_boxes(
    images: Iterable[tuple[Sequence[Word], Sequence[Word]]],
    protocol: str = "iou",
    text: bool = False,
) -> dict[str, float]:
    """From each image's (truths, detections). With `text`, a match has to read the same too."""
    if protocol not in PROTOCOLS:
        raise SynthgenError(f"--protocol {protocol}: should be one of {', '.join(PROTOCOLS)}")
    if text and protocol != "iou":
        raise SynthgenError(f"--protocol {protocol}: end-to-end scores go with iou")
    count = _end_to_end if text else PROTOCOLS[protocol]
    totals = sum((np.array(count(*image)) for image in images), np.zeros(4))
    recalled, truths, correct, detections = totals.tolist()
    recall, precision = recalled / max(truths, 1), correct / max(detections, 1)
    return {
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall or 1),
        "truths": int(truths),
        "detections": int(detections),
    }


class _Overlaps:
    """The boxes that count, and the area that each truth shares with each detection."""

    def __init__(
        self,
        truths: Sequence[Word],
        detections: Sequence[Word],
        shape: Callable[[Points], Points],
        most_ignored: float,
    ) -> None:
        wanted, found = (
            shapely.make_valid(
                np.array([shapely.Polygon(shape(outline(word))) for word in words], object)
            )
            for words in (truths, detections)
        )
        shared = np.zeros((len(wanted), len(found)))
        rows, columns = shapely.STRtree(found).query(wanted)
        shared[rows, columns] = shapely.area(shapely.intersection(wanted[rows], found[columns]))
        counted = np.array([not word.ignore for word in truths], bool)
        kept = ~(shared[~counted] > most_ignored * shapely.area(found)).any(axis=0)
        self.truths = [word for word in truths if not word.ignore]
        self.detections = [word for word, keep in zip(detections, kept, strict=True) if keep]
        self.shared = shared[counted][:, kept]
        self.truth_areas = np.maximum(shapely.area(wanted[counted]), 1e-9)[:, None]
        self.detection_areas = np.maximum(shapely.area(found[kept]), 1e-9)

    @property
    def over_half(self) -> Points:
        union = self.truth_areas + self.detection_areas - self.shared
        return np.asarray(self.shared / union > 0.5)

    def one_to_one(
        self, allowed: Points, right: Callable[[Word, Word], bool] | None = None
    ) -> Counts:
        """Matches in the order of the files, as the competition's script does."""
        matched: dict[int, int] = {}
        for row, column in np.argwhere(allowed).tolist():
            if row not in matched and column not in matched.values():
                matched[row] = column
        count = sum(
            not right or right(self.truths[r], self.detections[c]) for r, c in matched.items()
        )
        return Counts(count, len(self.truths), count, len(self.detections))


def _iou(truths: Sequence[Word], detections: Sequence[Word]) -> Counts:
    overlaps = _Overlaps(truths, detections, np.asarray, 0.5)
    return overlaps.one_to_one(overlaps.over_half)


def _end_to_end(truths: Sequence[Word], detections: Sequence[Word]) -> Counts:
    overlaps = _Overlaps(truths, detections, np.asarray, 0.5)
    return overlaps.one_to_one(overlaps.over_half, lambda a, b: fold(a.text) == fold(b.text))


def _long_way(quad: Points) -> tuple[Points, Points, float]:
    """Centre, (length, thickness) and the angle of the long side."""
    centre, sides, degrees = cv2.minAreaRect(quad.astype(np.float32))
    turn = 90 if sides[0] < sides[1] else 0
    return np.array(centre), np.sort(sides)[::-1], math.radians(degrees + turn)


def _msra(truths: Sequence[Word], detections: Sequence[Word]) -> Counts:
    def level(quad: Points) -> Points:
        centre, sides, _ = _long_way(quad)
        return np.asarray(centre + sides / 2 * ((-1, -1), (1, -1), (1, 1), (-1, 1)))

    overlaps = _Overlaps(truths, detections, level, 0.5)
    wanted, found = (
        np.array([_long_way(outline(word))[2] for word in words])
        for words in (overlaps.truths, overlaps.detections)
    )
    apart = np.abs((wanted[:, None] - found + math.pi / 2) % math.pi - math.pi / 2)
    return overlaps.one_to_one(overlaps.over_half & (apart < MSRA_ANGLE))


def _upright(quad: Points) -> Points:
    """Sizes are inclusive: a box from 3 to 5 is three pixels wide."""
    (left, top), (right, bottom) = quad.min(axis=0), quad.max(axis=0) + 1
    return np.array(((left, top), (right, top), (right, bottom), (left, bottom)))


def _deteval(truths: Sequence[Word], detections: Sequence[Word]) -> Counts:
    overlaps = _Overlaps(truths, detections, _upright, 0.4)
    recall, precision = (
        overlaps.shared / overlaps.truth_areas,
        overlaps.shared / overlaps.detection_areas,
    )
    touching = overlaps.shared > 0
    open_truths, open_detections = (np.ones(count, bool) for count in recall.shape)
    recalled = correct = 0.0

    for row, column in np.argwhere((recall >= 0.8) & (precision >= 0.4)):
        a, b = (_upright(outline(w)) for w in (overlaps.truths[row], overlaps.detections[column]))
        near = math.dist(a.mean(0), b.mean(0)) < (math.dist(a[0], a[2]) + math.dist(b[0], b[2])) / 2
        if near and touching[row].sum() == touching[:, column].sum() == 1:
            open_truths[row] = open_detections[column] = False
            recalled, correct = recalled + 1, correct + 1
    for row in np.flatnonzero(open_truths):
        parts = open_detections & (precision[row] >= 0.4)
        if recall[row, parts].sum() >= 0.8 and touching[row].sum() > 1:
            open_truths[row] = open_detections[parts] = False
            worth = 0.8 if parts.sum() > 1 else 1  # One part is a match that touches a neighbour.
            recalled, correct = recalled + worth, correct + worth * parts.sum()
    for column in np.flatnonzero(open_detections):
        parts = open_truths & (recall[:, column] >= 0.8)
        if precision[parts, column].sum() >= 0.4 and touching[:, column].sum() > 1:
            open_truths[parts] = False
            recalled, correct = recalled + parts.sum(), correct + 1
    return Counts(recalled, len(overlaps.truths), correct, len(overlaps.detections))


PROTOCOLS = {"iou": _iou, "deteval": _deteval, "msra": _msra}
