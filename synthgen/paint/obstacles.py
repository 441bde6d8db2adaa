"""Poles, wires and branches between the camera and the text."""

import math

import cv2
import numpy as np

from synthgen.geometry import Image, Mask, sixteenths
from synthgen.paint.coat import blurred, coat, moved, plain, size_of
from synthgen.paint.colour import Colour, scaled
from synthgen.rng import Rng

_STEPS = np.linspace(-1, 1, 9)[:, None]


def obstruct(image: Image, rng: Rng, thickness: float, colour: Colour) -> tuple[Image, Mask]:
    """A pole or a bent branch, `thickness` pixels wide, right across the picture; and its mask."""
    width, height = size = size_of(image)
    straight = rng.chance(0.5)
    lean = rng.around_zero(0.15) if straight else rng.within((-1, 1))
    along = np.array((math.sin(lean), math.cos(lean))) * height / math.cos(lean)
    bow = 0 if straight else rng.within((-0.6, 0.6)) * height
    line = (width * rng.random(), height / 2) + _STEPS * along + _STEPS**2 * (bow, 0)
    mask = np.zeros((height, width), np.uint8)
    cv2.polylines(mask, [sixteenths(line)], False, (255,), max(round(thickness), 1), cv2.LINE_AA, 4)
    image = coat(image, mask, plain(size, scaled(colour, 0.55)))
    lit = blurred(moved(mask, rng.pick((-0.4, 0.4)) * thickness, 0), thickness / 5)
    return coat(image, cv2.min(mask, lit), plain(size, colour)), mask
