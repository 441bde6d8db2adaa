"""Turning text as people save it into text as labels hold it."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import regex

from synthgen.errors import SynthgenError
from synthgen.recipe.text import LONGEST
from synthgen.typeset.clusters import SUFFIX_SPACE

_CHUNK = 1 << 20
# Controls, soft hyphens, direction marks, zero-width spaces, word joiners, byte-order marks, tags
# and the choice between text and emoji: no picture shows them.
_UNSEEN = re.compile(
    "\x1b\\[[0-9;]{0,40}m|"  # a terminal's colour
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ufe0e\ufe0f\ufeff\U0001d173-\U0001d17a\U000e0000-\U000e007f]"
)
_SUBTLE = re.compile(f"[\u034f\u200c\u200d{SUFFIX_SPACE}]")
_GAP = regex.compile(rf"(?:(?!(?<=\S){SUFFIX_SPACE}\p{{Mongolian}})[\s\x1c-\x1f])+")
_ON = r"[\p{jt=D}\p{jt=L}\u0640]\p{Mn}*"  # a letter that would join the next
_BACK = r"\p{Mn}*[\p{jt=D}\p{jt=R}\u0640]"  # and one that would join the one before
_VIRAMA = r"[\p{InSC=Virama}\p{InSC=Invisible_Stacker}\p{InSC=Pure_Killer}]"
# Its group is a joiner that changes the picture. Otherwise it matches one that does not.
_JOINER = regex.compile(
    rf"""(
        (?<={_ON}) \u200c (?=[\u200c\u200d]*{_BACK})
      | (?<={_ON}) \u200d (?![\u200d]*{_BACK})
      | (?<!{_ON}|\u200d) \u200d (?={_BACK})
      | (?<={_VIRAMA}) (?: \u200d | \u200c (?=\p{{L}}) )
      | (?<=\w) [\u034f\u200c\u200d] (?=\p{{M}}) (?<![\p{{Latin}}\p{{Greek}}\p{{Cyrillic}}].)
      | (?<=\p{{Extended_Pictographic}}) \u200d (?=\p{{Extended_Pictographic}})
    ) | [\u034f\u200c\u200d]""",
    regex.VERBOSE,
)
_PRESENTATION = re.compile("[\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]")
# NULs are how UTF-16 without a byte-order mark looks in other encodings.
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_PILE_OF_MARKS = regex.compile(r"\p{M}{30,}")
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
    text = _PRESENTATION.sub(_fold, text)
    if len(text) > LONGEST:
        # NFC takes the square of a pile's length. What is left is still too long for a label.
        text = _PILE_OF_MARKS.sub(lambda pile: pile[0][: LONGEST + 10], text)
    return unicodedata.normalize("NFC", text)


def squeeze(line: str) -> str:
    """One plain space for each run of white space, none at the ends, and no idle joiner."""
    if line.isascii() or not _SUBTLE.search(line):
        return " ".join(line.split())
    line = _JOINER.sub(lambda joiner: joiner[1] or "", line)
    return unicodedata.normalize("NFC", _GAP.sub(" ", line).strip(" "))


def clean(text: str) -> str:
    """`normal` and `squeeze`, keeping the breaks between lines that are not blank."""
    return "\n".join(filter(None, map(squeeze, normal(text).split("\n"))))


def read_chunks(path: Path, encoding: str, setting: str) -> Iterator[list[str]]:
    """The `normal` lines of a file, a megabyte at a time. Lines longer than that are split.

    `setting` is where a user names the encoding.
    """
    undecodable = (
        f"not {encoding} text; mend it, or name its encoding (such as gb18030) in {setting}"
    )
    first = 1
    try:
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            while chunk := file.read(_CHUNK) + file.readline(_CHUNK):
                if bad := _UNDECODED.search(chunk):
                    number = first + chunk.count("\n", 0, bad.start())
                    raise SynthgenError(f"{path}:{number}: {undecodable}")
                first += chunk.count("\n")
                yield normal(chunk).removesuffix("\n").split("\n")
    except UnicodeError:
        raise SynthgenError(f"{path}: {undecodable}") from None
    except OSError as error:
        raise SynthgenError(f"{path}: {error.strerror}") from None
