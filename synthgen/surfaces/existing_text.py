"""Finds the text that a photo already holds."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.geometry import Size, corners
from synthgen.surfaces.analysis import Floats
from synthgen.surfaces.camera import size_of
from synthgen.surfaces.ppocr import PPOCR

# Faint outlines hold blurred words. What is not believed there is tried again by its cores.
LEVELS = (0.02, 0.3)
FEWEST_PIXELS = 12
GROWTH = 1.8  # times a core's area over its perimeter: undoes the detector's shrinking
# A long blob is believed unread at these mean chances: the recogniser knows only some scripts.
LONG = 2.0  # length over thickness
CERTAIN = 0.88
LIKELY, SMALL = 0.2, 0.02  # for a box under this share of the photo
LARGEST_LETTER = 0.1  # of the photo; past this, an O is more often a cup
MOST_READINGS = 16  # at each level, to bound the time


@dataclass(frozen=True, eq=False)
class _Blob:
    label: int
    quad: Floats
    """In the photo's pixels, clockwise, with the most nearly level side first."""
    share: float
    """Of the photo's area."""
    chance: float
    long: bool

    @property
    def evident(self) -> bool:
        return self.long and self.chance > (LIKELY if self.share < SMALL else CERTAIN)


def find_texts(image: NDArray[np.uint8], ocr: PPOCR) -> Floats:
    """Quads for `Surfaces.texts`.

    The detector takes rivets and whole house fronts for text, so a doubtful box must be legible.
    """
    chances = ocr.text_chances(image)
    quads = []
    for level in LEVELS:
        labels, blobs = _blobs(chances, level, size_of(image))
        doubted = sorted((blob for blob in blobs if not blob.evident), key=lambda b: -b.chance)
        believed = [blob for blob in blobs if blob.evident]
        believed += [blob for blob in doubted[:MOST_READINGS] if _legible(image, blob, ocr)]
        quads += [blob.quad for blob in believed]
        chances = np.where(np.isin(labels, [blob.label for blob in believed]), 0, chances)
    return (np.reshape(quads, (-1, 4, 2)) / size_of(image)).clip(0, 1).astype(np.float32)


def _blobs(chances: Floats, level: float, size: Size) -> tuple[NDArray[Any], list[_Blob]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats((chances > level).view(np.uint8))
    scale = np.divide(size, size_of(chances))
    blobs = []
    for label, (x, y, width, height, pixels) in enumerate(stats.tolist()):
        if label and pixels >= FEWEST_PIXELS:
            window = np.s_[y : y + height, x : x + width]
            inside = labels[window] == label
            points = (np.argwhere(inside)[:, ::-1] + (x + 0.5, y + 0.5)) * scale
            centre, spans, angle = cv2.minAreaRect(points.astype(np.float32))
            sides = np.add(spans, scale.mean())
            grown = sides + GROWTH * sides.prod() / sides.sum() + 2
            quad = _level_side_first(cv2.boxPoints((centre, grown.tolist(), angle)))
            share, chance = grown.prod() / np.prod(size), chances[window][inside].mean()
            blobs.append(_Blob(label, quad, share, chance, sides.max() > LONG * sides.min()))
    return labels, blobs


def _level_side_first(quad: NDArray[Any]) -> Floats:
    sides = np.roll(quad, -1, axis=0) - quad
    return np.roll(quad, -np.argmax(sides[:, 0] / np.hypot(*sides.T)), axis=0)


def _legible(image: NDArray[np.uint8], blob: _Blob, ocr: PPOCR) -> bool:
    width, height = (round(float(np.linalg.norm(blob.quad[k] - blob.quad[0]))) for k in (1, 3))
    level = corners((0, 0, width, height)).astype(np.float32)
    to_line = cv2.getPerspectiveTransform(blob.quad, level)
    line = cv2.warpPerspective(image, to_line, (width, height), borderMode=cv2.BORDER_REPLICATE)
    chances = ocr.letter_chances(np.rot90(line) if height > 1.5 * width else line)
    clear = int((chances > 0.9).sum())
    if blob.share >= LARGEST_LETTER:
        return clear > 1
    return clear > 0 or int((chances > 0.6).sum()) > 1
