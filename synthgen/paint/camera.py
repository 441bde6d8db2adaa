"""The lens, the sensor and the file. Nothing here moves the picture."""

import math

import cv2
import numpy as np

from synthgen.geometry import Image
from synthgen.paint import fields
from synthgen.paint.coat import blurred, size_of
from synthgen.recipe.look import CameraSettings
from synthgen.rng import Rng


def photograph(
    image: Image, em: float, rng: Rng, settings: CameraSettings, strength: float = 1.0
) -> Image:
    """Blur is in proportion to `em`, the text's size in pixels."""
    if settings.enabled:
        image = _soften(image, em, rng, settings)
        if rng.chance(settings.overexposed):
            image = _overexposed(image, rng, strength)
        if rng.chance(settings.sharpen):
            amount = rng.within((0.4, 1.4))
            image = cv2.addWeighted(image, 1 + amount, blurred(image, 0.6 + em / 30), -amount, 0)
        image = noisy(image, rng, rng.low_within(settings.noise))
    return image


def encode(image: Image, rng: Rng, settings: CameraSettings) -> bytes:
    image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    if not settings.enabled or settings.format == "png":
        return cv2.imencode(".png", image)[1].tobytes()
    lowest, highest = settings.quality
    quality = highest - round(rng.low_within((0, highest - lowest)))
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def noisy(image: Image, rng: Rng, deviation: float) -> Image:
    if deviation < 0.5:
        return image
    gain = deviation / fields.GRAIN_DEVIATION
    return cv2.addWeighted(image, 1, fields.grain(rng, size_of(image)), gain, -128 * gain)


def _soften(image: Image, em: float, rng: Rng, settings: CameraSettings) -> Image:
    # Each blur leaves less room for the next: all three at full strength would erase the text.
    room = 1.0
    if rng.chance(settings.motion):
        image = _streaked(image, em * rng.within(settings.motion_by), rng.within((0, math.pi)))
        room *= 0.6
    if rng.chance(settings.low_resolution):
        scale = rng.within(settings.resolution) / em / room
        if scale < 1:
            width, height = size = size_of(image)
            small = max(round(width * scale), 2), max(round(height * scale), 2)
            image = cv2.resize(cv2.resize(blurred(image, 0.35 / scale), small), size)
            room *= 0.6
    if rng.chance(settings.defocus):
        image = blurred(image, room * em * rng.within(settings.defocus_by))
    return image


def _overexposed(image: Image, rng: Rng, strength: float) -> Image:
    """Its brightest parts pass white, and its mean gets less than halfway there."""
    means, deviations = cv2.meanStdDev(image[::2])
    mean, deviation = means.item(1), deviations.item(1) + 10
    target = mean + (255 - mean) * strength * rng.within((0, 0.45))
    gain = min(max((255 - target) / deviation * rng.within((0.7, 1.4)), 1.1), 1 + 2 * strength**2)
    return cv2.addWeighted(image, gain, image, 0, target - gain * mean)


def _streaked(image: Image, length: float, angle: float) -> Image:
    reach = math.ceil(length / 2)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    for step in range(-2 * reach, 2 * reach + 1):
        along = length * step / (4 * reach or 1)
        kernel[reach + round(along * math.sin(angle)), reach + round(along * math.cos(angle))] += 1
    return cv2.filter2D(image, -1, kernel / kernel.sum())
