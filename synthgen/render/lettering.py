"""Puts one block of text on a picture: the step that crops and scenes share."""

from collections.abc import Sequence

import cv2

from synthgen.geometry import Image, Mask, corners, fill
from synthgen.paint.coat import size_of
from synthgen.paint.letters import Finish, paint_letters
from synthgen.recipe.model import Recipe
from synthgen.render.steps import Steps
from synthgen.rng import Rng
from synthgen.typeset.layout import Block
from synthgen.typeset.raster import Stencil, rasterise
from synthgen.warp import Warp

UNDERLINE_REACH = 0.2


def letter(
    canvas: Image,
    block: Block,
    warp: Warp,
    stretch: tuple[float, float],
    rng: Rng,
    recipe: Recipe,
    finish: Finish,
    echoes: Sequence[tuple[float, float]] = (),
) -> Steps[tuple[Image, Stencil]]:
    """The painted canvas and the block's own ink. Copies at `echoes` get paint but no label.

    `stretch` is `warp.stretch(block.box)`.
    """
    size = size_of(canvas)
    em = block.seen_size(*stretch)
    own, *others = rasterise(block, warp, stretch, size, echoes)
    face, whole = own
    yield
    # Under one character a rule could be a stroke of it: 一 would read as 二.
    may_underline = len(block.text) > 1 and "_" not in block.text and not block.style.vertical
    if rng.chance(recipe.type.underline) and may_underline:
        rule = _underline(block, warp, size, rng)
        others.append(Stencil(rule, rule))
    for other in others:
        face = cv2.max(face, other.face)
        whole = cv2.max(whole, other.whole) if block.style.outline else face
    painted = paint_letters(canvas, face, whole, em / block.style.detail, rng, recipe.ink, finish)
    return painted, own


def _underline(block: Block, warp: Warp, size: tuple[int, int], rng: Rng) -> Mask:
    left, _, right, bottom = block.box
    top = bottom + UNDERLINE_REACH * rng.within((0.25, 0.6))
    bottom = top + UNDERLINE_REACH * rng.within((0.1, 0.4))
    return fill(size, warp.polygons(corners((left, top, right, bottom))[None])[0])
