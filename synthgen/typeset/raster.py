"""A block's ink as pixels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import uharfbuzz as hb

from synthgen.geometry import Box, Mask, Size
from synthgen.typeset.layout import Block
from synthgen.warp import Warp

# Drawing a little larger than the picture keeps the warp from softening the edges.
_OVERSAMPLE = 1.15


class Stencil(NamedTuple):
    face: Mask
    """The letters themselves."""
    whole: Mask
    """The letters with their outline; the same array when there is none."""


def rasterise(
    block: Block,
    warp: Warp,
    stretch: tuple[float, float],
    size: Size,
    echoes: Sequence[tuple[float, float]] = (),
) -> list[Stencil]:
    """The ink of `block` in a picture of `size`, then that of a copy at each flat offset."""
    across, down = stretch[0] * _OVERSAMPLE, stretch[1] * _OVERSAMPLE
    disc = None
    if outline := block.style.outline:
        # At these scales the outline is a whole number of pixels wide.
        x_reach, y_reach = math.ceil(outline * across), math.ceil(outline * down)
        across, down = x_reach / outline, y_reach / outline
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * x_reach + 1, 2 * y_reach + 1))
    face, (left, top, right, bottom) = draw_flat(block, across, down)
    whole = face if disc is None else cv2.dilate(face, disc)
    stencils = []
    for x, y in ((0, 0), *echoes):
        box = left + x, top + y, right + x, bottom + y
        seen = warp.pixels(face, box, size)
        stencils.append(Stencil(seen, seen if disc is None else warp.pixels(whole, box, size)))
    return stencils


def draw_flat(block: Block, across: float, down: float) -> tuple[Mask, Box]:
    """The letters at so many pixels to the em, and the box of the flat plane that they cover."""
    width, height = math.ceil(block.width * across) + 2, math.ceil(block.height * down) + 2
    raster = hb.RasterDraw()
    for glyphs, (xx, yx, xy, yy, dx, dy) in block.rows:
        xx, xy, dx = xx * across, xy * across, dx * across + width / 2
        yx, yy, dy = yx * down, yy * down, dy * down + height / 2
        for font, glyph, x, y, on_its_back in glyphs:
            unit = font.unit
            x, y = xx * x + xy * y + dx, yx * x + yy * y + dy
            if on_its_back:
                raster.transform = (-xy * unit, -yy * unit, -xx * unit, -yx * unit, x, y)
            else:
                raster.transform = (xx * unit, yx * unit, -xy * unit, -yy * unit, x, y)
            raster.draw_glyph(font.shaper, glyph)
    raster.extents = hb.RasterExtents(0, 0, width, height, width)
    mask = np.frombuffer(raster.render().buffer, np.uint8).reshape(height, width)
    x, y = width / 2 / across, height / 2 / down
    return mask, (-x, -y, x, y)
