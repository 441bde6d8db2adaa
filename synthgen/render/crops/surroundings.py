"""What reaches into a crop beside its text: other words, rims and the edges of boards."""

from typing import NamedTuple

import cv2

from synthgen.geometry import Box, Image, Points, bounds, corners, fill, project, scale_and_shift
from synthgen.paint.coat import coat, size_of
from synthgen.paint.colour import Colour, akin, ink_colour, with_grey_level
from synthgen.recipe.ink import InkSettings
from synthgen.render.crops.framing import Framing
from synthgen.render.crops.grounds import Ground
from synthgen.render.signs import Placed
from synthgen.rng import Rng
from synthgen.typeset.layout import Block

# No more of a neighbour than this shows, since one that could be read would belong in the label.
_MOST_SHOWN = 0.42
_SMALL_PRINT = 0.25, 0.45
_SPACE = 0.22
_BESIDE, _BOTH = 0.2, 0.4


class Trim(NamedTuple):
    """A part of the crop that has another ground."""

    polygons: list[Points]
    ground: Ground
    outside: bool = False
    """Whether that part is all but the polygons."""
    opacity: float = 1

    def paint(self, canvas: Image) -> Image:
        mask = fill(size_of(canvas), *self.polygons)
        mask = cv2.bitwise_not(mask) if self.outside else mask
        return coat(canvas, mask, self.ground.paint(size_of(canvas)), self.opacity)


def in_view(framing: Framing) -> Box:
    """On the sign's plane."""
    return bounds(project(cv2.invert(framing.matrix)[1], corners((0, 0, *framing.size))))


def _gaps(rng: Rng, block: Block) -> tuple[float, float]:
    # Most other scripts have marks above and below, which a close neighbour's would pass for.
    leading = rng.within((0.06, 0.2) if block.text.isascii() else (0.18, 0.3))
    return _SPACE + max(block.style.tracking, 0), leading


def roomy_sides(rng: Rng, block: Block, view: Box) -> list[tuple[int, float]]:
    """Up to two sides on which a neighbour of a straight block would show, each with its gap."""
    gaps = _gaps(rng, block)
    sides = [
        (side, gaps[side % 2])
        for side in range(4)
        if abs(view[side]) - block.box[2 + side % 2] > gaps[side % 2] + 0.04
    ]
    return rng.sample(sides, min(len(sides), 1 + rng.below(2))) if sides else []


def neighbour(rng: Rng, block: Block, other: Block, side: int, gap: float, view: Box) -> Placed:
    """`other` as near to that side as it can be while the frame cuts every letter of it."""
    axis, scale = side % 2, 1 if rng.chance(0.6) else rng.log_within((0.5, 1.7))
    stacked = (axis == 0) == block.style.vertical
    along = rng.within((-0.7, 0.7)) * max(block.box[3 - axis], other.box[3 - axis]) * stacked
    beside = block.box[2 + axis] + gap + scale * other.box[2 + axis]
    edges = other.quads[other.char_rows, :, axis] * scale
    low, high = edges.min(axis=1), edges.max(axis=1)
    if side < 2:
        away = min(-beside, view[side] - (high - _MOST_SHOWN * (high - low)).max())
    else:
        away = max(beside, view[side] - (low + _MOST_SHOWN * (high - low)).min())
    x, y = (along, away) if axis else (away, along)
    return Placed.of(other, None, scale_and_shift(scale, scale, x, y))


def small_print(rng: Rng, block: Block, other: Block, view: Box) -> Placed:
    """On a side with room for some of it, if there is one."""
    scale = rng.within(_SMALL_PRINT) * min(block.height, 0.75) / max(other.height, 0.75)
    (_, _, right, bottom), (_, _, own_right, own_bottom) = block.box, other.box
    rooms = [max(abs(view[side]) - block.box[2 + side % 2] - 0.1, 1e-3) for side in range(4)]
    (side,) = rng.choices(range(4), rooms)
    sign = 1 if side > 1 else -1
    if side % 2:
        x = rng.within((view[0], view[2]))
        y = sign * (bottom + _gaps(rng, block)[1] + scale * own_bottom)
    else:
        x = sign * (right + rng.low_within((0.1, 0.8)) + scale * own_right)
        y = rng.within((-1.3, 1.3)) * (bottom - scale * own_bottom)
    return Placed.of(other, None, scale_and_shift(scale, scale, x, y))


def board_edges(rng: Rng, block: Block, framing: Framing, beyond: Ground) -> Trim:
    """What lies past the edges of a straight block's board, or a stripe along them."""
    left, top, right, bottom = in_view(framing)
    side, gap = rng.pick((-1, 1)), rng.within((0.03, 0.2))
    if rng.chance(_BESIDE):  # A stripe here would be an I.
        near = block.box[2] + gap
        boxes = [(side * near, top, side * (near + right - left), bottom)]
    else:
        near = block.box[3] + gap
        far = near + rng.pick((rng.within((0.04, 0.15)), bottom - top, bottom - top))
        sides = (1, -1) if rng.chance(_BOTH) else (side,)
        boxes = [(left, side * near, right, side * far) for side in sides]
    return Trim([project(framing.matrix, corners(box)) for box in boxes], beyond)


def rims(rng: Rng, block: Block, framing: Framing, ground: Colour, ink: InkSettings) -> list[Trim]:
    """A small board's rim, then its holder, then whatever that is fixed to."""
    right, bottom = block.box[2] + rng.within((0.05, 0.2)), block.box[3] + rng.within((0.07, 0.22))

    def beyond(reach: float, colour: Colour, opacity: float = 1) -> Trim:
        x, y = right + reach, bottom + reach
        return Trim(
            [project(framing.matrix, corners((-x, -y, x, y)))], Ground(colour), True, opacity
        )

    trims = [beyond(0, ink_colour(rng, ink, ground), rng.within((0.4, 1)))]
    reach = rng.within((0.02, 0.07))
    for _ in range(2):
        trims.append(beyond(reach, with_grey_level(rng, rng.low_within((10, 240)), ink.colourful)))
        reach += rng.within((0.04, 0.3))
    return trims


def split(rng: Rng, framing: Framing, ground: Colour, ink: Colour) -> Trim:
    """Another colour, which the ink shows on too, behind one end of the text or half its height."""
    width, height = framing.size
    if rng.chance(0.7):
        x, lean = width * rng.within((0.2, 0.8)), height * rng.within((-0.8, 0.8))
        polygon = corners((x, -1, 2 * (width + height), height + 1))
        polygon[0, 0] += lean
    else:
        polygon = corners((-1, height * rng.within((0.3, 0.7)), width + 1, 2 * height))
        polygon[0, 1] += height * rng.within((-0.4, 0.4))
    return Trim([polygon], Ground(akin(rng, ground, ink)), rng.chance(0.5))
