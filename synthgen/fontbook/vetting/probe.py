"""Finding out what a font file truly draws."""

import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from pathlib import Path
from string import digits
from typing import TypedDict

import regex
import uharfbuzz as hb

from synthgen.fontbook.faces import Axis, family_name, is_whole, read_font
from synthgen.fontbook.scripts import (
    SMALLEST_ALPHABET,
    has_rules,
    made_for,
    script_name,
    script_of,
    unshaped,
)
from synthgen.fontbook.vetting import letterforms, pitfalls, placeholders
from synthgen.fontbook.vetting.shapes import Glyphs
from synthgen.fontbook.vetting.styles import stated_style
from synthgen.fontbook.vetting.vowels import misplaced_vowels
from synthgen.recipe.faces import FaceStyle

# Raise this when a change here, or in a module used here, alters any verdict.
VERSION = 10

MOST_FACES = 1000
CORRUPT = "corrupt, or not a font"

# These choose among the forms of the character before them, so only a font that has it will do.
SELECTOR = r"[\ufe00-\ufe0d\U000e0100-\U000e01ef]"
# Default-ignorable characters, less the few for which HarfBuzz wants a glyph all the same.
_INVISIBLE = regex.compile(r"(?V1)[\p{DI}--[\p{Cn}\p{L}\u180f\U0001bca0-\U0001bca3]]")
INVISIBLE = frozenset(
    _INVISIBLE.findall("".join(map(chr, [*range(0x10000), *range(0xE0100, 0xE01F0)])))
)
# HarfBuzz makes any of these from U+0020.
_SPACES = frozenset(" \xa0\u202f\u205f\u3000") | frozenset(map(chr, range(0x2000, 0x200B)))
_NOT_TEXT = {"Cc", "Co", "Cs", "Zl", "Zp"}
_END_OF_LATIN = "\u0250"
_SYMBOL_AREA = 0xF000  # where a font with a symbol encoding has its ASCII
_SYMBOL_FONT = "symbol font: its letters do not look like letters"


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


def probe(
    path: Path, content: str, trusted: bool = False, style: FaceStyle | None = None
) -> FileRecord:
    """A `trusted` font's shapes are not judged."""
    try:
        data = read_font(path, content)
        blob = hb.Blob(data)
    except hb.HarfBuzzError:
        return FileRecord(content=content, faces=[], faults=[CORRUPT])
    record = FileRecord(content=content, faces=[], faults=[])
    count = hb.Face(blob).count
    if count > MOST_FACES:
        return FileRecord(content=content, faces=[], faults=[f"over {MOST_FACES:,} faces"])
    faults = defaultdict(list)
    for index in range(max(count, 1)):
        try:
            record["faces"].append(_probe_face(data, hb.Face(blob, index), trusted, style))
        except (_Unusable, hb.HarfBuzzError) as error:
            faults[str(error)].append(index)
        except UnicodeDecodeError:  # from a garbled tag
            faults[CORRUPT].append(index)
    for reason, (first, *others) in faults.items():
        which = f"face {first}{f' and {len(others)} more' if others else ''}: "
        record["faults"].append(which + reason if count > 1 else reason)
    return record


def _probe_face(data: bytes, face: hb.Face, trusted: bool, style: FaceStyle | None) -> FaceRecord:
    if not face.glyph_count or not is_whole(data, face.index):
        raise _Unusable(CORRUPT)
    font = hb.Font(face)
    weight = round(font.get_style_value(hb.StyleTag.WEIGHT))
    italic = any(map(font.get_style_value, (hb.StyleTag.ITALIC, hb.StyleTag.SLANT_ANGLE)))
    font.set_variations({"wght": 400})
    # What a font says of itself may be about another of its scripts, so its shapes decide.
    characters, notes = _true_coverage(font, trusted, ornate=style in ("script", "blackletter"))
    family = family_name(face)
    return FaceRecord(
        name=face.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or family,
        family=family,
        style=style or stated_style(face),
        index=face.index,
        weight=weight,
        italic=italic,
        axes=[(a.tag, a.min_value, a.default_value, a.max_value) for a in face.axis_infos],
        scripts=made_for(face, characters),
        notes=notes,
        runs=_runs(map(ord, characters)),
    )


class _Findings:
    """The characters that are left, and notes on the others."""

    def __init__(self, characters: set[str]) -> None:
        self.characters = characters
        self.notes: list[str] = []

    def discard(self, what: str, untrue: Set[str]) -> None:
        if untrue := self.characters & untrue:
            self.characters -= untrue
            self.notes.append(f"{what}: {len(untrue)}")


