"""One line of text to positioned glyphs, with a box for each grapheme cluster.

A row always runs along x, with y down and its baseline at 0. Vertical text is a row whose upright
glyphs lie on their backs; the layout turns the whole row afterwards.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import uharfbuzz as hb

from synthgen.errors import Rejected
from synthgen.geometry import Box, union
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.clusters import (
    ALPHABETS,
    JOINED,
    ROTATED,
    TRANSFORMED_OR_ROTATED,
    Cluster,
    Run,
    visual_runs,
)
from synthgen.typeset.font import CAP_HEIGHT, Font

# The font, the glyph, where its origin is, and whether it lies on its back.
Glyph = tuple[Font, int, float, float, bool]

# Optional ligatures hide letters: some fonts turn "!=" or "1/2" into one other sign.
_NO_LIGATURES = {"liga": False, "clig": False, "calt": False}
_FLAGS = hb.BufferFlags.DO_NOT_INSERT_DOTTED_CIRCLE
_PLAINLY_CAPITAL = frozenset("ABDEFGHLNQRT")


class Row:
    """Sets `clusters`. Lengths are in ems."""

    def __init__(self, clusters: list[Cluster], rtl: bool, fonts: FontChoice) -> None:
        self.clusters = clusters
        self.glyphs: list[Glyph] = []
        self.boxes: dict[int, Box] = {}
        """By cluster, for the visible ones."""
        self.fonts: dict[int, Font] = {}
        self.upright: set[int] = set()
        self.order: list[int] = []
        """Every cluster, as met along the row."""
        self._lang, self._style, self._pen = fonts.lang, fonts.style, 0.0
        self.texts = texts = [cluster.text for cluster in clusters]
        self._text = "".join(texts)
        self._starts: Sequence[int] = range(len(texts) + 1)
        self._owners: Sequence[int] = self._starts
        if len(self._text) > len(texts):
            self._starts = [0, *accumulate(map(len, texts))]
            self._owners = [at for at, text in enumerate(texts) for _ in text]

        for run in visual_runs(clusters, rtl):
            parts = [(run, fonts.only)] if fonts.only else list(self._by_font(run, fonts))
            if fonts.only and self._has_initial(run):
                initial = fonts.only.enlarged(self._style.initial)
                parts = [(run._replace(end=1), initial), (run._replace(start=1), fonts.only)]
            for part, font in reversed(parts) if run.rtl else parts:
                span = range(part.start, part.end)
                self.order += reversed(span) if run.rtl else span
                (self._set_down if fonts.style.vertical else self._set_across)(part, font)
        if len(self.boxes) != sum([cluster.visible for cluster in clusters]) or not self.boxes:
            raise Rejected("a character left no ink")

    def _has_initial(self, run: Run) -> bool:
        """Only where a later letter shows that the smaller ones are capitals too."""
        return (
            self._style.initial > 1
            and not self._style.vertical
            and run.end - run.start == len(self._text) > 2
            and self._text.isalpha()
            and self._text.isupper()
            and not _PLAINLY_CAPITAL.isdisjoint(self._text[1:])
        )

    def _by_font(self, run: Run, fonts: FontChoice) -> Iterator[tuple[Run, Font]]:
        """Splits a run as little as the fonts allow, and never between letters that join."""
        if font := fonts.find(self._slice(run.start, run.end)):
            yield run, font
            return
        chosen: list[Font] = []
        for in_script, group in groupby(
            self.clusters[run.start : run.end], lambda c: bool(c.script)
        ):
            texts = [cluster.text for cluster in group]
            whole = "".join(texts)
            font = fonts.require(whole) if in_script and run.script in JOINED else fonts.find(whole)
            chosen += [font or fonts.require(text) for text in texts]
        start = run.start
        for font, members in groupby(chosen):
            end = start + len(list(members))
            yield run._replace(start=start, end=end), font
            start = end

    def _slice(self, start: int, end: int) -> str:
        return self._text[self._starts[start] : self._starts[end]]

    def _shape(self, run: Run, font: Font, direction: str) -> hb.Buffer:
        buffer = hb.Buffer()
        start = self._starts[run.start]
        buffer.add_codepoints(list(map(ord, self._text)), start, self._starts[run.end] - start)
        buffer.direction, buffer.language, buffer.flags = direction, self._lang, _FLAGS
        buffer.guess_segment_properties()
        plain = run.script in ALPHABETS or run.script in ("", "CJK")
        hb.shape(font.shaper, buffer, _NO_LIGATURES if plain else None)
        return buffer

    def _set_across(self, run: Run, font: Font, baseline: float = 0.0) -> None:
        buffer = self._shape(run, font, "rtl" if run.rtl else "ltr")
        joined = run.script in JOINED or (font.cursive and run.script in ALPHABETS)
        tracking = 0.0 if joined else self._style.tracking
        unit, swell, inks, pen = font.unit, font.swell, font.inks, self._pen
        clusters, owners, glyphs, boxes = self.clusters, self._owners, self.glyphs, self.boxes
        # HarfBuzz names a group of glyphs after its first cluster; a ligature covers several.
        met, blank = [], False
        owner = -1
        for info, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            x_offset, y_offset, advance, _ = position.position
            if owner != (owner := owners[info.cluster]):
                met.append(owner)
                cluster = clusters[owner]
                if cluster.visible:
                    pen += tracking
                    self.fonts[owner] = font
                else:
                    blank = True
            if cluster.space:
                pen += max(advance * unit, font.space) + 2 * max(tracking, 0)
                continue
            if not (glyph := info.codepoint):
                raise Rejected("a font lacks a glyph")
            if ink := inks[glyph]:
                x, y = pen + x_offset * unit, baseline - y_offset * unit
                left, top, right, bottom = ink
                box = (
                    x + left * unit,
                    y + (top - swell) * unit,
                    x + (right + swell) * unit,
                    y + bottom * unit,
                )
                boxes[owner] = union([boxes[owner], box]) if owner in boxes else box
                glyphs.append((font, glyph, x, y, False))
            pen += advance * unit
        self._pen = pen

        if blank or len(met) < run.end - run.start:
            for start, end in pairwise([*sorted(met), run.end]):
                if start in boxes and (end - start > 1 or not clusters[start].visible):
                    self._share(boxes.pop(start), start, end, run.rtl, font)

    def _share(self, ink: Box, start: int, end: int, rtl: bool, font: Font) -> None:
        """Gives `ink` to clusters `start` to `end`, in equal slices if they form a ligature."""
        sharers = [at for at in range(start, end) if self.clusters[at].visible]
        if not sharers:
            raise Rejected("a font draws an invisible character")
        step = (ink[2] - ink[0]) / len(sharers)
        for slot, at in enumerate(reversed(sharers) if rtl else sharers):
            left = ink[0] + slot * step
            self.boxes[at], self.fonts[at] = (left, ink[1], left + step, ink[3]), font

    def _set_down(self, run: Run, font: Font) -> None:
        start = run.start
        for stands, members in groupby(
            range(run.start, run.end), lambda at: self._stands(at, font)
        ):
            end = start + len(list(members))
            if stands:
                for at in range(start, end):
                    self._set_upright(run._replace(start=at, end=at + 1), font)
            else:
                self._set_across(run._replace(start=start, end=end), font, CAP_HEIGHT / 2)
            start = end

    def _stands(self, at: int, font: Font) -> bool:
        cluster = self.clusters[at]
        if not cluster.visible:
            return False
        if cluster.orientation == TRANSFORMED_OR_ROTATED and cluster.text not in "：；":
            # A bracket or a dash is turned, unless the font has a vertical form of it.
            shaped = self._shape(Run(at, at + 1, "", False), font, "ttb").glyph_infos[0]
            usual = font.shaper.get_nominal_glyph(ord(cluster.text[0]))
            inked = any(font.shaper.get_glyph_extents(shaped.codepoint) or ())
            return bool(inked and shaped.codepoint != usual)
        if cluster.orientation == ROTATED:
            lies_along = unicodedata.category(cluster.text[0]) in ("Ps", "Pe", "Pd", "Pc")
            return self._style.stacked and not lies_along and cluster.text not in "…~"
        return True

    def _set_upright(self, run: Run, font: Font) -> None:
        # Few Latin fonts have vertical metrics, so stacked letters are centred on their widths.
        stacked = self.clusters[run.start].orientation == ROTATED
        buffer = self._shape(run, font, "ltr" if stacked else "ttb")
        unit, positions = font.unit, buffer.glyph_positions
        across = sum(position.x_advance for position in positions) * unit / 2
        cell = -positions[0].y_advance * unit
        along = self._pen + (0.8 if stacked else (1 - cell) / 2)
        if not stacked:
            along += _into_its_cell(buffer, font, along - self._pen)
        inks = []
        for info, position in zip(buffer.glyph_infos, positions, strict=True):
            if not info.codepoint:
                raise Rejected("a font lacks a glyph")
            x, y = along - position.y_offset * unit, across - position.x_offset * unit
            left, top, width, height = (
                v * unit for v in font.shaper.get_glyph_extents(info.codepoint)
            )
            if width and height:
                inks.append((x - top, y - left - width, x - top - height, y - left))
                self.glyphs.append((font, info.codepoint, x, y, True))
            along -= position.y_advance * unit
            across -= position.x_advance * unit
        if inks:
            self._share(union(inks), run.start, run.end, False, font)
        self.upright.add(run.start)
        self._pen += 1.02 + max(self._style.tracking, 0)


def _into_its_cell(buffer: hb.Buffer, font: Font, start: float) -> float:
    """Some fonts' vertical metrics put a glyph on its neighbour. Such a glyph is centred."""
    _, top, _, height = font.shaper.get_glyph_extents(buffer.glyph_infos[0].codepoint)
    first = start - (buffer.glyph_positions[0].y_offset + top) * font.unit
    last = first - height * font.unit
    return 0.0 if first > -0.1 and last < 1.1 else float(0.5 - (first + last) / 2)
