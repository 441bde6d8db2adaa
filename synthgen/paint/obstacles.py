"""Poles, wires and branches between the camera and the text."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.geometry import Image, Mask, Points, Size, sixteenths
from synthgen.paint.coat import blurred, coat, moved, plain, size_of
from synthgen.paint.colour import Colour, scaled
from synthgen.rng import Rng

_STEPS = np.linspace(-1, 1, 9)[:, None]


@dataclass(slots=True)
class Obstacle:
    """A pole or a bent branch, right across the picture. Lengths are in pixels."""

    line: Points
    thickness: float
    lit_side: float


def plan_obstacle(rng: Rng, size: Size, thickness: float) -> Obstacle:
    width, height = size
    straight = rng.chance(0.5)
    lean = rng.around_zero(0.15) if straight else rng.within((-1, 1))
    along = np.array((math.sin(lean), math.cos(lean))) * height / math.cos(lean)
    bow = 0 if straight else rng.within((-0.6, 0.6)) * height
    line = (width * rng.random(), height / 2) + _STEPS * along + _STEPS**2 * (bow, 0)
    return Obstacle(line, thickness, rng.pick((-0.4, 0.4)) * thickness)


def obstruct(image: Image, obstacle: Obstacle, colour: Colour) -> tuple[Image, Mask]:
    """The picture with the obstacle in front, and what it hides."""
    size, thickness = size_of(image), max(round(obstacle.thickness), 1)
    mask = np.zeros(size[::-1], np.uint8)
    cv2.polylines(mask, [sixteenths(obstacle.line)], False, (255,), thickness, cv2.LINE_AA, 4)
    image = coat(image, mask, plain(size, scaled(colour, 0.55)))
    lit = blurred(moved(mask, obstacle.lit_side, 0), obstacle.thickness / 5)
    return coat(image, cv2.min(mask, lit), plain(size, colour)), mask
