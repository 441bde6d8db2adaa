"""The light that falls on a finished picture. Lengths are in pixels."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.geometry import Image, Matrix, Points, Size, fill
from synthgen.paint import fields
from synthgen.paint.coat import blurred, coat, darken, plain, size_of
from synthgen.recipe.look import LightSettings
from synthgen.rng import Rng

_BELL = cv2.getGaussianKernel(24, 3.5)
_SPOT = np.rint(255 * _BELL @ _BELL.T / _BELL.max() ** 2).astype(np.uint8)
_DIM_CONTRAST = 18, 55  # grey levels that are left between ink and ground


@dataclass(slots=True)
class Lighting:
    """None is off."""

    uneven: tuple[float, float, float] | None = None
    """Where its field is cut, the size of its patches, and their depth."""
    shade: tuple[Points, float, float] | None = None
    """A shadow's outline, softness and darkness."""
    glow: tuple[float, float] | None = None
    """Reach and strength."""
    glare: tuple[Matrix, float] | None = None
    """Where the spot goes, and its opacity."""
    tone: tuple[float, float, float, float] | None = None
    """A gain for each channel, and the haze that is added."""


def plan_lighting(
    rng: Rng,
    size: Size,
    em: float,
    settings: LightSettings,
    strength: float = 1.0,
    contrast: float = 0,
) -> Lighting:
    """`em` is the text's size. A picture is made dim only if its text's `contrast` is known."""
    (width, height), lighting = size, Lighting()
    if rng.chance(settings.uneven):
        blob = max(size) * rng.within((0.3, 1.5))
        lighting.uneven = rng.random(), blob, strength * rng.within((0.1, 0.6))
    if rng.chance(settings.shade):
        angle = rng.within((0, math.tau))
        x, y = (width + height) * math.cos(angle), (width + height) * math.sin(angle)
        half_plane = np.array(((x, y), (-x, -y), (-x - y, x - y), (x - y, x + y)))
        outline = half_plane + (width * rng.random(), height * rng.random())
        lighting.shade = outline, rng.within((0.5, 3)), strength * rng.within((0.2, 0.5))
    if rng.chance(settings.glow):
        lighting.glow = plan_glow(rng, em, strength)
    if rng.chance(settings.glare):
        x, y = (em * rng.log_within((3, 12)) / len(_SPOT) for _ in "xy")
        left = width * rng.random() - x * len(_SPOT) / 2
        top = height * rng.random() - y * len(_SPOT) / 2
        lighting.glare = np.array(((x, 0, left), (0, y, top))), rng.within((0.3, 0.85))
    if contrast and rng.chance(settings.dim):
        gain = min(rng.within(_DIM_CONTRAST) / contrast, 1)
        haze = (1 - gain) * rng.within(rng.pick(((0, 50), (10, 110), (90, 240))))
    elif rng.chance(settings.dull):
        gain = 1 - strength * rng.within((0, 0.55))
        haze = (1 - gain) * rng.low_within((0, 200))
    else:
        return lighting
    red, green, blue = [gain * (1 + rng.around_zero(0.12 * strength)) for _ in range(3)]
    lighting.tone = red, green, blue, haze
    return lighting


def illuminate(image: Image, lighting: Lighting) -> Image:
    size = size_of(image)
    if lighting.uneven:
        at, blob, depth = lighting.uneven
        patches = fields.clouds(at, size, blob)
        light = cv2.convertScaleAbs(patches, alpha=depth / 2, beta=128 - 80 * depth)
        image = cv2.multiply(image, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 128)
    if lighting.shade:
        outline, softness, darkness = lighting.shade
        image = darken(image, blurred(fill(size, outline), softness), darkness)
    if lighting.glow:
        image = glow(image, *lighting.glow)
    if lighting.glare:
        spot = cv2.warpAffine(_SPOT, lighting.glare[0], size)
        image = coat(image, spot, plain(size, (255, 252, 240)), lighting.glare[1])
    if lighting.tone:
        red, green, blue, haze = lighting.tone
        rows = (red, 0, 0, haze), (0, green, 0, haze), (0, 0, blue, haze)
        image = cv2.transform(image, np.array(rows))
    return image


def plan_glow(rng: Rng, em: float, strength: float) -> tuple[float, float]:
    return max(em * rng.within((0.06, 0.25)), 1), strength * rng.within((0.5, 1.6))


def glow(image: Image, reach: float, strength: float) -> Image:
    """A halo round whatever is brighter than the mean."""
    width, height = size = size_of(image)
    small = cv2.resize(image, (math.ceil(width / reach), math.ceil(height / reach)))
    halo = blurred(cv2.subtract(small, np.array(cv2.mean(small))), 1.2)
    return cv2.addWeighted(image, 1, cv2.resize(halo, size), strength, 0)


def plan_night(rng: Rng) -> Image:
    """A table of levels: dark, but for the brightest parts, which pass for lamps and windows."""
    levels, floor = np.linspace(0, 1, 256), rng.within((0.15, 0.45))
    curve: Image = 255 * levels * (floor + (1 - floor) * levels ** rng.within((3, 8)))
    return curve.astype(np.uint8)


def plan_recolouring(rng: Rng, strength: float) -> Matrix:
    """For `cv2.transform`: the same photo with another exposure, saturation and white balance."""
    saturation = 1 + strength * rng.within((-0.8, 0.8))
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    contrast = 1 + strength * rng.within((-0.4, 0.3))
    gains = np.array([[contrast * (1 + strength * rng.within((-0.15, 0.15)))] for _ in range(3)])
    lift = 118 * (1 - contrast) + strength * rng.within((-30, 30))
    return np.hstack((gains * mix, np.full((3, 1), lift)))
