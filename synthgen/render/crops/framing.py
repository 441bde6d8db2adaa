"""From where a crop sees its sign, and what it cuts out."""

import math
from typing import NamedTuple

import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Box, Matrix, Points, Size, bounds, project, scale_and_shift, viewpoint
from synthgen.recipe.kinds import WordSettings
from synthgen.render.signs import Inscription
from synthgen.rng import Rng
from synthgen.typeset.layout import Block

SMALLEST_EM = 7  # pixels, for Latin text
MOST_CLIPPED = 0.055  # ems
_LEVEL = 0.08  # ems that the two ends of a level line may differ by
_SHORTEST_SIDE, _LONGEST_SIDE = 9, 16_000


class Framing(NamedTuple):
    matrix: Matrix
    """From the sign's plane to the crop."""
    size: Size
    em: float
    """In pixels, as it is seen; less for dense scripts and materials."""
    clipped: bool


def plan_framing(rng: Rng, sign: Inscription, whole: bool, settings: WordSettings) -> Framing:
    """A crop round the sign's text, or round the `whole` of it."""
    block = sign.texts[0].block
    pose, points = _pose(rng, block, settings), sign.texts[0].quads
    if whole:
        parts = [text.quads.reshape(-1, 2) for text in sign.texts] + sign.shapes
        points = np.concatenate(parts)
    posed = project(pose, points)
    may_clip = not whole and not sign.texts[0].warp.bend
    (left, top, right, bottom), clipped = _cut(rng, posed, may_clip, block.style.vertical, settings)

    width, height = right - left, bottom - top
    fixed_width, fixed_height = settings.width, settings.height
    if block.style.vertical:
        fixed_width, fixed_height = fixed_height, fixed_width
    em = rng.log_within(settings.size) * max(sign.kind.needs.detail, 1)
    em = min(em, _LONGEST_SIDE / max(width, height))
    if fixed_height or fixed_width:
        em = fixed_height / height if fixed_height else fixed_width / width
    size = fixed_width or math.ceil(width * em), fixed_height or math.ceil(height * em)
    if max(size) > 2 * _LONGEST_SIDE:
        raise Rejected("too long for this words.height")
    x, y = size[0] / width, size[1] / height
    matrix = scale_and_shift(x, y, -left * x, -top * y).dot(pose)
    em = min([text.em(matrix) for text in sign.texts])
    if em < SMALLEST_EM or min(size) < _SHORTEST_SIDE:
        raise Rejected("too small to read at this words.size, words.height or words.width")
    return Framing(matrix, size, em, clipped)


def _pose(rng: Rng, block: Block, settings: WordSettings) -> Matrix:
    length, thickness = max(block.width, block.height), min(block.width, block.height)
    # A long line at the full angle would leave a crop that is mostly ground.
    restraint = min(1.0, 4.5 * max(thickness, 0.7) / length)
    yaw = pitch = roll = 0.0
    if rng.chance(settings.perspective):
        yaw = settings.yaw * rng.within((-1, 1))
        pitch = settings.pitch * rng.within((-1, 1)) * restraint
        if block.style.vertical:
            yaw, pitch = pitch, yaw / 2
    if rng.chance(settings.steep):
        roll = rng.pick((-1, 1)) * rng.low_within(settings.steep_by)
    elif rng.chance(settings.rotated):
        lowest, highest = settings.rotation
        roll = (lowest + highest) / 2 + rng.around_zero((highest - lowest) / 2) * restraint
    distance = max(length, 3) * rng.within((2, 6))
    return viewpoint(math.radians(yaw), math.radians(pitch), math.radians(roll), distance)


def _cut(
    rng: Rng, posed: Points, may_clip: bool, vertical: bool, settings: WordSettings
) -> tuple[Box, bool]:
    """The box that the crop shows, and whether it cuts into the text."""
    left, top, right, bottom = bounds(posed)
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = posed.reshape(-1, 2)[:4].tolist()
    looseness = 0 if abs(y0 - y1) < _LEVEL and rng.chance(settings.tight) else rng.random()
    least, most = settings.margin
    span = least, least + (most - least) * looseness
    margins = [rng.within(span) for _ in range(4)]
    if settings.side_margin[1]:
        for side in (1, 3) if vertical else (0, 2):
            margins[side] += rng.low_within(settings.side_margin)
    # Only upright boxes still hold their ink when the frame cuts them.
    askew = abs(y0 - y1) + abs(y2 - y3) + abs(x0 - x3) + abs(x1 - x2)
    clipped = may_clip and askew < _LEVEL / 2 and rng.chance(settings.clipped)
    if clipped:
        for side in rng.sample(range(4), rng.whole((1, 3))):
            margins[side] = -rng.within((0.015, MOST_CLIPPED))
    return (left - margins[0], top - margins[1], right + margins[2], bottom + margins[3]), clipped
