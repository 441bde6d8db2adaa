"""Finding out what a font file truly draws."""

import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Set
from pathlib import Path
from typing import TypedDict

import regex
import uharfbuzz as hb

from synthgen.fontbook import letterforms, pitfalls, placeholders
from synthgen.fontbook.faces import Axis, family_name, is_whole, plain_file
from synthgen.fontbook.scripts import EUROPEAN, made_for, unshaped
from synthgen.fontbook.shapes import Glyphs
from synthgen.fontbook.styles import stated_style
from synthgen.recipe.faces import FaceStyle

# Raise this when a change here, or in a module used here, alters any verdict.
VERSION = 7

MOST_FACES = 1000
CORRUPT = "corrupt, or not a font"

# Default-ignorable characters, less the few for which HarfBuzz wants a glyph all the same.
_INVISIBLE = regex.compile(r"(?V1)[\p{DI}--[\p{Cn}\p{L}\u180f\U0001bca0-\U0001bca3]]")
INVISIBLE = frozenset(_INVISIBLE.findall("".join(map(chr, range(0x10000)))))
# HarfBuzz makes any of these from U+0020.
_SPACES = frozenset(" \xa0\u202f\u205f\u3000") | frozenset(map(chr, range(0x2000, 0x200B)))
_NOT_TEXT = {"Cc", "Co", "Cs", "Zl", "Zp"}
_END_OF_LATIN = "\u0250"


class FaceRecord(TypedDict):
    name: str
    family: str
    style: FaceStyle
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


def probe(path: Path, content: str, style: FaceStyle | None = None) -> FileRecord:
    try:
        path = plain_file(path, content)
        blob = hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:
        return FileRecord(content=content, faces=[], faults=[CORRUPT])
    record = FileRecord(content=content, faces=[], faults=[])
    count = hb.Face(blob).count
    if count > MOST_FACES:
        return FileRecord(content=content, faces=[], faults=[f"over {MOST_FACES:,} faces"])
    faults = defaultdict(list)
    for index in range(max(count, 1)):
        try:
            record["faces"].append(_probe_face(path, hb.Face(blob, index), style))
        except (_Unusable, hb.HarfBuzzError) as error:
            faults[str(error)].append(index)
        except UnicodeDecodeError:  # from a garbled tag
            faults[CORRUPT].append(index)
    for reason, (first, *others) in faults.items():
        which = f"face {first}{f' and {len(others)} more' if others else ''}: "
        record["faults"].append(which + reason if count > 1 else reason)
    return record


def _probe_face(path: Path, face: hb.Face, style: FaceStyle | None) -> FaceRecord:
    if not face.glyph_count or not is_whole(path, face.index):
        raise _Unusable(CORRUPT)
    font = hb.Font(face)
    weight = round(font.get_style_value(hb.StyleTag.WEIGHT))
    italic = any(map(font.get_style_value, (hb.StyleTag.ITALIC, hb.StyleTag.SLANT_ANGLE)))
    font.set_variations({"wght": 400})
    style = style or stated_style(face)
    characters, notes = _true_coverage(font, style)
    family = family_name(face)
    return FaceRecord(
        name=face.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or family,
        family=family,
        style=style,
        index=face.index,
        weight=weight,
        italic=italic,
        axes=[(a.tag, a.min_value, a.default_value, a.max_value) for a in face.axis_infos],
        scripts=made_for(face, characters),
        notes=notes,
        runs=_runs(map(ord, characters)),
    )


def _true_coverage(font: hb.Font, style: FaceStyle) -> tuple[set[str], list[str]]:
    """The characters that the font draws as themselves, and notes on those it only claims."""
    face = font.face
    mapped = [
        char
        for char in (chr(code) for code in face.unicodes if code <= sys.maxunicode)
        if char not in INVISIBLE and unicodedata.category(char) not in _NOT_TEXT
    ]
    pictures = placeholders.draw(font, mapped)
    blank = {char for char, picture in pictures.items() if not any(picture.pixels)}
    characters = set(pictures) - blank - _SPACES
    if not characters or face.has_color_png:
        raise _Unusable(_why_no_outlines(face))
    notes = [f"empty outlines: {len(empty)}"] if (empty := blank - _SPACES) else []

    def discard(what: str, untrue: Set[str]) -> None:
        if untrue := characters & untrue:
            characters.difference_update(untrue)
            notes.append(f"{what}: {len(untrue)}")

    inked = {char: pictures[char] for char in characters}
    discard("placeholders", placeholders.placeholders(font, inked))
    discard("accents missing", placeholders.unaccented(inked))
    discard("no shaping rules", unshaped(face, characters))
    glyphs = Glyphs(font)
    if letterforms.draws_symbols(glyphs, characters):
        if EUROPEAN in made_for(face, characters):
            raise _Unusable("symbol font: its letters do not look like letters")
        discard("Latin drawn as symbols", {char for char in characters if char < _END_OF_LATIN})
    discard("digits of another script", letterforms.westernised_digits(glyphs, characters))
    if mixed := letterforms.mixed_cases(glyphs, characters):
        discard("one form for both cases", mixed)
    else:
        for note, letters in letterforms.missing_cases(glyphs, characters):
            characters -= letters
            notes.insert(0, note)
        discard("drawn in the other case", letterforms.miscased(glyphs, characters))
        if {"e", "E"} <= characters and (
            style in ("script", "blackletter") or letterforms.only_initials(glyphs, characters)
        ):
            notes.append(pitfalls.CAPITALS)
    if not any(char.isalnum() for char in characters):
        raise _Unusable("draws no letters or digits")
    if " " in blank:
        characters |= {space for space in _SPACES if space in blank or space not in pictures}
    return characters, notes


def _why_no_outlines(face: hb.Face) -> str:
    tables = set(face.table_tags)
    if tables & {"CBDT", "COLR", "sbix", "SVG "}:
        return "colour font with no plain outlines"
    if tables & {"EBDT", "bdat"}:
        return "bitmap font with no outlines"
    return "maps no Unicode text to outlines"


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
