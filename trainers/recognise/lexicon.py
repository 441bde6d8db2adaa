"""The words that a recogniser is limited to."""

import csv
import logging
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from synthgen.errors import SynthgenError

from .reading_order import to_visual

_SEPARATORS = ",;|\t，；、،"
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_REMARK = re.compile(r'# .*|```.*|sep=.?|"[^"]*')
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_NUMBERED = re.compile(r"\d+[.):]? \D.*|.*\D \d+(\.\d+)?")


class Lexicon:
    def __init__(self, words: Sequence[str], classes: dict[str, int]) -> None:
        spellings = [
            (word, [classes[char] for char in shown])
            for word in words
            for shown in _spellings(word, classes)
        ]
        if not spellings:
            raise SynthgenError("--lexicon: the model's characters spell none of its words")
        self.words = [word for word, _ in spellings]
        self.spellings = [numbers for _, numbers in spellings]


def _spellings(word: str, chars: Collection[str]) -> list[str]:
    """A lexicon's case is seldom the sign's, so each word is tried in every usual one."""
    if not all(char in chars for char in word):
        word = word.translate(_PLAIN)
    cased = (word, word.lower(), word.upper(), word.capitalize(), word.title())
    shown = (to_visual(one if " " in chars else one.replace(" ", "")) for one in cased)
    return [one for one in dict.fromkeys(shown) if all(char in chars for char in one)]


def read_lexicon(path: str | Path, charset: str) -> list[str]:
    """One entry on each line. Those that `charset` cannot spell are counted in a warning."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SynthgenError(f"{path}: not UTF-8 text") from None
    except OSError as error:
        raise SynthgenError(f"{path}: {error.strerror}") from None
    lines = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split("\n")
    rows = {
        f"{path}: line {number}": bare
        for number, line in enumerate(lines, 1)
        if (bare := line.strip().rstrip(_SEPARATORS + " "))
    }
    _require_no_columns(rows)
    words = list(dict.fromkeys(filter(None, map(_entry, rows, rows.values()))))
    if not words:
        raise SynthgenError(f"{path}: holds no words")
    chars = set(charset)
    if lost := [word for word in words if not _spellings(word, chars)]:
        if len(lost) == len(words):
            raise SynthgenError(f"{path}: the model's characters spell none of its words")
        logging.getLogger("synthgen").warning(
            f"{path}: the model cannot spell {len(lost):,} of its {len(words):,} entries, such as "
            f"{lost[0]!r}, and will never give them"
        )
    return words


def _entry(where: str, line: str) -> str:
    if any(unicodedata.category(char) == "Cc" for char in line.replace("\t", "")):
        raise SynthgenError(f"{where}: has a control character; save it as UTF-8 text")
    if _REMARK.fullmatch(line):
        raise SynthgenError(f'{where}: {line[:40]!r} is no word; remove it, or put it in "quotes"')
    if re.fullmatch(r'"([^"]|"")*"', line):  # As a spreadsheet saves a cell with a comma.
        ((line,),) = csv.reader([line])
    elif separator := next((char for char in line if char in _SEPARATORS), None):
        raise _several(where, line, repr(separator))
    return " ".join(line.split())


def _require_no_columns(rows: dict[str, str]) -> None:
    """An entry may hold spaces, but not a whole list, nor each word's count or number."""
    lines = [" ".join(line.split()) for line in rows.values()]
    if not lines or lines[0].startswith('"'):
        return
    if " " in lines[0] and (len(lines) == 1 or all(map(_NUMBERED.fullmatch, lines))):
        raise _several(next(iter(rows)), lines[0], "a space")


def _several(where: str, line: str, separator: str) -> SynthgenError:
    return SynthgenError(
        f"{where}: {line[:40]!r} has {separator} in it; put one entry on each line, with nothing "
        'beside it, and in "quotes" if this is one'
    )
