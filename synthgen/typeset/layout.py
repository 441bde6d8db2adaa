"""Lines set together as a block, with quads for its characters, words and lines."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from synthgen.geometry import Box, Points, union
from synthgen.sample import Direction
from synthgen.typeset.clusters import reads_right_to_left, split_clusters
from synthgen.typeset.shaping import Glyph, Row
from synthgen.typeset.style import FontChoice, Style
from synthgen.warp import Warp

# x' = xx x + xy y + dx and y' = yx x + yy y + dy, in HarfBuzz's order: xx, yx, xy, yy, dx, dy.
Affine = tuple[float, float, float, float, float, float]

# Room for the soft edge of the ink, which also gives a hairline's box some area.
_FRINGE = 0.012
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

    lines: list[SetLine]
    quads: Points
    """For each line: its own quad, then for each word its own and those of its characters."""
    box: Box
    rows: list[tuple[list[Glyph], Affine]]
    style: Style
    fonts: FontChoice

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def width(self) -> float:
        return 2 * self.box[2]

    @property
    def height(self) -> float:
        return 2 * self.box[3]

    def seen_size(self, warp: Warp) -> float:
        """Pixels to the em, less for letters that are narrow or seen from the side."""
        across, down = warp.stretch(self.box)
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
    placements = _stack(extents, style, rtl)
    lines: list[SetLine] = []
    # Points are complex numbers here: NumPy is slower on so few.
    points: list[complex] = []
    outlines: list[complex] = []
    for row, extent, placement in zip(rows, extents, placements, strict=True):
        line, boxes = _label(row, extent, rtl)
        lines.append(line)
        quads = _place(boxes, placement, style)
        points += quads
        outlines += quads[:4]
    xs, ys = [point.real for point in outlines], [point.imag for point in outlines]
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    x, y = (left + right) / 2, (top + bottom) / 2
    return Block(
        lines,
        (np.array(points) - complex(x, y)).view(np.float64).reshape(-1, 4, 2),
        (left - x, top - y, right - x, bottom - y),
        [
            (row.glyphs, (xx, yx, xy, yy, dx - x, dy - y))
            for row, (xx, yx, xy, yy, dx, dy) in zip(rows, placements, strict=True)
        ],
        style,
        fonts,
    )


def _stack(extents: list[Box], style: Style, rtl: bool) -> list[Affine]:
    """Where each row goes. Columns of vertical text follow each other leftwards."""
    _, above, _, below = union(extents)
    step = below - above + style.leading + 2 * style.outline
    align = 1 - style.align if rtl else style.align
    placements: list[Affine] = []
    for number, (left, _, right, _) in enumerate(extents):
        start = -(left + (right - left) * align) * style.width
        if style.vertical:
            placements.append((0, 1, -1, 0, -number * step, start))
        else:
            placements.append((style.width, 0, -style.slant, 1, start, number * step))
    return placements


def _label(row: Row, extent: Box, rtl: bool) -> tuple[SetLine, list[tuple[Box, bool]]]:
    """A row's texts, and their boxes in the order of `Block.quads`, each with whether it stands."""
    clusters, upright = row.clusters, row.upright
    boxes, words = [(extent, bool(upright))], []
    for members in _words(row):
        visible = [at for at in members if at in row.boxes]
        if visible:
            own = [row.boxes[at] for at in visible]
            whole = extent if len(own) == len(row.boxes) else union(own)
            boxes.append((whole, not upright.isdisjoint(visible)))
            boxes += zip(own, map(upright.__contains__, visible), strict=True)
            text = "".join([clusters[at].text for at in members])
            font = row.fonts[visible[0]].face.name
            words.append(SetWord(text, font, [clusters[at].text for at in visible]))
    direction: Direction = "ttb" if upright else "rtl" if rtl else "ltr"
    return SetLine("".join([cluster.text for cluster in clusters]), direction, words), boxes


def _place(boxes: list[tuple[Box, bool]], placement: Affine, style: Style) -> list[complex]:
    xx, yx, xy, yy, dx, dy = placement
    along, down, origin = complex(xx, yx), complex(xy, yy), complex(dx, dy)
    y = style.outline + _FRINGE
    x = y * math.hypot(1, style.slant) / style.width
    points: list[complex] = []
    for (left, top, right, bottom), stands in boxes:
        start, end = origin + along * (left - x), origin + along * (right + x)
        above, below = down * (top - y), down * (bottom + y)
        if stands:  # Once the row is turned, an upright glyph's top left is the row's bottom left.
            points += start + below, start + above, end + above, end + below
        else:
            points += start + above, end + above, end + below, start + below
    return points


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
