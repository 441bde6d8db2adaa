"""Colours, chosen by their grey level first so that text also reads in greyscale."""

import colorsys

from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng

Colour = tuple[float, float, float]
LUMA = (0.299, 0.587, 0.114)

# Signs are mostly red, yellow, blue and green.
_HUES = (0.0, 0.0, 0.98, 0.06, 0.11, 0.14, 0.15, 0.33, 0.42, 0.55, 0.6, 0.62, 0.65, 0.9)


def luma(colour: Colour) -> float:
    return LUMA[0] * colour[0] + LUMA[1] * colour[1] + LUMA[2] * colour[2]


def scaled(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


def with_grey_level(rng: Rng, level: float, colourful: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb((rng.pick(_HUES) + rng.around_zero(0.08)) % 1, 1, 255)
    own = luma((red, green, blue))
    # The furthest from grey that this hue can be at this level.
    room = min(level / own, (255 - level) / (255 - own))
    chroma = room * (rng.within((0.35, 1)) if rng.chance(colourful) else rng.within((0, 0.12)))
    grey = level - own * chroma
    return grey + red * chroma, grey + green * chroma, grey + blue * chroma


def ground_colour(rng: Rng, settings: InkSettings) -> Colour:
    """A colour for a board: light or dark more often than in between."""
    level = rng.within(rng.pick(((200, 255), (170, 250), (10, 90), (30, 120), (80, 190))))
    return with_grey_level(rng, level, settings.colourful)


def ink_colour(rng: Rng, settings: InkSettings, ground: Colour) -> Colour:
    """A colour that stands out from `ground`."""
    level, (least, most) = luma(ground), settings.contrast
    darker, lighter = max(level - least, 0) ** 2, max(255 - level - least, 0) ** 2
    dark = rng.random() * (darker + lighter) < darker if darker + lighter else level > 127
    room = level if dark else 255 - level
    top = min(most, room)
    contrast = top - rng.low_within((0, max(top - least, 0)))
    return with_grey_level(rng, level - contrast if dark else level + contrast, settings.colourful)
