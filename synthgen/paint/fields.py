"""Random fields, cut from ones made once: far cheaper than drawing numbers for each pixel."""

from functools import cache

import cv2
import numpy as np

from synthgen.geometry import Image, Mask, Size
from synthgen.rng import Rng

GRAIN_DEVIATION = 32
_SIDE = 768


@cache
def _grain() -> Image:
    """Mostly the same in the three channels, as a camera's noise is."""
    normal = np.random.default_rng(0).standard_normal((_SIDE, _SIDE, 4), np.float32)
    mixed = cv2.transform(normal, np.hstack((0.436 * np.eye(3), np.full((3, 1), 0.9))))
    return cv2.convertScaleAbs(mixed, alpha=GRAIN_DEVIATION, beta=128)


@cache
def _clouds() -> Mask:
    coarse = np.random.default_rng(1).integers(0, 256, (_SIDE // 8, _SIDE // 8), np.uint8)
    return cv2.resize(coarse, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)


def _cut(rng: Rng, field: Image, size: Size) -> Image:
    width, height = size
    if max(size) > _SIDE:
        field = cv2.copyMakeBorder(field, 0, height, 0, width, cv2.BORDER_WRAP)
    x, y = rng.below(field.shape[1] - width + 1), rng.below(field.shape[0] - height + 1)
    return field[y : y + height, x : x + width]


def grain(rng: Rng, size: Size) -> Image:
    """Noise about 128, with a standard deviation of GRAIN_DEVIATION."""
    return _cut(rng, _grain(), size)


def clouds(rng: Rng, size: Size, blob: float) -> Mask:
    """Smooth patches from 0 to 255, each about `blob` pixels across."""
    width, height = (min(_SIDE, 2 + int(8 * side / blob)) for side in size)
    return cv2.resize(_cut(rng, _clouds(), (width, height)), size)
