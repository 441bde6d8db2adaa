"""Finding out what a font file truly draws."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from pathlib import Path
from typing import TypedDict

import regex
import uharfbuzz as hb

from synthgen.typeset import letterforms
from synthgen.typeset.font_files import Axis, map_font
from synthgen.typeset.font_scripts import made_for, unshaped

# Raise this when a change here, in `letterforms` or in `font_scripts` alters any verdict.
VERSION = 1

CORRUPT = "corrupt, or not a font"

# Default-ignorable characters, less the few for which HarfBuzz wants a glyph all the same.
_INVISIBLE = regex.compile(r"(?V1)[\p{DI}--[\p{Cn}\p{L}\u180f\U0001bca0-\U0001bca3]]")
INVISIBLE = frozenset(_INVISIBLE.findall("".join(map(chr, range(0x10000)))))
# HarfBuzz makes any of these from U+0020.
_SPACES = frozenset(" \xa0\u202f\u205f\u3000") | frozenset(map(chr, range(0x2000, 0x200B)))
_NOT_TEXT = {"Cc", "Co", "Cs", "Zl", "Zp"}
_PIXELS_PER_EM = 24

# Where a glyph's pixels lie, and their values.
Picture = tuple[tuple[int, ...], bytes]


class FaceRecord(TypedDict):
    name: str
    family: str
    index: int
    weight: int
    italic: bool
    axes: list[Axis]
    scripts: list[str]
    notes: list[str]
    runs: list[int]  # lengths of the runs of code points, by turns not drawn and drawn


class FileRecord(TypedDict):
    content: str
    faces: list[FaceRecord]
    faults: list[str]


class _Unusable(Exception):
    pass


def probe(path: Path, content: str) -> FileRecord:
    record = FileRecord(content=content, faces=[], faults=[])
    try:
        blob = map_font(path, content)
    except hb.HarfBuzzError:
        return FileRecord(content=content, faces=[], faults=[CORRUPT])
    count = hb.Face(blob).count
    for index in range(max(count, 1)):
        try:
            record["faces"].append(_probe_face(hb.Face(blob, index)))
        except _Unusable as reason:
            record["faults"].append(f"face {index}: {reason}" if count > 1 else str(reason))
    return record


def _probe_face(face: hb.Face) -> FaceRecord:
    font = hb.Font(face)
    weight = round(font.get_style_value(hb.StyleTag.WEIGHT))
    italic = any(map(font.get_style_value, (hb.StyleTag.ITALIC, hb.StyleTag.SLANT_ANGLE)))
    font.set_variations({"wght": 400})
    characters, notes = _true_coverage(font)
    family = face.get_name(16) or face.get_name(1) or "Unnamed"
    return FaceRecord(
        name=face.get_name(6) or family,
        family=family,
        index=face.index,
        weight=weight,
        italic=italic,
        axes=[(a.tag, a.min_value, a.default_value, a.max_value) for a in face.axis_infos],
        scripts=made_for(face, family, characters),
        notes=notes,
        runs=_runs(map(ord, characters)),
    )


def _true_coverage(font: hb.Font) -> tuple[set[str], list[str]]:
    """The characters that the font draws as themselves, and notes on those it only claims."""
    face = font.face
    if not face.glyph_count:
        raise _Unusable(CORRUPT)
    mapped = [
        char
        for char in map(chr, face.unicodes)
        if char not in INVISIBLE and unicodedata.category(char) not in _NOT_TEXT
    ]
    notdef, *drawn = _draw(font, [0, *(font.get_nominal_glyph(ord(char)) or 0 for char in mapped)])
    pictures = dict(zip(mapped, drawn, strict=True))
    blank = {char for char, picture in pictures.items() if not any(picture[1])}
    characters = set(pictures) - blank - _SPACES
    if not characters or face.has_color_png:
        raise _Unusable(_why_no_outlines(face))
    notes = [f"{len(empty)} empty outlines"] if (empty := blank - _SPACES) else []

    def discard(what: str, untrue: Set[str]) -> None:
        if untrue := characters & untrue:
            characters.difference_update(untrue)
            notes.append(f"{len(untrue)} {what}")

    discard("placeholders", _placeholders({char: pictures[char] for char in characters}, notdef))
    discard("letters without their accents", _unaccented(pictures))
    discard("characters without shaping rules", unshaped(face, characters))
    if letterforms.draws_symbols(font, characters):
        raise _Unusable("symbol font: its letters do not look like letters")
    miscased, case_notes = letterforms.miscased(font, characters)
    characters -= miscased
    if not any(char.isalnum() for char in characters):
        raise _Unusable("draws no letters or digits")
    if " " in blank:
        characters |= {space for space in _SPACES if space in blank or space not in pictures}
    return characters, case_notes + notes


def _why_no_outlines(face: hb.Face) -> str:
    tables = set(face.table_tags)
    if tables & {"CBDT", "COLR", "sbix", "SVG "}:
        return "colour font with no plain outlines"
    if tables & {"EBDT", "bdat"}:
        return "bitmap font with no outlines"
    return "maps no Unicode text to outlines"


def _draw(font: hb.Font, glyphs: Iterable[int]) -> Iterable[Picture]:
    raster = hb.RasterDraw()
    scale = _PIXELS_PER_EM / font.face.upem
    raster.transform = (scale, 0, 0, scale, 0, 0)
    for glyph in glyphs:
        raster.draw_glyph(font, glyph)
        image = raster.render()
        yield (image.extents, image.buffer) if image else ((), b"")


def _placeholders(pictures: dict[str, Picture], notdef: Picture) -> set[str]:
    """The characters whose picture is .notdef's, or is shared too widely to be a look-alike."""
    sharers = defaultdict(list)
    for char, picture in pictures.items():
        sharers[picture].append(char)
    found = set(sharers.pop(notdef, ()))
    for chars in sharers.values():
        if len(chars) >= 4:
            distinct = {unicodedata.normalize("NFKD", char).casefold()[0] for char in chars}
            # True look-alikes, such as A, Alpha and Cyrillic A, lie in different blocks.
            blocks = Counter(ord(char) >> 7 for char in distinct if char.isalpha())
            if len(distinct) >= 16 or max(blocks.values(), default=0) >= 4:
                found.update(chars)
    return found


def _unaccented(pictures: dict[str, Picture]) -> set[str]:
    return {
        char
        for char, picture in pictures.items()
        if len(parts := unicodedata.normalize("NFD", char)) > 1
        and pictures.get(parts[0]) == picture
    }


def _runs(codes: Iterable[int]) -> list[int]:
    runs: list[int] = []
    end = 0
    for code in sorted(codes):
        if runs and code == end:
            runs[-1] += 1
        else:
            runs += [code - end, 1]
        end = code + 1
    return runs
