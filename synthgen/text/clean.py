"""Turning text as people save it into text as labels hold it."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from synthgen.errors import SynthgenError

_CHUNK = 1 << 20
# Controls, soft hyphens, direction marks and byte-order marks: no picture shows them.
_UNSEEN = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_PRESENTATION = re.compile("[\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]")
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def _fold(match: re.Match[str]) -> str:
    form = match[0]
    kind, _, code = unicodedata.decomposition(form).partition(" ")
    if kind == "<vertical>":
        return chr(int(code, 16)).translate(_FULL_WIDTH)
    return unicodedata.normalize("NFKC", form).lstrip()


def normal(text: str) -> str:
    """NFC, without presentation forms or unseen controls. White space is left alone."""
    text = _UNSEEN.sub("", text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _PRESENTATION.sub(_fold, text))


def squeeze(line: str) -> str:
    """One plain space for each run of white space, and none at the ends."""
    return " ".join(line.split())


def clean(text: str) -> str:
    """`normal` and `squeeze`, keeping the breaks between lines that are not blank."""
    return "\n".join(filter(None, map(squeeze, normal(text).split("\n"))))


def read_chunks(path: Path, encoding: str) -> Iterator[list[str]]:
    """The `normal` lines of a file, a megabyte at a time. Lines longer than that are split."""
    undecodable = SynthgenError(
        f"{path}: not {encoding} text; name its encoding, such as --encoding gb18030 or utf-16"
    )
    try:
        with path.open(encoding=encoding) as file:
            while chunk := file.read(_CHUNK) + file.readline(_CHUNK):
                # UTF-16 without a byte-order mark is valid UTF-8, full of NULs.
                if "\0" in chunk:
                    raise undecodable
                yield normal(chunk).removesuffix("\n").split("\n")
    except UnicodeError:
        raise undecodable from None
    except OSError as error:
        raise SynthgenError(f"{path}: {error.strerror}") from None
