"""Letters on a ground: shadow, sides, outline and face."""

import math
from typing import NamedTuple

import cv2

from synthgen.geometry import Image, Mask
from synthgen.paint import fields
from synthgen.paint.camera import noisy
from synthgen.paint.coat import (
    blurred,
    cloned,
    coat,
    darken,
    mean_colour,
    moved,
    plain,
    size_of,
    tinted,
)
from synthgen.paint.colour import Colour, ink_colour, luma, mixed, outline_colour, scaled
from synthgen.recipe.ink import InkSettings
from synthgen.rng import Rng


class Finish(NamedTuple):
    """How paint meets a photo, whose softness and grain it has to match."""

    blur: float = 0
    noise: float = 0
    flat: bool = False
    """With no relief, as on a floor."""
    poisson: bool = False
    """Blended by gradients, and not by coats."""


def paint_letters(
    canvas: Image,
    face: Mask,
    whole: Mask,
    em: float,
    rng: Rng,
    settings: InkSettings,
    finish: Finish,
) -> Image:
    """Paints `face`, and an outline where `whole` is another, larger mask. `em` is in pixels.

    Every coat takes the shading and texture of the canvas.
    """
    if finish.poisson:
        blank = plain(size_of(canvas), mean_colour(canvas, whole))
        letters = paint_letters(
            blank, face, whole, em, rng, settings, finish._replace(poisson=False)
        )
        return cloned(letters, canvas)
    surface = canvas
    ground = mean_colour(surface, whole)
    level, relief = luma(ground), rng.within((0.35, 0.85))
    ink = ink_colour(rng, settings, ground)

    def lay(canvas: Image, mask: Mask, colour: Colour) -> Image:
        paint = noisy(tinted(surface, level, colour, relief), rng, finish.noise)
        return coat(canvas, blurred(mask, finish.blur), paint)

    shadow, raised = rng.chance(settings.shadow), rng.chance(settings.extrusion)
    if (shadow or raised) and not finish.flat:
        depth, angle = em * rng.within(settings.depth), rng.within((-0.4, math.pi + 0.4))
        x, y = depth * math.cos(angle), depth * math.sin(angle)
        # Dark letters would run together with anything as dark beside them.
        light_letters = luma(ink) > level
        if shadow:
            cast = blurred(moved(whole, x, y), finish.blur + depth * rng.within((0, 0.7)))
            canvas = darken(canvas, cast, rng.within((0.4, 0.9) if light_letters else (0.15, 0.4)))
        if raised:
            side = (
                scaled(ink, rng.within((0.1, 0.45))) if light_letters else mixed(ink, ground, 0.55)
            )
            canvas = lay(canvas, _swept(whole, x, y), side)
    if whole is not face:
        canvas = lay(canvas, whole, outline_colour(rng, settings, ground, ink))
    if rng.chance(settings.texture):
        face = _worn(face, em, rng)
    return lay(canvas, face, ink)


def _swept(mask: Mask, x: float, y: float) -> Mask:
    """Everything that `mask` covers on its way to (x, y), in steps that double."""
    for halvings in range(max(math.ceil(math.log2(math.hypot(x, y) + 1)), 1), 0, -1):
        mask = cv2.max(mask, moved(mask, x / 2**halvings, y / 2**halvings))
    return mask


def _worn(face: Mask, em: float, rng: Rng) -> Mask:
    wear = fields.clouds(rng, size_of(face), em * rng.log_within((0.05, 1.5)))
    kept = cv2.convertScaleAbs(wear, alpha=-rng.within((0.15, 0.55)), beta=255)
    return cv2.multiply(face, kept, scale=1 / 255)
