"""Tells the strokes of a crop from its ground."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.geometry import Image, Mask

Floats = NDArray[np.float32]

HEIGHT = 48


class Strokes(NamedTuple):
    """A crop at `HEIGHT` pixels, so that lengths compare between crops."""

    image: Image
    inkiness: Floats
    """Grey levels, the higher the more like ink."""
    mask: Mask
    """1 on ink."""


def find_strokes(image: Image) -> Strokes:
    height, width = image.shape[:2]
    size = min(max(round(width * HEIGHT / height), HEIGHT // 2), 30 * HEIGHT), HEIGHT
    shrinking = cv2.INTER_AREA if height > HEIGHT else cv2.INTER_CUBIC
    image = cv2.resize(image, size, interpolation=shrinking)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    if _lightness_of_ink(grey) < 0:
        grey = 255 - grey
    return Strokes(image, grey.astype(np.float32), _above_otsu(grey))


def middle(pixels: NDArray[Any]) -> NDArray[Any]:
    """Without the margins, where frames and other things intrude."""
    return pixels[HEIGHT // 5 : -(HEIGHT // 5), HEIGHT // 8 : -(HEIGHT // 8)]


def _above_otsu(grey: Mask) -> Mask:
    level, _ = cv2.threshold(middle(grey), 0, 1, cv2.THRESH_OTSU)
    return (grey > level).astype(np.uint8)


def _lightness_of_ink(grey: Mask) -> float:
    """Above 0 for light ink. The ground holds the rim, is the larger part, and is all one piece."""
    light = _above_otsu(grey)
    rim = np.concatenate((light[0], light[-1], light[:, 0], light[:, -1])).mean()
    inner = middle(grey) - middle(grey).mean()
    skew = (inner**3).mean() / (inner.std() + 1) ** 3
    return float(0.5 - rim + skew / 5 + _widest(1 - light) - _widest(light))


def _widest(mask: Mask) -> float:
    """The share of the crop's width that the pieces of `mask` span, on average by area."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    spans = stats[middle(labels)[middle(mask) > 0], cv2.CC_STAT_WIDTH]
    return float(spans.mean()) / mask.shape[1] if spans.size else 0
