"""Sets of characters, as the settings name them."""

import re
import string
import unicodedata
from itertools import chain, repeat
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.files import require_file
from synthgen.fontbook.scripts import double_byte_text
from synthgen.recipe.text import TextSettings
from synthgen.text.clean import normal, read_chunks
from synthgen.text.patterns import class_members
from synthgen.typeset.clusters import SUFFIX_SPACE

LARGEST_FILE = 1 << 24
ALNUM = string.ascii_letters + string.digits
ASCII = ALNUM + string.punctuation


def gb2312() -> str:
    """The 6,763 hanzi and the symbols of GB2312."""
    return double_byte_text("gb2312", 0xA1A1, 0xF7FE)


def big5() -> str:
    """The 13,000 hanzi and the symbols of Big5."""
    return double_byte_text("big5", 0xA140, 0xC67E) + double_byte_text("big5", 0xC940, 0xF9D5)


_NAMED = {
    "alnum": lambda: ALNUM,
    "ascii": lambda: ASCII,
    "big5": lambda: ASCII + big5(),
    # Python decodes the standard's dot and dash as look-alikes of those that people type.
    "gb2312": lambda: ASCII + gb2312() + "·—",
}
_NUMBERED = re.compile(r"(.?|<.+>|\[.+\])[\t ,;]\d+")
_TOKEN = re.compile(r"</?[A-Za-z]+>|\[(?:[A-Z]{2,5}|s|blank)]")
_LIKE_A_NAME = re.compile(
    r"(?i)digits?|num(bers|eric)|letters|alpha(bet|num(eric)?)?|latin|(low|upp)er(case)?"
    r"|printable|english|chinese|gbk|gb18030|utf-?8|.+\.(txt|tsv|csv|json|ya?ml)"
)


def _refuse_if_not_a_list(chars: str) -> None:
    """Characters are taken as they stand, unless they seem to be meant as something else."""
    if _LIKE_A_NAME.fullmatch(chars):
        raise SynthgenError(
            f"text.charset: {chars:.60} is not one of {', '.join(_NAMED)}; give the characters, "
            "a class such as [A-Z0-9], or text.charset_file"
        )
    listed = set(chars)
    gaps = (
        f"{low}-{high}"
        for low, high in re.findall(r"(?=(\w)-(\w))", chars)
        if unicodedata.category(low) == unicodedata.category(high)
        and not listed.issuperset(map(chr, range(ord(low), ord(high))))
    )
    if part := next(chain(gaps, re.findall(r"\\(?:[dw]|p\{|u[0-9a-fA-F]{4})", chars)), ""):
        raise SynthgenError(
            f"text.charset: {part} is ambiguous; put a class in square brackets, as in [a-z0-9], "
            f"and in a list of characters put {'-' if '-' in part else part[0]} last"
        )


def _entries(lines: list[str]) -> list[str]:
    """A dictionary's lines without its special tokens, and without its column of numbers."""
    lines = [line for line in map(str.rstrip, lines, repeat(" \t")) if line]
    rows = list(map(_NUMBERED.fullmatch, lines))
    if len(rows) > 1 and all(rows):
        lines = [row[1] for row in rows if row]
    return [line for line in lines if not _TOKEN.fullmatch(line)]


def read_charset(settings: TextSettings) -> frozenset[str]:
    """The characters that the settings ask for, without spaces; none if they set no limit."""
    chars = settings.charset
    if chars.lower() in _NAMED:
        chars = _NAMED[chars.lower()]()
    elif chars.startswith("[") and chars.endswith("]") and len(chars) > 2:
        chars = class_members(chars)
    else:
        _refuse_if_not_a_list(chars)
    if settings.charset_file:
        require_file(path := Path(settings.charset_file), LARGEST_FILE)
        encoding = settings.charset_encoding or settings.encoding
        chunks = read_chunks(path, encoding, "text.charset_encoding")
        chars += " " + " ".join(_entries([line for lines in chunks for line in lines]))
    charset = frozenset(
        char for char in normal(chars) if char == SUFFIX_SPACE or not char.isspace()
    )
    if not charset and (settings.charset or settings.charset_file):
        raise SynthgenError(f"{settings.charset_file or 'text.charset'}: holds no characters")
    return charset
