"""The light that falls on a finished picture."""

import math

import cv2
import numpy as np

from synthgen.geometry import Image, fill
from synthgen.paint import fields
from synthgen.paint.coat import blurred, darken, size_of
from synthgen.recipe.look import LightSettings
from synthgen.rng import Rng


def illuminate(image: Image, rng: Rng, settings: LightSettings, strength: float = 1.0) -> Image:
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
    if rng.chance(settings.dull):
        gain = 1 - strength * rng.within((0, 0.55))
        haze = (1 - gain) * rng.low_within((0, 200))
        red, green, blue = (gain * (1 + rng.around_zero(0.12 * strength)) for _ in range(3))
        rows = (red, 0, 0, haze), (0, green, 0, haze), (0, 0, blue, haze)
        image = cv2.transform(image, np.array(rows))
    return image


def recolour(image: Image, rng: Rng, strength: float) -> Image:
    """The same photo on another day: exposure, contrast, saturation and white balance."""
    saturation = 1 + strength * rng.within((-0.8, 0.8))
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    contrast = 1 + strength * rng.within((-0.4, 0.3))
    gains = np.array([[contrast * (1 + strength * rng.within((-0.15, 0.15)))] for _ in range(3)])
    lift = 118 * (1 - contrast) + strength * rng.within((-30, 30))
    return cv2.transform(image, np.hstack((gains * mix, np.full((3, 1), lift))))
