"""What reaches into the margins of a crop: fragments of text, and the edges of boards."""

import cv2

from synthgen.geometry import Box, Mask, Size, bounds, corners, fill, project
from synthgen.rng import Rng
from synthgen.typeset.layout import Block
from synthgen.warp import Warp

# No more of a neighbour than this shows, since one that could be read would belong in the label.
_MOST_SHOWN = 0.42
_SPACE = 0.22
_BESIDE, _BOTH = 0.2, 0.4


def _in_view(warp: Warp, size: Size) -> Box:
    return bounds(project(cv2.invert(warp.matrix)[1], corners((0, 0, *size))))


def neighbours(block: Block, warp: Warp, size: Size, rng: Rng) -> list[tuple[float, float]]:
    """Where copies of a straight block would show as cut-off text, on up to two of its sides."""
    view, (_, _, right, bottom) = _in_view(warp, size), block.box
    room = -view[0] - right, -view[1] - bottom, view[2] - right, view[3] - bottom
    # Most other scripts have marks above and below, which a close neighbour's would pass for.
    leading = rng.within((0.06, 0.2) if block.text.isascii() else (0.18, 0.3))
    gaps = _SPACE + max(block.style.tracking, 0), leading
    sides = [side for side in range(4) if room[side] > gaps[side % 2] + 0.03]
    if not sides:
        return []
    offsets = []
    for side in rng.sample(sides, min(len(sides), 1 + rng.below(2))):
        axis = side % 2
        # Along the line a copy is out of step, so that its fragments tell nothing of the label.
        along = rng.pick((-1, 1)) * rng.within((0.4, 1.5)) * ((axis == 0) == block.style.vertical)
        beside = 2 * block.box[2 + axis] + gaps[axis]
        spans = [(min(quad), max(quad)) for quad in block.quads[..., axis].tolist()]
        if side < 2:
            away = min(-beside, view[side] - max([b - _MOST_SHOWN * (b - a) for a, b in spans]))
        else:
            away = max(beside, view[side] - min([a + _MOST_SHOWN * (b - a) for a, b in spans]))
        offsets.append((along, away) if axis else (away, along))
    return offsets


def board_edges(block: Block, warp: Warp, size: Size, rng: Rng) -> Mask:
    """What lies past the edges of a straight block's board, or a stripe along them."""
    left, top, right, bottom = _in_view(warp, size)
    side, gap = rng.pick((-1, 1)), rng.within((0.03, 0.2))
    if rng.chance(_BESIDE):  # A stripe here would be an I.
        near = block.box[2] + gap
        boxes = [(side * near, top, side * (near + right - left), bottom)]
    else:
        near = block.box[3] + gap
        far = near + rng.pick((rng.within((0.04, 0.15)), bottom - top, bottom - top))
        sides = (1, -1) if rng.chance(_BOTH) else (side,)
        boxes = [(left, side * near, right, side * far) for side in sides]
    return fill(size, *[warp.points(corners(box)) for box in boxes])
