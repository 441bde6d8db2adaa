"""Random fields, cut from ones made once: far cheaper than drawing numbers for each pixel."""

from functools import cache

import cv2
import numpy as np

from synthgen.geometry import Image, Mask, Size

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


def _cut(at: float, field: Image, size: Size) -> Image:
    """`at`, from 0 to 1, says where: a plan holds that one number for a whole field."""
    width, height = size
    if max(size) > _SIDE:
        field = cv2.copyMakeBorder(field, 0, height, 0, width, cv2.BORDER_WRAP)
    x, y = int(at % 1 * (field.shape[1] - width + 1)), int(at * 997 % 1 * (len(field) - height + 1))
    return field[y : y + height, x : x + width]


def grain(at: float, size: Size) -> Image:
    """Noise about 128, with a standard deviation of GRAIN_DEVIATION."""
    return _cut(at, _grain(), size)


def clouds(at: float, size: Size, blob: float, tall: float = 1) -> Mask:
    """Smooth patches from 0 to 255, each about `blob` pixels wide and `tall` times that high."""
    width = min(_SIDE, 2 + int(8 * size[0] / blob))
    height = min(_SIDE, 2 + int(8 * size[1] / blob / tall))
    return cv2.resize(_cut(at, _clouds(), (width, height)), size)
