"""Sets of characters, as the settings name them."""

import string
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.files import require_file
from synthgen.fontbook.scripts import double_byte_text
from synthgen.recipe.text import TextSettings
from synthgen.text.clean import normal, read_chunks, squeeze
from synthgen.text.patterns import class_members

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


def read_charset(settings: TextSettings) -> frozenset[str]:
    """The characters that the settings ask for, without spaces; none if they set no limit."""
    chars = settings.charset
    if chars.lower() in _NAMED:
        chars = _NAMED[chars.lower()]()
    elif chars.startswith("[") and chars.endswith("]") and len(chars) > 2:
        chars = class_members(chars)
    if settings.charset_file:
        require_file(path := Path(settings.charset_file), LARGEST_FILE)
        encoding = settings.charset_encoding or settings.encoding
        for lines in read_chunks(path, encoding, "text.charset_encoding"):
            chars += " " + " ".join(lines)
    charset = frozenset(squeeze(normal(chars))) - {" "}
    if not charset and (settings.charset or settings.charset_file):
        raise SynthgenError(f"{settings.charset_file or 'text.charset'}: holds no characters")
    return charset
