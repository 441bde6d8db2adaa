"""Lines set together as a block, with quads for its characters, words and lines."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Box, Points, grow, union
from synthgen.sample import Direction
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.clusters import reads_right_to_left, split_clusters
from synthgen.typeset.shaping import Glyph, Row
from synthgen.typeset.style import Style

# x' = xx x + xy y + dx and y' = yx x + yy y + dy, in HarfBuzz's order: xx, yx, xy, yy, dx, dy.
Affine = tuple[float, float, float, float, float, float]

# Room for the soft edge of the ink, which also gives a hairline's box some area.
_FRINGE = 0.012
_CORNERS = np.array(((0, 1), (2, 1), (2, 3), (0, 3)))  # of a Box
_USUAL_PITCH, _NARROWEST_PITCH = 0.56, 0.3  # ems from one letter to the next


class SetWord(NamedTuple):
    text: str
    font: str
    chars: list[str]


class SetLine(NamedTuple):
    text: str
    direction: Direction
    words: list[SetWord]


@dataclass(slots=True)
class Block:
    """Flat text in ems, centred on the origin."""

    text: str
    lines: list[SetLine]
    quads: Points
    """For each line: its own quad, then for each word its own and those of its characters."""
    box: Box
    rows: list[tuple[list[Glyph], Affine]]
    style: Style
    fonts: FontChoice

    @property
    def width(self) -> float:
        return 2 * self.box[2]

    @property
    def height(self) -> float:
        return 2 * self.box[3]

    def seen_size(self, across: float, down: float) -> float:
        """Pixels to the em at this stretch, less for letters that are narrow or seen aslant."""
        if self.style.vertical:
            return min(across, down)
        letters = max([len(line.text) for line in self.lines])
        pitch = max(self.width / letters - max(self.style.tracking, 0), _NARROWEST_PITCH)
        return min(down, across * min(pitch / _USUAL_PITCH, 1.2))


def typeset(text: str, fonts: FontChoice, space: Callable[[Row], None] | None = None) -> Block:
    """Sets `text`, a line for each of its own, in the language and style of `fonts`."""
    style, rtl = fonts.style, reads_right_to_left(text)
    rows = [Row(split_clusters(line), rtl, fonts) for line in text.split("\n")]
    if space:
        for row in rows:
            space(row)
    if fonts.only and fonts.only.face.italic:
        style.slant = 0

    extents = [union(list(row.boxes.values())) for row in rows]
    # Every box grows by this much, which slant and stretch leave the same on the page.
    rim = style.outline + _FRINGE
    rims = rim * math.hypot(1, style.slant) / style.width, rim
    placements, box = _stack([grow(extent, *rims) for extent in extents], style, rtl)
    lines, quads = [], []
    for row, extent, placement in zip(rows, extents, placements, strict=True):
        line, boxes, standing = _label(row, extent, rtl)
        lines.append(line)
        quads.append(_place(boxes, standing, placement, rims))
    return Block(
        "\n".join([line.text for line in lines]),
        lines,
        np.concatenate(quads) if len(quads) > 1 else quads[0],
        box,
        list(zip([row.glyphs for row in rows], placements, strict=True)),
        style,
        fonts,
    )


def _stack(extents: list[Box], style: Style, rtl: bool) -> tuple[list[Affine], Box]:
    """Where each row goes for all to be centred, and the box round them.

    Columns of vertical text follow each other leftwards.
    """
    _, above, _, below = union(extents)
    step = below - above + style.leading - 2 * _FRINGE
    align, width, slant = 1 - style.align if rtl else style.align, style.width, style.slant
    starts, boxes, drop = [], [], 0.0
    for left, top, right, bottom in extents:
        start = -(left + (right - left) * align) * width
        least, most = (
            (-slant * bottom, -slant * top) if slant > 0 else (-slant * top, -slant * bottom)
        )
        boxes.append(
            (start + left * width + least, drop + top, start + right * width + most, drop + bottom)
        )
        starts.append((start, drop))
        drop += step
    left, top, right, bottom = union(boxes)
    x, y, across, down = (
        (left + right) / 2,
        (top + bottom) / 2,
        (right - left) / 2,
        (bottom - top) / 2,
    )
    if style.vertical:
        return [(0, 1, -1, 0, y - dy, dx - x) for dx, dy in starts], (-down, -across, down, across)
    return [(width, 0, -slant, 1, dx - x, dy - y) for dx, dy in starts], (
        -across,
        -down,
        across,
        down,
    )


def _label(row: Row, extent: Box, rtl: bool) -> tuple[SetLine, list[Box], list[int]]:
    """A row's texts, their boxes in the order of `Block.quads`, and which of those stand."""
    texts, own, upright = row.texts, row.boxes, row.upright
    boxes, standing, words = [extent], [0] if upright else [], []
    for members in _words(row):
        visible = [at for at in members if at in own]
        if visible:
            if not upright.isdisjoint(visible):
                standing.append(len(boxes))
                standing += [n for n, at in enumerate(visible, len(boxes) + 1) if at in upright]
            letters = list(map(own.__getitem__, visible))
            boxes.append(extent if len(letters) == len(own) else union(letters))
            boxes += letters
            text = "".join(map(texts.__getitem__, members))
            font = row.fonts[visible[0]].face.name
            words.append(SetWord(text, font, list(map(texts.__getitem__, visible))))
    direction: Direction = "ttb" if upright else "rtl" if rtl else "ltr"
    return SetLine("".join(texts), direction, words), boxes, standing


def _place(
    boxes: list[Box], standing: list[int], placement: Affine, rims: tuple[float, float]
) -> Points:
    (xx, yx, xy, yy, dx, dy), (x, y) = placement, rims
    grown = np.fromiter(chain.from_iterable(boxes), float, 4 * len(boxes)).reshape(-1, 4)
    grown += (-x, -y, x, y)
    quads: Points = cv2.transform(
        grown.take(_CORNERS, axis=1), np.array(((xx, xy, dx), (yx, yy, dy)))
    )
    if standing:  # Once the row is turned, an upright glyph's top left is the row's bottom left.
        quads[standing] = np.roll(quads[standing], 1, axis=1)
    return quads


def _words(row: Row) -> list[list[int]]:
    """The clusters of each word: a stretch with no space in it, in the label or in the picture.

    The two differ only where bidi ordering moves a part of a word past another word.
    """
    spaces = [cluster.space for cluster in row.clusters]
    if not any(spaces):
        return [list(range(len(spaces)))]
    seen_after = dict(zip(row.order, accumulate(spaces[at] for at in row.order), strict=True))
    groups = groupby(range(len(spaces)), lambda at: None if spaces[at] else seen_after[at])
    return [list(members) for key, members in groups if key is not None]
