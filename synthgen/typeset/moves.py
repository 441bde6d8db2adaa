"""A transform for each cluster of a row: a design's pitch and gaps, and playful letters."""

import math
from dataclasses import dataclass
from itertools import pairwise

import regex

from synthgen.recipe.layout import LayoutSettings
from synthgen.recipe.look import TypeSettings
from synthgen.rng import Rng
from synthgen.typeset.clusters import JOINED
from synthgen.typeset.font import CAP_HEIGHT
from synthgen.typeset.glyphs import FigureRow
from synthgen.typeset.shaping import Glyph, Row
from synthgen.typeset.style import Style

_WIDEST = 1.12  # times the ink of a zero
# Endings that are set smaller without changing what is read: 21st, and the cents of 4.99.
_ENDING = regex.compile(r"(?<=\d)(?:st|nd|rd|th)$|(?<=\d[.,])\d{1,2}$")


@dataclass(slots=True)
class Move:
    """Scales a cluster about the middle of its baseline, turns it about its centre, shifts it."""

    across: float = 1
    down: float = 1
    turn: float = 0
    x: float = 0
    y: float = 0


class Arrangement:
    """The moves of one row, by cluster, and glyphs that belong to no cluster."""

    def __init__(self, row: Row | FigureRow) -> None:
        self._row = row
        self.moves = {at: Move() for at in sorted(row.boxes)}
        self.extras: list[Glyph] = []

    def push(self, start: int, by: float) -> None:
        for at, move in self.moves.items():
            move.x += by * (at >= start)

    def resize(self, at: int, scale: float) -> None:
        """Scales a cluster, and closes up the rest of the row."""
        move, (left, _, right, _) = self.moves[at], self._row.boxes[at]
        grown = (right - left) * move.across * (scale - 1) / 2
        move.across, move.down = move.across * scale, move.down * scale
        self.push(at, grown)
        self.push(at + 1, grown)

    def middle(self, at: int) -> float:
        left, _, right, _ = self._row.boxes[at]
        return (left + right) / 2 + self.moves[at].x


def arrange(
    rng: Rng,
    row: Row | FigureRow,
    number: int,
    style: Style,
    layout: LayoutSettings,
    of: TypeSettings,
) -> Arrangement | None:
    """None if nothing moves. Only rows that run left to right, a glyph to a character, can."""
    own = layout.rows[min(number, len(layout.rows) - 1)].gaps if layout.rows else {}
    gaps = own or layout.gaps
    pitched, skips, jitters, steps, raised, lowered = (
        chance and rng.chance(chance)
        for chance in (
            *(layout.fixed_pitch, layout.skip, of.jitter, of.steps),
            *(of.superscript, of.subscript),
        )
    )
    ending = _ENDING.search("".join(row.texts)) if raised or lowered else None
    if not (gaps or pitched or skips or jitters or steps or ending) or not _is_plain(row, style):
        return None
    arrangement = Arrangement(row)
    if pitched and isinstance(row, Row):
        _fix_pitch(arrangement, row, style)
    for place, gap in gaps.items():
        arrangement.push(place, gap)
    if skips and len(row.boxes) > 1:
        first, *_, last = arrangement.moves
        pitch = (arrangement.middle(last) - arrangement.middle(first)) / (last - first)
        arrangement.push(rng.whole((first + 1, last)), pitch)
    if ending:
        scale = rng.within((0.45, 0.7))
        for at in range(*ending.span()):
            arrangement.resize(at, scale)
            arrangement.moves[at].y -= CAP_HEIGHT * (1 - scale) * bool(raised)
    if jitters:
        _jitter(arrangement, rng)
    if steps and not ending and "".join(row.texts).isalnum():  # A raised comma is an apostrophe.
        rise, period = rng.pick((-1, 1)) * rng.within((0.06, 0.2)), rng.pick((2, 1000))
        for at, move in arrangement.moves.items():
            move.y += rise * (at % period) / max(len(row.texts) / 8, 1)
    for place in gaps:
        dotted = {place - 1, place} <= row.boxes.keys() and rng.chance(layout.dot)
        if dotted and isinstance(row, Row):
            x = (arrangement.middle(place - 1) + arrangement.middle(place)) / 2
            arrangement.extras += _dot(row, place, x)
    return arrangement


def _is_plain(row: Row | FigureRow, style: Style) -> bool:
    return (
        not style.vertical
        and len(row.glyphs) == len(row.boxes)
        and not any(c.bidi or c.script in JOINED or len(c.text) > 1 for c in row.clusters)
    )


def _fix_pitch(arrangement: Arrangement, row: Row, style: Style) -> None:
    """Gives each cluster the room of the zero in the row's narrow font, if that has one."""
    for at, font in row.fonts.items():
        zero = font.shaper.get_nominal_glyph(ord("0"))
        if zero and row.clusters[at].script != "CJK":
            widest = font.shaper.get_glyph_extents(zero).width * font.unit * _WIDEST
            advance = font.shaper.get_glyph_h_advance(zero) * font.unit
            pitch = max(advance + style.tracking, widest + 0.02)
            for place, move in arrangement.moves.items():
                left, _, right, _ = row.boxes[place]
                move.across = min(widest / (right - left), 1)
                move.x = place * pitch - (left + right) / 2
            return


def _jitter(arrangement: Arrangement, rng: Rng) -> None:
    """Sizes stay too close for a c to pass for a C."""
    strength = rng.within((0.4, 1))
    for at, move in arrangement.moves.items():
        arrangement.resize(at, 1 + strength * rng.within((-0.11, 0.11)))
        move.turn = strength * math.radians(rng.within((-14, 14)))
        move.y += strength * rng.within((-0.08, 0.08))
    for _, at in pairwise(arrangement.moves):
        arrangement.push(at, 0.04 * strength)


def _dot(row: Row, place: int, x: float) -> list[Glyph]:
    """The font's full stop, half way up its capitals."""
    font = row.fonts[place]
    stop = font.shaper.get_nominal_glyph(ord("."))
    if not stop:
        return []
    left, top, width, height = (value * font.unit for value in font.shaper.get_glyph_extents(stop))
    return [(font, stop, x - left - width / 2, top + height / 2 - CAP_HEIGHT / 2, False)]
