"""Which scripts a face was made for, and which languages it can draw."""

import re
from collections import Counter
from collections.abc import Set
from functools import cache

import icu
import uharfbuzz as hb
from fontTools import unicodedata

from synthgen.fontbook.faces import family_name
from synthgen.languages import SCRIPTS

# Stands for Latin, Cyrillic and Greek, which are designed together.
EUROPEAN = "Latn"
_EUROPEAN_SCRIPTS = {"Latn", "Cyrl", "Grek"}
_NO_SCRIPT = {"Zyyy", "Zinh", "Zzzz"}
_FIRST_CJK = "\u2e80"
SMALLEST_ALPHABET = 20
_RARE = 0.1  # of the letters of a language, which a sound face may lack
_FULL_LATIN = 200  # letters, which takes the accents of Central Europe

# Script: the everyday level of its national standard, its OS/2 code page bit, its mark in names.
_REGIONS = {
    "Hans": (("gb2312", 0xB0A1, 0xD7F9), 18, "SC|CN|GB"),
    "Hant": (("big5", 0xA440, 0xC67E), 20, "TC|TW|HK|HC"),
    "Jpan": (("euc_jp", 0xB0A1, 0xCFD3), 17, "JP|J"),
    "Kore": (("euc_kr", 0xB0A1, 0xC8FE), 19, "KR|K"),
}
# Unreadable unless the font has rules to join, stack or reorder their letters.
_SHAPED_SCRIPTS = frozenset(
    {"Arab", "Beng", "Deva", "Gujr", "Guru", "Khmr", "Knda", "Mlym", "Mymr", "Orya", "Sinh", "Syrc"}
    | {"Mong", "Taml", "Telu"}
)


@cache
def double_byte_text(encoding: str, first: int, last: int) -> str:
    """The characters of a range of codes, in the encoding's order."""
    decoded = (code.to_bytes(2).decode(encoding, "replace") for code in range(first, last + 1))
    return "".join(char for char in decoded if len(char) == 1 and char != "\ufffd")


@cache
def double_byte_characters(encoding: str, first: int, last: int) -> frozenset[str]:
    return frozenset(double_byte_text(encoding, first, last))


@cache
def script_of_language(lang: str) -> str:
    """The script that a BCP 47 tag is usually written in, named as `made_for` names it."""
    script: str = _likely(lang).getScript()
    return EUROPEAN if not script or script in _EUROPEAN_SCRIPTS else script


def made_for(face: hb.Face, characters: Set[str]) -> list[str]:
    """ISO 15924 codes. The Latin in a CJK face is only a companion, as is a basic one in others."""
    if regions := _regions(face, characters):
        return regions
    counts = Counter(map(script_of, characters))
    scripts = {script for script, count in counts.items() if count >= SMALLEST_ALPHABET}
    others = scripts - _EUROPEAN_SCRIPTS - _NO_SCRIPT
    if not others or (counts["Latn"] >= _FULL_LATIN and scripts.isdisjoint({"Hani", "Hang"})):
        others.add(EUROPEAN)
    return sorted(others)


def unshaped(face: hb.Face, characters: Set[str]) -> set[str]:
    """The characters of scripts that need shaping rules which the face lacks."""
    if "morx" in face.table_tags:
        return set()
    missing = {script for script in _SHAPED_SCRIPTS if not has_rules(face, script)}
    if "\ufe92" in characters:  # HarfBuzz can join Arabic from its presentation forms
        missing.discard("Arab")
    return {char for char in characters if char < _FIRST_CJK and script_of(char) in missing}


def has_rules(face: hb.Face, script: str) -> bool:
    tags = set(face.get_table_script_tags("GSUB"))
    return not tags.isdisjoint(unicodedata.ot_tags_from_script(script))


def languages_drawn(characters: Set[str]) -> list[str]:
    """The bundled languages that can be written with `characters`."""
    return [lang for lang in SCRIPTS if can_write(lang, characters)]


def can_write(lang: str, characters: Set[str]) -> bool:
    """Whether `characters` spell a language, if only in capitals."""
    script = script_of_language(lang)
    if script in _REGIONS:
        return _covers_region(script, characters)
    if not (letters := letters_of(lang)):
        return sum(script_of(char) == _likely(lang).getScript() for char in characters) >= (
            SMALLEST_ALPHABET
        )
    missing = sum(char not in characters and char.upper()[0] not in characters for char in letters)
    # Only the bundled languages' lists have been cleared of rare letters.
    return missing <= (0 if lang in SCRIPTS or script == EUROPEAN else _RARE * len(letters))


def language_named(name: str) -> str:
    """The tag for a language's tag, or for a script's code or name; empty if it is neither."""
    try:
        if len(name) > 3 and name.isalpha():
            codes = icu.Script.getCode(name)
            return f"und-{icu.Script(codes[0]).getShortName()}" if codes else ""
        tag = name.replace("_", "-")
        return (
            str(icu.Locale.forLanguageTag(tag).toLanguageTag()) if _likely(tag).getScript() else ""
        )
    except icu.ICUError:
        return ""


@cache
def script_of(char: str) -> str:
    return str(unicodedata.script(char))


def script_name(script: str) -> str:
    return str(unicodedata.script_name(script, script))


@cache
def letters_of(lang: str) -> list[str]:
    """The letters that a language is written with; none if they are not known."""
    locale = _likely(lang)
    if locale.getLanguage() not in _known_languages():
        return []
    letters = set("".join(icu.LocaleData(locale.getName()).getExemplarSet()))
    if locale.getScript() not in map(script_of, letters):
        return []
    # Rare signs and the letters of loan words, which many good faces lack.
    return sorted(set(filter(str.isalpha, letters)) - set("ÿऍऌऽॐঌৠৡঽ"))


@cache
def _known_languages() -> set[str]:
    return {name.partition("_")[0] for name in icu.Locale.getAvailableLocales()}


def _likely(lang: str) -> icu.Locale:
    return icu.Locale(lang).addLikelySubtags()


def _covers_region(script: str, characters: Set[str]) -> bool:
    everyday = double_byte_characters(*_REGIONS[script][0])
    return len(everyday & characters) >= 0.95 * len(everyday)


def _regions(face: hb.Face, characters: Set[str]) -> list[str]:
    """A face may cover several regions' characters, but its Han forms are those of one."""
    covered = [script for script in _REGIONS if _covers_region(script, characters)]
    family = family_name(face)
    named = [script for script in covered if re.search(rf"\b({_REGIONS[script][2]})\b", family)]
    code_pages = int.from_bytes(face.reference_table("OS/2").data[78:82])
    declared = [script for script in covered if code_pages >> _REGIONS[script][1] & 1]
    regions = named or declared or covered
    return regions[:1] + [script for script in regions[1:] if script == "Kore"]
