"""Lines set together as a block, with quads for its characters, words and lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from typing import Any, NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Box, Points, bounds, corners, grow, union
from synthgen.sample import Direction
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.clusters import reads_right_to_left, split_clusters
from synthgen.typeset.glyphs import FigureRow, GlyphSource
from synthgen.typeset.moves import Arrangement
from synthgen.typeset.shaping import Row
from synthgen.typeset.style import Style

# x' = xx x + xy y + dx and y' = yx x + yy y + dy, in HarfBuzz's order: xx, yx, xy, yy, dx, dy.
Affine = tuple[float, float, float, float, float, float]

# Room for the soft edge of the ink, which also gives a hairline's box some area.
_FRINGE = 0.012
_CORNERS = np.array(((0, 1), (2, 1), (2, 3), (0, 3)))  # of a Box
_USUAL_PITCH, _NARROWEST_PITCH = 0.56, 0.2  # ems from one letter to the next


class SetWord(NamedTuple):
    text: str
    font: str
    chars: list[str]


class SetLine(NamedTuple):
    text: str
    direction: Direction
    words: list[SetWord]


class Placing(NamedTuple):
    """A row, and how it differs from the others."""

    row: Row | FigureRow
    arrangement: Arrangement | None = None
    size: float = 1


@dataclass(slots=True)
class Block:
    """Flat text in ems, centred on the origin."""

    text: str
    lines: list[SetLine]
    quads: Points
    """For each line: its own quad, then for each word its own and those of its characters."""
    box: Box
    rows: list[tuple[Sequence[Any], Affine]]
    """Glyphs or figures, as `fonts` gives them, in groups that share a transform."""
    style: Style
    fonts: FontChoice | GlyphSource
    chars: list[str]
    char_rows: list[int]
    """Where each of `chars` is in `quads`."""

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


def shaped_rows(text: str, fonts: FontChoice) -> list[Row]:
    rtl = reads_right_to_left(text)
    if fonts.only and fonts.only.face.italic:
        fonts.style.slant = 0
    return [Row(split_clusters(line), rtl, fonts) for line in text.split("\n")]


def typeset(text: str, fonts: FontChoice) -> Block:
    """Sets `text`, a line for each of its own, in the language and style of `fonts`."""
    return lay_out([Placing(row) for row in shaped_rows(text, fonts)], fonts)


def lay_out(placings: Sequence[Placing], fonts: FontChoice | GlyphSource) -> Block:
    style = fonts.style
    rtl = reads_right_to_left("".join(["".join(placing.row.texts) for placing in placings]))
    # Every box grows by this much, which slant and stretch leave the same on the page.
    rim = style.outline + _FRINGE
    rims = rim * math.hypot(1, style.slant) / style.width, rim
    moved = [_moved(row, how, rims) if how else None for row, how, _ in placings]
    extents = [union(list(placing.row.boxes.values())) for placing in placings]
    sizes = [placing.size for placing in placings]
    placements, box = _stack([grow(extent, *rims) for extent in extents], sizes, style, rtl)

    lines, quads, first = [], [], 0
    groups: list[tuple[Sequence[Any], Affine]] = []
    chars: list[str] = []
    char_rows: list[int] = []
    for (row, how, _), own, extent, place in zip(placings, moved, extents, placements, strict=True):
        line, boxes, standing, letters = _label(row, extent, rtl)
        flat = _corners(boxes, rims)
        if how and own:
            flat[letters] = [quad for _, quad in own]
            pairs = zip(row.glyphs, own, strict=True)
            groups += [([glyph], _after(place, affine)) for glyph, (affine, _) in pairs]
        groups.append((how.extras if how else row.glyphs, place))
        lines.append(line)
        quads.append(_place(flat, standing, place))
        chars += [char for word in line.words for char in word.chars]
        char_rows += [first + at for at in letters] if first else letters
        first += len(boxes)
    text = "\n".join([line.text for line in lines])
    joined = np.concatenate(quads) if len(quads) > 1 else quads[0]
    return Block(text, lines, joined, box, groups, style, fonts, chars, char_rows)


def _moved(
    row: Row | FigureRow, arrangement: Arrangement, rims: tuple[float, float]
) -> list[tuple[Affine, Points]]:
    """Each cluster's transform and quad. The row's boxes become those round the moved ones."""
    moved = []
    for at, move in arrangement.moves.items():
        left, top, right, bottom = row.boxes[at]
        x, y = (left + right) / 2, (top + bottom) / 2
        cos, sin = math.cos(move.turn), math.sin(move.turn)
        xx, yx, xy, yy = cos * move.across, sin * move.across, -sin * move.down, cos * move.down
        dx, dy = x + move.x - xx * x - xy * y, y * move.down + move.y - yx * x - yy * y
        grown = grow(row.boxes[at], rims[0] / move.across, rims[1] / move.down)
        quad = corners(grown) @ ((xx, yx), (xy, yy)) + (dx, dy)
        row.boxes[at] = grow(bounds(quad), -rims[0], -rims[1])
        moved.append(((xx, yx, xy, yy, dx, dy), quad))
    return moved


def _after(second: Affine, first: Affine) -> Affine:
    (a, b, c, d, e, f), (xx, yx, xy, yy, dx, dy) = second, first
    return (
        *(a * xx + c * yx, b * xx + d * yx),
        *(a * xy + c * yy, b * xy + d * yy),
        *(a * dx + c * dy + e, b * dx + d * dy + f),
    )


def _stack(
    extents: list[Box], sizes: list[float], style: Style, rtl: bool
) -> tuple[list[Affine], Box]:
    """Where each row goes for all to be centred, and the box round them.

    Columns of vertical text follow each other leftwards.
    """
    _, above, _, below = union(extents)
    align = 1 - style.align if rtl else style.align
    rows, boxes, drop = [], [], 0.0
    for (left, top, right, bottom), size in zip(extents, sizes, strict=True):
        width, slant = style.width * size, style.slant * size
        start, drop = -(left + (right - left) * align) * width, drop - above * size
        least, most = (
            (-slant * bottom, -slant * top) if slant > 0 else (-slant * top, -slant * bottom)
        )
        left, right = start + left * width + least, start + right * width + most
        boxes.append((left, drop + top * size, right, drop + bottom * size))
        rows.append((width, slant, size, start, drop))
        drop += below * size + style.leading - 2 * _FRINGE
    left, top, right, bottom = union(boxes)
    x, y = (left + right) / 2, (top + bottom) / 2
    across, down = right - x, bottom - y
    if style.vertical:
        columns: list[Affine] = [(0, s, -s, 0, y - dy, dx - x) for _, _, s, dx, dy in rows]
        return columns, (-down, -across, down, across)
    placed: list[Affine] = [(w, 0, -slant, s, dx - x, dy - y) for w, slant, s, dx, dy in rows]
    return placed, (-across, -down, across, down)


def _label(
    row: Row | FigureRow, extent: Box, rtl: bool
) -> tuple[SetLine, list[Box], list[int], list[int]]:
    """A row's texts, their boxes in the order of `Block.quads`, and among those the ones that
    stand and the ones of characters."""
    texts, own, upright = row.texts, row.boxes, row.upright
    boxes, standing, words = [extent], [0] if upright else [], []
    characters: list[int] = []
    for members in _words(row):
        visible = [at for at in members if at in own]
        if visible:
            if not upright.isdisjoint(visible):
                standing.append(len(boxes))
                standing += [n for n, at in enumerate(visible, len(boxes) + 1) if at in upright]
            letters = list(map(own.__getitem__, visible))
            boxes.append(extent if len(letters) == len(own) else union(letters))
            characters += range(len(boxes), len(boxes) + len(letters))
            boxes += letters
            text = "".join(map(texts.__getitem__, members))
            font = row.fonts[visible[0]].face.name if isinstance(row, Row) else row.name
            words.append(SetWord(text, font, list(map(texts.__getitem__, visible))))
    direction: Direction = "ttb" if upright else "rtl" if rtl else "ltr"
    return SetLine("".join(texts), direction, words), boxes, standing, characters


def _corners(boxes: list[Box], rims: tuple[float, float]) -> Points:
    grown = np.fromiter(chain.from_iterable(boxes), float, 4 * len(boxes)).reshape(-1, 4)
    grown += (-rims[0], -rims[1], *rims)
    return grown.take(_CORNERS, axis=1)


def _place(flat: Points, standing: list[int], placement: Affine) -> Points:
    xx, yx, xy, yy, dx, dy = placement
    quads: Points = cv2.transform(flat, np.array(((xx, xy, dx), (yx, yy, dy))))
    if standing:  # Once the row is turned, an upright glyph's top left is the row's bottom left.
        quads[standing] = np.roll(quads[standing], 1, axis=1)
    return quads


def _words(row: Row | FigureRow) -> list[list[int]]:
    """The clusters of each word: a stretch with no space in it, in the label or in the picture.

    The two differ only where bidi ordering moves a part of a word past another word.
    """
    spaces = [cluster.space for cluster in row.clusters]
    if not any(spaces):
        return [list(range(len(spaces)))]
    seen_after = dict(zip(row.order, accumulate(spaces[at] for at in row.order), strict=True))
    groups = groupby(range(len(spaces)), lambda at: None if spaces[at] else seen_after[at])
    return [list(members) for key, members in groups if key is not None]
