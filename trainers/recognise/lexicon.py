"""The words that a recogniser is limited to."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from synthgen.errors import SynthgenError

from .reading_order import to_visual


class Lexicon:
    """A lexicon's case is seldom the sign's, so each word is tried in every usual one."""

    def __init__(self, words: Sequence[str], classes: dict[str, int]) -> None:
        spellings = [
            (word, [classes[char] for char in shown])
            for word in words
            for cased in dict.fromkeys((word, word.lower(), word.upper(), word.capitalize()))
            if classes.keys() >= set(shown := to_visual(cased))
        ]
        if not spellings:
            raise SynthgenError("--lexicon: the model's characters spell none of its words")
        self.words = [word for word, _ in spellings]
        self.spellings = [numbers for _, numbers in spellings]


def read_lexicon(path: str | Path | None) -> list[str]:
    if path is None:
        return []
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SynthgenError(f"{path}: not UTF-8 text") from None
    except OSError as error:
        raise SynthgenError(f"{path}: {error.strerror}") from None
    lines = unicodedata.normalize("NFC", text).splitlines()
    if words := list(dict.fromkeys(filter(None, map(str.strip, lines)))):
        return words
    raise SynthgenError(f"{path}: holds no words")
