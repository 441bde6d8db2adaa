"""Laying one colour over a picture, and other small operations on pixels."""

from functools import lru_cache

import cv2
import numpy as np

from synthgen.geometry import Image, Mask, Size
from synthgen.paint.colour import LUMA, Colour


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def plain(size: Size, colour: Colour) -> Image:
    return cv2.rectangle(np.empty((size[1], size[0], 3), np.uint8), (0, 0), size, colour, -1)


def mean_colour(image: Image, mask: Mask | None = None) -> Colour:
    red, green, blue, _ = cv2.mean(image, mask)
    return red, green, blue


def tinted(texture: Image, level: float, colour: Colour, strength: float) -> Image:
    """`colour`, lighter and darker where `texture` is above and below the grey `level`."""
    rows = []
    for channel in colour:
        # Even black paint shows some of the relief under it.
        gain = strength * (channel + 20) / (level + 20)
        rows.append((gain * LUMA[0], gain * LUMA[1], gain * LUMA[2], channel - gain * level))
    return cv2.transform(texture, np.array(rows))


def coat(canvas: Image, mask: Mask, paint: Image, opacity: float = 1.0) -> Image:
    cover = cv2.cvtColor(mask, cv2.COLOR_GRAY2RGB)
    if opacity < 1:
        cover = cv2.convertScaleAbs(cover, alpha=opacity)
    kept = cv2.multiply(canvas, cv2.bitwise_not(cover), scale=1 / 255)
    return cv2.add(kept, cv2.multiply(paint, cover, scale=1 / 255))


def cloned(source: Image, canvas: Image) -> Image:
    """Poisson blending: at each pixel, the steeper of the two pictures' gradients is kept."""
    rim = 6  # OpenCV leaves out the mask's own rim.
    source, canvas = (
        cv2.copyMakeBorder(one, rim, rim, rim, rim, cv2.BORDER_REPLICATE)
        for one in (source, canvas)
    )
    width, height = size_of(canvas)
    everywhere = np.full((height, width), 255, np.uint8)
    blend = cv2.seamlessClone(
        source, canvas, everywhere, (width // 2, height // 2), cv2.MIXED_CLONE
    )
    return blend[rim:-rim, rim:-rim]


def darken(canvas: Image, mask: Mask, strength: float) -> Image:
    light = cv2.convertScaleAbs(mask, alpha=-strength, beta=255)
    return cv2.multiply(canvas, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def moved(mask: Mask, x: float, y: float) -> Mask:
    return cv2.warpAffine(mask, np.array(((1.0, 0.0, x), (0.0, 1.0, y))), size_of(mask))


def times(first: Image, second: Image) -> Image:
    return cv2.multiply(first, second, scale=1 / 255)


def levels(mask: Mask, black: float, white: float) -> Mask:
    """Stretches the grey levels `black` and `white` to 0 and 255."""
    gain = 255 / (white - black)
    return cv2.addWeighted(mask, gain, mask, 0, -gain * black)


def blurred(image: Image, sigma: float) -> Image:
    if sigma < 0.3:
        return image
    kernel = _gaussian(round(20 * sigma))
    return cv2.sepFilter2D(image, -1, kernel, kernel)


@lru_cache(maxsize=256)
def _gaussian(twentieths: int) -> Mask:
    sigma = twentieths / 20
    return cv2.getGaussianKernel(2 * int(2.2 * sigma + 0.8) + 1, sigma, cv2.CV_32F)
