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
    block: Block, warp: Warp, size: Size, echoes: Sequence[tuple[float, float]] = ()
) -> list[Stencil]:
    """The ink of `block` in a picture of `size`, then that of a copy at each flat offset."""
    across, down = warp.stretch(block.box)
    scale, outline = max(across, down) * _OVERSAMPLE, block.style.outline
    if outline:
        reach = math.ceil(outline * scale)
        scale = reach / outline  # The outline is then a whole number of pixels wide.
    flat, (left, top, right, bottom) = draw_flat(block, scale)
    layers = [flat]
    if outline:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
        layers.append(cv2.dilate(flat, disc))
    x, y = across * _OVERSAMPLE / scale, down * _OVERSAMPLE / scale
    if min(x, y) < 0.7:  # The warp alone would skip over thin strokes.
        shrunk = math.ceil(flat.shape[1] * x), math.ceil(flat.shape[0] * y)
        layers = [cv2.resize(layer, shrunk, interpolation=cv2.INTER_AREA) for layer in layers]

    stencils = []
    for x, y in ((0, 0), *echoes):
        seen = [
            warp.pixels(one, (left + x, top + y, right + x, bottom + y), size) for one in layers
        ]
        stencils.append(Stencil(seen[0], seen[-1]))
    return stencils


def draw_flat(block: Block, scale: float) -> tuple[Mask, Box]:
    """The letters at `scale` pixels to the em, and the box of the flat plane that they cover."""
    width, height = math.ceil(block.width * scale) + 2, math.ceil(block.height * scale) + 2
    raster = hb.RasterDraw()
    for glyphs, placement in block.rows:
        xx, yx, xy, yy, dx, dy = [value * scale for value in placement]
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
