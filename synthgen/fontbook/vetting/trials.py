"""Shaping a few letters with a font, to see how it behaves."""

from typing import NamedTuple

import uharfbuzz as hb


class Trial(NamedTuple):
    """Glyphs from left to right, each with its origin, in font units."""

    glyphs: list[int]
    origins: list[tuple[int, int]]
    advance: int


def shape(font: hb.Font, text: str, lang: str = "und") -> Trial:
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.language = lang
    buffer.guess_segment_properties()
    hb.shape(font, buffer)
    origins, pen = [], 0
    for position in buffer.glyph_positions:
        origins.append((pen + position.x_offset, position.y_offset))
        pen += position.x_advance
    return Trial([info.codepoint for info in buffer.glyph_infos], origins, pen)
