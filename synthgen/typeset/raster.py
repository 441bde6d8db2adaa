"""A block's ink as pixels."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import regex
import uharfbuzz as hb

from synthgen.errors import Rejected
from synthgen.geometry import Box, Mask, Size
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.glyphs import GlyphSource
from synthgen.typeset.layout import Block
from synthgen.warp import Warp

# Drawing a little larger than the picture keeps the warp from softening the edges.
_OVERSAMPLE = 1.15
_FINE = 4  # OpenCV's own smoothing fattens thin shapes, so paths are drawn this much larger.
_CELL_ROOM = 0.6  # ems beside a block, for the unlit part of a 1
_POINTS = regex.compile(r"[.,:;·]")
_TWICE_DOTTED = "äëïöüÄÖÜёї:;"
_DOTTED = regex.compile(r"[ijі!?żėİäëïöüÄÖÜёї]")
_DOTTED_PAIR = regex.compile(_DOTTED.pattern * 2)


class Stencil(NamedTuple):
    face: Mask
    """The letters themselves."""
    whole: Mask
    """The letters with their outline; the same array when there is none."""


def rasterise(
    block: Block, warp: Warp, size: Size, stretch: tuple[float, float], labelled: bool = True
) -> Stencil:
    """The ink of `block` in a picture of `size`, drawn at about `stretch` pixels to the em.

    In `labelled` text, marks have to stay apart.
    """
    across, down = stretch[0] * _OVERSAMPLE, stretch[1] * _OVERSAMPLE
    disc = None
    if outline := block.style.outline:
        # At these scales the outline is a whole number of pixels wide.
        x_reach, y_reach = math.ceil(outline * across), math.ceil(outline * down)
        across, down = x_reach / outline, y_reach / outline
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * x_reach + 1, 2 * y_reach + 1))
    face, box = draw_flat(block, across, down)
    if labelled:
        _require_marks_apart(block, face, (across, down))
    seen = warp.pixels(face, box, size)
    return Stencil(seen, seen if disc is None else warp.pixels(cv2.dilate(face, disc), box, size))


def rasterise_unlit(block: Block, warp: Warp, size: Size) -> Mask | None:
    """The segments or dots that are off; None for a font."""
    if not isinstance(block.fonts, GlyphSource):
        return None
    flat, box = _draw_figures(block, block.fonts.pen, *warp.stretch(block.box), unlit=True)
    return warp.pixels(flat, box, size)


def draw_flat(block: Block, across: float, down: float) -> tuple[Mask, Box]:
    """The letters at so many pixels to the em, and the box of the flat plane that they cover."""
    if isinstance(block.fonts, GlyphSource):
        return _draw_figures(block, block.fonts.pen, across, down, unlit=False)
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


def _draw_figures(
    block: Block, pen: float, across: float, down: float, unlit: bool
) -> tuple[Mask, Box]:
    room = 2 * _CELL_ROOM * unlit
    width = math.ceil((block.width + room) * across) + 2
    height = math.ceil((block.height + room) * down) + 2
    x, y = width / 2 / across, height / 2 / down
    # At these scales the pen is round, and as wide as its row is large.
    scales = _FINE * max(across * block.style.width, down) * np.array((1 / block.style.width, 1))
    mask = np.zeros(np.rint(2 * scales * (x, y)).astype(int)[::-1], np.uint8)
    for figures, (xx, yx, xy, yy, dx, dy) in block.rows:
        paths = [path for figure in figures for path in (figure.unlit if unlit else figure.lit)]
        if not paths:
            continue
        points = (np.concatenate(paths) @ ((xx, yx), (xy, yy)) + (dx + x, dy + y)) * scales
        fixed, drawn, start = np.rint(16 * points - 8).astype(np.int32), [], 0
        for path in paths:
            drawn.append(fixed[start : (start := start + len(path))])
        if pen:
            thickness = max(round(pen * math.hypot(yx, yy) * scales.item(1)) - 1, 1)
            closed = len(paths[0]) == 1  # A lone point is drawn only as a loop.
            cv2.polylines(mask, drawn, closed, (255,), thickness, cv2.LINE_8, 4)
        else:
            for polygon in drawn:
                cv2.fillConvexPoly(mask, polygon, (255,), cv2.LINE_8, 4)
    double = cv2.resize(cv2.blur(mask, (3, 3)), (2 * width, 2 * height))
    return cv2.resize(double, (width, height)), (-x, -y, x, y)


def _require_marks_apart(block: Block, flat: Mask, scales: tuple[float, float]) -> None:
    """Thickening and tight tracking can fuse a point with a digit, or a dot with its letter."""
    font = block.fonts.only if isinstance(block.fonts, FontChoice) else None
    thickened = font.swell if font else block.style.embolden
    dots = (_DOTTED if thickened else _DOTTED_PAIR).search(block.text)
    if not dots and not _POINTS.search(block.text):
        return
    _, _, pieces, _ = cv2.connectedComponentsWithStats((flat > 64).view(np.uint8))
    spans = [(x, y, x + width, y + height) for x, y, width, height, _ in pieces[1:].tolist()]
    for char, row in zip(block.chars, block.char_rows, strict=True):
        dotted = dots and _DOTTED.match(char)
        if dotted or _POINTS.match(char):
            quad = block.quads[row] * scales + (flat.shape[1] / 2, flat.shape[0] / 2)
            (left, top), (right, bottom) = quad.min(axis=0) - 1.5, quad.max(axis=0) + 1.5
            tallest = 0.5 * (bottom - top) if dotted else math.inf
            apart = sum(
                left <= a and top <= b and c <= right and d <= bottom and d - b < tallest
                for a, b, c, d in spans
            )
            if apart < 1 + (char in _TWICE_DOTTED):
                raise Rejected("a point or a dot ran into its neighbour")
