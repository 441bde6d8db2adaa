"""A block's ink as pixels."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import uharfbuzz as hb

from synthgen.geometry import Box, Mask, Size, Warp
from synthgen.typeset.layout import Block

# Drawing a little larger than the picture keeps the warp from softening the edges.
_OVERSAMPLE = 1.25


class Stencil(NamedTuple):
    face: Mask
    """The letters themselves."""
    whole: Mask
    """The letters with their outline; the same array when there is none."""


def rasterise(block: Block, warp: Warp, size: Size) -> Stencil:
    """The ink of `block` in a picture of `size`."""
    across, down = warp.stretch(block.box)
    scale, outline = max(across, down) * _OVERSAMPLE, block.style.outline
    if outline:
        reach = math.ceil(outline * scale)
        scale = reach / outline  # The outline is then a whole number of pixels wide.
    flat, box = draw_flat(block, scale)

    def seen(mask: Mask) -> Mask:
        x, y = (min(1.0, stretch * _OVERSAMPLE / scale) for stretch in (across, down))
        if min(x, y) < 0.7:  # The warp alone would skip over thin strokes.
            shrunk = math.ceil(mask.shape[1] * x), math.ceil(mask.shape[0] * y)
            mask = cv2.resize(mask, shrunk, interpolation=cv2.INTER_AREA)
        return warp.pixels(mask, box, size)

    face = seen(flat)
    if not outline:
        return Stencil(face, face)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
    return Stencil(face, seen(cv2.dilate(flat, disc)))


def draw_flat(block: Block, scale: float) -> tuple[Mask, Box]:
    """The letters at `scale` pixels to the em, and the box of the flat plane that they cover."""
    width, height = math.ceil(block.width * scale) + 2, math.ceil(block.height * scale) + 2
    raster = hb.RasterDraw()
    for glyphs, placement in block.rows:
        xx, yx, xy, yy, dx, dy = (value * scale for value in placement)
        dx, dy = dx + width / 2, dy + height / 2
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
    x, y = width / 2 / scale, height / 2 / scale
    return mask, (-x, -y, x, y)
