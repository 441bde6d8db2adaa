"""Colours, from a palette or at random. Grey levels always differ, so text reads in greyscale."""

import colorsys
import math

from synthgen.paint.palette import Colour as Colour
from synthgen.paint.palette import palette_of
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng

LUMA = (0.299, 0.587, 0.114)

# Signs are mostly red, yellow, blue and green.
_HUES = (0.0, 0.0, 0.98, 0.06, 0.11, 0.14, 0.15, 0.33, 0.42, 0.55, 0.6, 0.62, 0.65, 0.9)


def luma(colour: Colour) -> float:
    return LUMA[0] * colour[0] + LUMA[1] * colour[1] + LUMA[2] * colour[2]


def scaled(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return red, green, blue


def with_grey_level(rng: Rng, level: float, colourful: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb((rng.pick(_HUES) + rng.around_zero(0.08)) % 1, 1, 255)
    own = luma((red, green, blue))
    # The furthest from grey that this hue can be at this level.
    room = min(level / own, (255 - level) / (255 - own))
    chroma = room * (rng.within((0.35, 1)) if rng.chance(colourful) else rng.within((0, 0.12)))
    grey = level - own * chroma
    return grey + red * chroma, grey + green * chroma, grey + blue * chroma


def ground_colour(rng: Rng, settings: InkSettings) -> Colour:
    """A colour for a board."""
    if rng.chance(settings.fitted):
        return palette_of(settings).grounds.draw(rng)
    # Light or dark more often than in between.
    level = rng.within(rng.pick(((200, 255), (170, 250), (10, 90), (30, 120), (80, 190))))
    return with_grey_level(rng, level, settings.colourful)


def ink_colour(rng: Rng, settings: InkSettings, ground: Colour) -> Colour:
    """A colour that stands out from `ground`."""
    if rng.chance(settings.fitted):
        return _apart(palette_of(settings).inks.draw(rng, ground), ground, settings)
    return _contrasting(rng, settings, ground)


def outline_colour(rng: Rng, settings: InkSettings, ground: Colour, ink: Colour) -> Colour:
    """A colour that `ink` stands out from, and that shows on `ground` if the palette has one."""
    if rng.chance(settings.fitted) and (outlines := palette_of(settings).outlines):
        first, second = outlines.draw(rng, ink), outlines.draw(rng, ink)
        shows = math.dist(first, ground) > math.dist(second, ground)
        return _apart(first if shows else second, ink, settings)
    return _contrasting(rng, settings, ink)


def _apart(colour: Colour, other: Colour, settings: InkSettings) -> Colour:
    """`colour`, made just enough lighter or darker to keep `ink.contrast` with `other`."""
    own, level, (least, most) = luma(colour), luma(other), settings.contrast
    if least <= abs(own - level) <= most:
        return colour
    step = math.copysign(least if abs(own - level) < least else most, own - level)
    if not 0 <= level + step <= 255:
        step = math.copysign(step, 127.5 - level)
    wanted = min(max(level + step, 0), 255)
    if wanted <= own:
        return scaled(colour, wanted / own if own else 0)
    kept = (255 - wanted) / (255 - own)
    white = 255 * (1 - kept)
    return colour[0] * kept + white, colour[1] * kept + white, colour[2] * kept + white


def _contrasting(rng: Rng, settings: InkSettings, ground: Colour) -> Colour:
    level, (least, most) = luma(ground), settings.contrast
    darker, lighter = max(level - least, 0) ** 2, max(255 - level - least, 0) ** 2
    dark = rng.random() * (darker + lighter) < darker if darker + lighter else level > 127
    room = level if dark else 255 - level
    top = min(most, room)
    contrast = top - rng.low_within((0, max(top - least, 0)))
    return with_grey_level(rng, level - contrast if dark else level + contrast, settings.colourful)


def akin(rng: Rng, colour: Colour, other: Colour) -> Colour:
    """Any hue that stands out from `other` the way that `colour` does, and at least 0.6 as far."""
    own, level = luma(colour), luma(other)
    end = 245 if own > level else 10
    near = level + 0.6 * (own - level)
    far = max(end, own) if own > level else min(end, own)
    return with_grey_level(rng, min(max(rng.within((near, far)), 0), 255), 0.9)