def _true_coverage(font: hb.Font, trusted: bool, ornate: bool) -> tuple[set[str], list[str]]:
    """The characters that the font draws as themselves, and notes on those it only claims."""
    face = font.face
    codes = set(face.unicodes)
    codes |= {c for c in range(32, 127) if c + _SYMBOL_AREA in codes and font.get_nominal_glyph(c)}
    mapped = [
        char
        for char in (chr(code) for code in codes if code <= sys.maxunicode)
        if char not in INVISIBLE and unicodedata.category(char) not in _NOT_TEXT
    ]
    pictures = placeholders.draw(font, mapped)
    blank = {char for char, picture in pictures.items() if not any(picture.pixels)}
    found = _Findings(set(pictures) - _SPACES)
    found.discard("empty outlines", blank)
    if not found.characters or face.has_color_png:
        raise _Unusable(_why_no_outlines(face))
    inked = {char: pictures[char] for char in found.characters}
    found.discard("placeholders", placeholders.placeholders(font, inked, trusted))
    if trusted:
        found.notes.append("trusted")
    else:
        found.discard("accents missing", placeholders.unaccented(inked))
        _judge_shaping(font, found)
        glyphs = Glyphs(font)
        _judge_shapes(glyphs, found)
        _judge_case(glyphs, found, ornate)
        if not any(map(str.isalnum, found.characters)):
            raise _Unusable("; ".join(["draws no letters or digits", *found.notes]))
    if " " in blank:
        found.characters |= {space for space in _SPACES if space in blank or space not in pictures}
    return found.characters, found.notes


def _judge_shaping(font: hb.Font, found: _Findings) -> None:
    found.discard("no shaping rules", unshaped(font.face, found.characters))
    if "ب" in found.characters and not pitfalls.joins_arabic(font):
        found.discard("Arabic not joined", {c for c in found.characters if script_of(c) == "Arab"})
    for note, untrue in misplaced_vowels(font, found.characters):
        found.discard(note, untrue)
    found.notes += pitfalls.arabic_pitfalls(font, found.characters)


def _judge_shapes(glyphs: Glyphs, found: _Findings) -> None:
    """Script by script, and the digits apart."""
    characters = found.characters
    false_letters, false_digits = letterforms.latin_symbols(glyphs, characters)
    alphabets = letterforms.other_alphabets(glyphs, characters)
    false_scripts = [script for script, is_true in alphabets.items() if not is_true]
    if false_letters:
        latin = {char for char in characters if char < _END_OF_LATIN or script_of(char) == "Latn"}
        found.discard("Latin drawn as symbols", latin - set(digits))
    if false_digits:
        found.discard("digits drawn as symbols", set(digits))
    for script in false_scripts:
        untrue = {char for char in characters if script_of(char) == script}
        found.discard(f"{script_name(script)} drawn as symbols", untrue)
    if false_letters or false_scripts:
        believed = {script for script, is_true in alphabets.items() if is_true}
        believed |= {"Latn"} if "E" in characters else set()
        if believed or "0" in characters or not false_scripts:
            believed |= _main_script(glyphs.font.face, characters, believed)
        if not believed and "0" not in characters:
            raise _Unusable(_SYMBOL_FONT)
        believed |= {"Zinh"} if false_letters else {"Zinh", "Zyyy"}
        doubtful = {char for char in characters if script_of(char) not in believed}
        found.discard("doubtful beside those symbols", doubtful - set(digits))
    found.discard("digits of another script", letterforms.westernised_digits(glyphs, characters))


def _main_script(face: hb.Face, characters: Set[str], other_than: Set[str]) -> set[str]:
    """What a font is presumably for: the largest script that it has rules for, or the largest."""
    letters = Counter(script_of(char) for char in sorted(characters) if char.isalpha())
    sizable = [
        s for s, n in letters.most_common() if n >= SMALLEST_ALPHABET and s not in other_than
    ]
    return set(sorted(sizable, key=lambda script: not has_rules(face, script))[:1])


def _judge_case(glyphs: Glyphs, found: _Findings, ornate: bool) -> None:
    characters = found.characters
    if mixed := letterforms.mixed_cases(glyphs, characters):
        found.discard("one form for both cases", mixed)
        return
    for note, letters in letterforms.missing_cases(glyphs, characters):
        characters -= letters
        found.notes.insert(0, note)
    found.discard("drawn in the other case", letterforms.miscased(glyphs, characters))
    if {"e", "E"} <= characters and (ornate or letterforms.only_initials(glyphs, characters)):
        found.notes.append(pitfalls.CAPITALS)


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
