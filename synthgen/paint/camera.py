"""The lens, the sensor and the file. Nothing here moves the picture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.geometry import Image
from synthgen.paint import fields
from synthgen.paint.coat import blurred, size_of
from synthgen.recipe.look import CameraSettings
from synthgen.rng import Rng

_BEFORE_BLUR = 3  # times the noise, most of which the blur takes away
# The straight part keeps dark levels apart in eight bits.
_LEVELS = np.linspace(0, 1, 256)
_LIGHT = 0.3 * _LEVELS + 0.7 * _LEVELS**3
_TO_LIGHT = np.rint(255 * _LIGHT).astype(np.uint8)
_FROM_LIGHT = np.rint(255 * np.interp(_LEVELS, _LIGHT, _LEVELS)).astype(np.uint8)


@dataclass(slots=True)
class Shot:
    """How one picture is taken and stored. Lengths are in pixels, and 0 or None is off."""

    quality: int = 0
    """Of the JPEG; 0 stores a PNG."""
    motion: tuple[float, float] | None = None
    """Length and angle."""
    reduction: float = 0
    """The scale that the picture is enlarged from."""
    defocus: float = 0
    bloom: bool = False
    overexposure: tuple[float, float, float] | None = None
    """How far its mean goes towards white, how hard it clips, and the most gain."""
    sharpening: tuple[float, float] | None = None
    """Amount and radius."""
    noise: float = 0
    grain: float = 0
    denoised: bool = False


def plan_file(rng: Rng, settings: CameraSettings) -> Shot:
    """A shot that only stores the picture."""
    if not settings.enabled or settings.format == "png":
        return Shot()
    lowest, highest = settings.quality
    return Shot(highest - round(rng.low_within((0, highest - lowest))))


def plan_shot(rng: Rng, em: float, settings: CameraSettings, strength: float = 1.0) -> Shot:
    """Blur is in proportion to `em`, the text's size in pixels."""
    shot = plan_file(rng, settings)
    if not settings.enabled:
        return shot
    # Each blur leaves less room for the next: all three at full strength would erase the text.
    room = 1.0
    if rng.chance(settings.motion):
        shot.motion = em * rng.within(settings.motion_by), rng.within((0, math.pi))
        room *= 0.6
    if rng.chance(settings.low_resolution):
        scale = rng.within(settings.resolution) / em / room
        if scale < 1:
            shot.reduction, room = scale, room * 0.6
    if rng.chance(settings.defocus):
        shot.defocus = room * em * rng.within(settings.defocus_by)
    if rng.chance(settings.overexposed):
        lift = strength * rng.within((0, 0.45))
        shot.overexposure = lift, rng.within((0.7, 1.4)), 1 + 2 * strength**2
    if rng.chance(settings.sharpen):
        shot.sharpening = rng.within((0.4, 1.4)), 0.6 + em / 30
    shot.noise, shot.grain = rng.low_within(settings.noise), rng.random()
    if shot.reduction or shot.defocus > 0.6:
        shot.bloom, shot.denoised = rng.chance(settings.bloom), rng.chance(settings.denoised)
    return shot


def photograph(image: Image, shot: Shot) -> Image:
    if shot.denoised:
        image = noisy(image, shot.grain, _BEFORE_BLUR * shot.noise)
    if shot.bloom:
        image = cv2.LUT(image, _TO_LIGHT)
    if shot.motion:
        image = _streaked(image, *shot.motion)
    if scale := shot.reduction:
        width, height = size = size_of(image)
        small = max(round(width * scale), 2), max(round(height * scale), 2)
        image = cv2.resize(cv2.resize(blurred(image, 0.35 / scale), small), size)
    image = blurred(image, shot.defocus)
    if shot.bloom:
        image = cv2.LUT(image, _FROM_LIGHT)
    if shot.overexposure:
        image = _overexposed(image, *shot.overexposure)
    if shot.sharpening:
        amount, radius = shot.sharpening
        image = cv2.addWeighted(image, 1 + amount, blurred(image, radius), -amount, 0)
    return image if shot.denoised else noisy(image, shot.grain, shot.noise)


def encode(image: Image, shot: Shot) -> bytes:
    image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    if not shot.quality:
        return cv2.imencode(".png", image)[1].tobytes()
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, shot.quality))[1].tobytes()


def noisy(image: Image, at: float, deviation: float) -> Image:
    if deviation < 0.5:
        return image
    gain = deviation / fields.GRAIN_DEVIATION
    return cv2.addWeighted(image, 1, fields.grain(at, size_of(image)), gain, -128 * gain)


def _overexposed(image: Image, lift: float, clipping: float, most: float) -> Image:
    """Its brightest parts pass white, and its mean gets less than halfway there."""
    means, deviations = cv2.meanStdDev(image[::2])
    mean, deviation = means.item(1), deviations.item(1) + 10
    target = mean + (255 - mean) * lift
    gain = min(max((255 - target) / deviation * clipping, 1.1), most)
    return cv2.addWeighted(image, gain, image, 0, target - gain * mean)


def _streaked(image: Image, length: float, angle: float) -> Image:
    reach = math.ceil(length / 2)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    for step in range(-2 * reach, 2 * reach + 1):
        along = length * step / (4 * reach or 1)
        kernel[reach + round(along * math.sin(angle)), reach + round(along * math.cos(angle))] += 1
    return cv2.filter2D(image, -1, kernel / kernel.sum())
