"""The light that falls on a finished picture."""

import math

import cv2
import numpy as np

from synthgen.geometry import Image, fill
from synthgen.paint import fields
from synthgen.paint.coat import blurred, coat, darken, plain, size_of
from synthgen.recipe.look import LightSettings
from synthgen.rng import Rng

_BELL = cv2.getGaussianKernel(24, 3.5)
_SPOT = np.rint(255 * _BELL @ _BELL.T / _BELL.max() ** 2).astype(np.uint8)


def illuminate(
    image: Image, em: float, rng: Rng, settings: LightSettings, strength: float = 1.0
) -> Image:
    """`em` is the text's size in pixels."""
    width, height = size = size_of(image)
    if rng.chance(settings.uneven):
        patches = fields.clouds(rng, size, max(size) * rng.within((0.3, 1.5)))
        depth = strength * rng.within((0.1, 0.6))
        light = cv2.convertScaleAbs(patches, alpha=depth / 2, beta=128 - 80 * depth)
        image = cv2.multiply(image, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 128)
    if rng.chance(settings.shade):
        angle = rng.within((0, math.tau))
        x, y = (width + height) * math.cos(angle), (width + height) * math.sin(angle)
        half_plane = np.array(((x, y), (-x, -y), (-x - y, x - y), (x - y, x + y)))
        shade = fill(size, half_plane + (width * rng.random(), height * rng.random()))
        shade = blurred(shade, rng.within((0.5, 3)))
        image = darken(image, shade, strength * rng.within((0.2, 0.5)))
    if rng.chance(settings.glow):
        image = glow(image, em, rng, strength)
    if rng.chance(settings.glare):
        x, y = (em * rng.log_within((3, 12)) / len(_SPOT) for _ in "xy")
        left, top = (
            width * rng.random() - x * len(_SPOT) / 2,
            height * rng.random() - y * len(_SPOT) / 2,
        )
        spot = cv2.warpAffine(_SPOT, np.array(((x, 0, left), (0, y, top))), size)
        image = coat(image, spot, plain(size, (255, 252, 240)), rng.within((0.3, 0.85)))
    if rng.chance(settings.dull):
        gain = 1 - strength * rng.within((0, 0.55))
        haze = (1 - gain) * rng.low_within((0, 200))
        red, green, blue = (gain * (1 + rng.around_zero(0.12 * strength)) for _ in range(3))
        rows = (red, 0, 0, haze), (0, green, 0, haze), (0, 0, blue, haze)
        image = cv2.transform(image, np.array(rows))
    return image


def glow(image: Image, em: float, rng: Rng, strength: float) -> Image:
    """A halo round whatever is brighter than the mean."""
    width, height = size = size_of(image)
    step = max(em * rng.within((0.06, 0.25)), 1)
    small = cv2.resize(image, (math.ceil(width / step), math.ceil(height / step)))
    halo = blurred(cv2.subtract(small, np.array(cv2.mean(small))), 1.2)
    return cv2.addWeighted(image, 1, cv2.resize(halo, size), strength * rng.within((0.5, 1.6)), 0)


def nightfall(image: Image, rng: Rng) -> Image:
    """Dark, but for the brightest parts, which pass for lamps and windows."""
    levels, floor = np.linspace(0, 1, 256), rng.within((0.15, 0.45))
    curve = 255 * levels * (floor + (1 - floor) * levels ** rng.within((3, 8)))
    return cv2.LUT(image, curve.astype(np.uint8))


def recolour(image: Image, rng: Rng, strength: float) -> Image:
    """The same photo on another day: exposure, contrast, saturation and white balance."""
    saturation = 1 + strength * rng.within((-0.8, 0.8))
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    contrast = 1 + strength * rng.within((-0.4, 0.3))
    gains = np.array([[contrast * (1 + strength * rng.within((-0.15, 0.15)))] for _ in range(3)])
    lift = 118 * (1 - contrast) + strength * rng.within((-30, 30))
    return cv2.transform(image, np.hstack((gains * mix, np.full((3, 1), lift))))
