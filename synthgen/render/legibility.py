"""Whether a finished picture still shows each character that was painted into it.

The picture is compared with the clean difference that the paint made, at one size and in the band
of detail that letters are read by. So relief in the ground's own colour passes, as does faint text
on a quiet ground, while blur, noise and clutter all lower the likeness.
"""

from collections.abc import Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Image, Mask, Points
from synthgen.paint.coat import levels

EM = 20  # pixels
# Round each character, the part of the picture that follows the paint has to vary by this many
# grey levels (standard deviation). The paint has to explain the picture this well (correlation),
# and better by the second figure over that strength: faint text is read only where it is clean.
FAINTEST = 2.5
LEAST_LIKENESS, _FOR_FAINT_TEXT = 0.68, 0.65
# Small text has lost detail before it is judged, so each pixel it lacks asks this much more.
SMALL_EM, _FOR_SMALL_TEXT = 17, 0.014
# A piece of a letter's edge is lost where the picture, or the paint, has no step of so many levels.
_LEAST_STEP, _LEAST_PAINTED_STEP = 5, 12
MOST_LOST = 0.1
MOST_HIDDEN = 0.12  # of a character's ink
FAULTS = "", "too faint to read", "too blurred or cluttered to read", "a part of a letter is lost"
HIDDEN = "hidden by something nearer"

_PAD = 3  # As far as the filters reach, so that pictures side by side do not affect each other.
_PER_STRIP = 32
_NEAR = np.ones((3, 3), np.uint8)
_SMOOTH = np.array((1, 2, 1), np.float32)
_GAIN = 4  # of the band, which is rounded to whole numbers so that its sums are exact


class Exhibit(NamedTuple):
    layers: Image
    """The finished picture, the paint's difference about 128, and the letters' coverage."""
    chars: Points
    em: float


def exhibit(finished: Mask, difference: Mask, face: Mask, chars: Points, em: float) -> Exhibit:
    """`em` is the text's size in these pictures, and `chars` are its quads."""
    layers = cv2.merge((finished, difference, face))
    height, width = face.shape
    size = max(round(width * EM / em), 1), max(round(height * EM / em), 1)
    while layers.shape[1] > 2 * size[0]:
        layers = cv2.pyrDown(layers)
    return Exhibit(cv2.resize(layers, size), chars * (size[0] / width, size[1] / height), em)


def difference(painted: Image, bare: Image) -> Mask:
    """Half of what the paint changed, in grey, about 128."""
    return cv2.cvtColor(cv2.addWeighted(painted, 0.5, bare, -0.5, 128), cv2.COLOR_RGB2GRAY)


def judge(exhibits: Sequence[Exhibit]) -> list[list[int]]:
    """For each exhibit and character, its place in `FAULTS`: 0 if it can be read."""
    if not exhibits:
        return []
    strength, likeness, lost = measure(exhibits).T
    needed = LEAST_LIKENESS + _FOR_FAINT_TEXT / np.maximum(strength, FAINTEST)
    counts = [len(exhibit.chars) for exhibit in exhibits]
    needed += _FOR_SMALL_TEXT * np.repeat([max(SMALL_EM - e.em, 0) for e in exhibits], counts)
    failed = strength < FAINTEST, likeness < needed, lost > MOST_LOST
    faults = iter(np.select(failed, (1, 2, 3)).tolist())
    return [list(islice(faults, count)) for count in counts]


def measure(exhibits: Sequence[Exhibit]) -> Points:
    """Each character's strength, likeness and lost share. Exhibits of like height share a strip."""
    order = sorted(range(len(exhibits)), key=lambda number: len(exhibits[number].layers))
    ends = [0, *accumulate([len(exhibit.chars) for exhibit in exhibits])]
    figures = np.empty((ends[-1], 3))
    for start in range(0, len(order), _PER_STRIP):
        numbers = order[start : start + _PER_STRIP]
        rows = [row for n in numbers for row in range(ends[n], ends[n + 1])]
        figures[rows] = _measure_strip([exhibits[number] for number in numbers])
    return figures


def _measure_strip(exhibits: list[Exhibit]) -> Points:
    """The last is the tallest."""
    height = len(exhibits[-1].layers)
    pictures = [
        cv2.copyMakeBorder(layers, 0, height - len(layers), _PAD, _PAD, cv2.BORDER_REPLICATE)
        for layers, *_ in exhibits
    ]
    strip = np.concatenate(pictures, axis=1)
    finished, painted, face = cv2.split(strip)
    seen, meant = _band(finished), _band(painted)
    step, painted_step, edge = (
        cv2.morphologyEx(layer, cv2.MORPH_GRADIENT, _NEAR) for layer in (finished, painted, face)
    )
    edge = levels(edge, 50, 150)  # A hairline counts nearly as much as a stem.
    lost = edge * ((step < _LEAST_STEP) | (painted_step < _LEAST_PAINTED_STEP // 2))

    counts = [len(chars) for _, chars, _ in exhibits]
    sizes = np.array([layers.shape[1::-1] for layers, *_ in exhibits])
    origins = np.repeat((sizes[:, 0] + 2 * _PAD).cumsum() - sizes[:, 0] - _PAD, counts)
    quads, limits = np.concatenate([chars for _, chars, _ in exhibits]), np.repeat(sizes, counts, 0)
    left, top = (np.floor(quads.min(axis=1) - 0.5)).clip(0, limits - 1).astype(int).T
    right, bottom = (np.ceil(quads.max(axis=1) + 0.5)).clip(1, limits).astype(int).T
    left, right = left + origins, right + origins

    def summed(layer: Image) -> Points:
        sums = cv2.integral(layer, sdepth=cv2.CV_64F)
        return np.asarray(
            sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        )

    agreed, area = summed(seen * meant), (right - left) * (bottom - top)
    followed = agreed / np.sqrt(summed(meant * meant) + 1)
    likeness = followed / np.sqrt(summed(seen * seen) + 1)
    return np.stack(
        (followed / np.sqrt(area) / _GAIN, likeness, summed(lost) / (summed(edge) + 1)), 1
    )


def _band(layer: Mask) -> Image:
    """Without what is finer than a stroke or coarser than a letter."""
    edge = cv2.BORDER_REPLICATE
    fine = cv2.sepFilter2D(layer, cv2.CV_16S, _SMOOTH, _SMOOTH, borderType=edge)
    coarse = cv2.boxFilter(layer, cv2.CV_16S, (7, 7), normalize=False, borderType=edge)
    return cv2.addWeighted(fine, _GAIN / 16, coarse, -_GAIN / 49, 0).astype(np.float32)


def hidden_shares(face: Mask, hidden: Mask, chars: Points) -> list[float]:
    """How much of the ink round each character is hidden."""
    layers, shares = cv2.merge((face, cv2.min(face, hidden))), []
    for left, top, width, height in map(cv2.boundingRect, chars.astype(np.int32)):
        ink, covered, *_ = cv2.mean(layers[max(top, 0) : top + height, max(left, 0) : left + width])
        shares.append(covered / (ink + 1e-9))
    return shares
