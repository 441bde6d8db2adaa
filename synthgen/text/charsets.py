"""Sets of characters, as the settings name them."""

import string
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.recipe.text import TextSettings
from synthgen.text.clean import normal, read_chunks, squeeze
from synthgen.text.patterns import class_members

ALNUM = string.ascii_letters + string.digits
ASCII = ALNUM + string.punctuation


def _double_byte(encoding: str, codes: Iterable[int]) -> str:
    decoded = (code.to_bytes(2).decode(encoding, "replace") for code in codes)
    return "".join(char for char in decoded if len(char) == 1 and char != "\ufffd")


@cache
def gb2312() -> str:
    """The 6,763 hanzi and the symbols of GB2312."""
    return _double_byte("gb2312", range(0xA1A1, 0xF7FF))


def big5() -> str:
    """The 13,000 hanzi and the symbols of Big5."""
    return _double_byte("big5", [*range(0xA140, 0xC67F), *range(0xC940, 0xF9D6)])


_NAMED = {
    "alnum": lambda: ALNUM,
    "ascii": lambda: ASCII,
    "big5": lambda: ASCII + big5(),
    # Python decodes the standard's dot and dash as look-alikes of those that people type.
    "gb2312": lambda: ASCII + gb2312() + "·—",
}


def read_charset(settings: TextSettings) -> frozenset[str]:
    """The characters that the settings ask for, without spaces; none if they set no limit."""
    chars = settings.charset
    if chars.lower() in _NAMED:
        chars = _NAMED[chars.lower()]()
    elif chars.startswith("[") and chars.endswith("]") and len(chars) > 2:
        chars = class_members(chars)
    if settings.charset_file:
        for lines in read_chunks(Path(settings.charset_file), settings.encoding):
            chars += " " + " ".join(lines)
    charset = frozenset(squeeze(normal(chars))) - {" "}
    if not charset and (settings.charset or settings.charset_file):
        raise SynthgenError(f"{settings.charset_file or 'text.charset'}: holds no characters")
    return charset
