"""What reaches into the margins of a crop: parts of other words, and the edges of boards."""

import cv2

from synthgen.geometry import Box, Image, Size, Warp, bounds, corners, fill, project, shift
from synthgen.paint.coat import coat, plain, size_of
from synthgen.paint.colour import ground_colour
from synthgen.recipe.look import InkSettings
from synthgen.rng import Rng
from synthgen.typeset.layout import Block, typeset
from synthgen.typeset.raster import Stencil, rasterise

# No more of a neighbour than this shows, since one that could be read would belong in the label.
_MOST_SHOWN = 0.42
_SPACE = 0.22


def _in_view(warp: Warp, size: Size) -> Box:
    return bounds(project(cv2.invert(warp.matrix)[1], corners((0, 0, *size))))


def neighbours(block: Block, warp: Warp, size: Size, rng: Rng) -> list[Stencil]:
    """Cut-off text on up to two sides of a straight block."""
    view, (_, _, right, bottom) = _in_view(warp, size), block.box
    room = -view[0] - right, -view[1] - bottom, view[2] - right, view[3] - bottom
    gaps = _SPACE + max(block.style.tracking, 0), rng.within((0.06, 0.2))
    sides = [side for side in range(4) if room[side] > gaps[side % 2] + 0.03]
    # Small marks would show whole, and pass for the word's own punctuation.
    letters = [c for line in block.lines for w in line.words for c in w.chars if c[0].isalnum()]
    if not sides or not letters:
        return []
    text = "".join(rng.choices(letters, k=min(len(letters), 8)))
    other = typeset(text, block.fonts)
    glyphs = other.quads[2:]
    starts, ends = glyphs.min(axis=1), glyphs.max(axis=1)
    shown = _MOST_SHOWN * (ends - starts)

    stencils = []
    for side in rng.sample(sides, min(len(sides), 1 + rng.below(2))):
        axis = side % 2
        offset = [0.0, 0.0]
        if (axis == 0) == block.style.vertical:
            offset[1 - axis] = rng.around_zero(1.5)
        beside = block.box[2 + axis] + other.box[2 + axis] + gaps[axis]
        if side < 2:
            offset[axis] = min(-beside, view[side] - (ends - shown)[:, axis].max())
        else:
            offset[axis] = max(beside, view[side] - (starts + shown)[:, axis].min())
        stencils.append(rasterise(other, Warp(warp.matrix @ shift(*offset)), size))
    return stencils


def board_edge(canvas: Image, block: Block, warp: Warp, rng: Rng, settings: InkSettings) -> Image:
    """A stripe or a field of another colour, above or below a straight block."""
    size = size_of(canvas)
    left, top, right, bottom = _in_view(warp, size)
    near = block.box[3] + rng.within((0.06, 0.25))
    far = near + rng.pick((rng.within((0.04, 0.15)), bottom - top))
    side = rng.pick((-1, 1))
    stripe = fill(size, warp.points(corners((left, side * near, right, side * far))))
    return coat(canvas, stripe, plain(size, ground_colour(rng, settings)))
