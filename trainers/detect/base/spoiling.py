"""A training view as another camera, in other light, might have seen it. Nothing moves."""

import cv2
import numpy as np

from synthgen.geometry import Image
from synthgen.rng import Rng


def spoil(image: Image, rng: Rng) -> Image:
    """A few hundred photos have few colours, and real text is often fainter and softer."""
    colours = np.eye(3)[rng.sample(range(3), 3) if rng.chance(0.5) else slice(None)]
    saturation, contrast = rng.within((0.2, 1.5)), rng.log_within((0.45, 1.3))
    contrast *= -1 if rng.chance(0.15) else 1
    matrix = contrast * (saturation * colours + (1 - saturation) / 3)
    offsets = (
        128 * (1 - contrast)
        + rng.within((-45, 35))
        + np.array([rng.around_zero(20) for _ in "rgb"])
    )
    image = cv2.transform(image, np.column_stack((matrix, offsets)))
    if rng.chance(0.25):
        image = cv2.GaussianBlur(image, (0, 0), rng.within((0.5, 1.6)))
    elif rng.chance(0.25):
        image = cv2.blur(image, rng.pick(((3, 1), (5, 1), (7, 1), (1, 3), (1, 5))))
    elif rng.chance(0.3):
        image = cv2.addWeighted(image, 2, cv2.GaussianBlur(image, (0, 0), 1.2), -1, 0)
    if rng.chance(0.3):
        grain = np.random.default_rng(rng.getrandbits(32)).integers(0, 256, image.shape, np.uint8)
        strength = rng.within((0.02, 0.1))
        image = cv2.addWeighted(image, 1, grain, strength, -128 * strength)
    return image
