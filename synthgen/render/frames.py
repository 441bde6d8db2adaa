"""A small board with a rim, round the text of a crop."""

import cv2

from synthgen.geometry import Image, Mask, corners, fill
from synthgen.paint.coat import coat, mean_colour, plain, size_of
from synthgen.paint.colour import ink_colour, with_grey_level
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng
from synthgen.typeset.layout import Block
from synthgen.warp import Warp


def frame(canvas: Image, block: Block, warp: Warp, rng: Rng, settings: InkSettings) -> Image:
    """Keeps `canvas` under a straight block, and covers the rest with a rim and what holds it."""
    size, (_, _, right, bottom) = size_of(canvas), block.box
    right, bottom = right + rng.within((0.05, 0.2)), bottom + rng.within((0.07, 0.22))

    def beyond(reach: float) -> Mask:
        x, y = right + reach, bottom + reach
        return cv2.bitwise_not(fill(size, warp.points(corners((-x, -y, x, y)))))

    rim = plain(size, ink_colour(rng, settings, mean_colour(canvas)))
    canvas = coat(canvas, beyond(0), rim, rng.within((0.4, 1)))
    reach = rng.within((0.02, 0.07))
    for _ in range(2):  # The holder, then whatever that is fixed to.
        colour = with_grey_level(rng, rng.low_within((10, 240)), settings.colourful)
        canvas = coat(canvas, beyond(reach), plain(size, colour))
        reach += rng.within((0.04, 0.3))
    return canvas
