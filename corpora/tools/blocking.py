"""Keeps slurs and obscenities out of the bundled lists."""

import hashlib
import json
import math
import re
import unicodedata
from pathlib import Path

from wordfreq import get_frequency_dict
from wordfreq.chinese import simplify_chinese

# Where words have no spaces around them, or take particles, a blocked word is sought inside others.
_INSIDE = {"zh": 2, "ja": 3, "th": 4, "ko": 2}
_ENDINGS = ("s", "es", "'s", "n", "en", "e", "er", "ers", "ed", "ing", "y", "ים", "ות", "ের", "র")
_BEGINNINGS = ("ال", "وال", "و", "ה", "ו", "ל", "ש", "ב")
# The broad lists also hold everyday words. Where there are strict lists, those decide above this.
_EVERYDAY_ZIPF = {"en": 3.7} | dict.fromkeys(("de", "es", "fr", "it", "zh"), 4.7)
# Common words are listed in full; taking endings off them only finds false matches.
_INFLECTED_ZIPF = 4.0


def short_hash(word: str) -> str:
    """How `blocked.txt` holds a word."""
    return hashlib.sha256(_plain(word).encode()).hexdigest()[:12]


def _plain(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip().casefold())


def _zipf(word: str, lang: str) -> float:
    shares = {} if lang == "th" else get_frequency_dict(lang)
    return math.log10(shares.get(simplify_chinese(_plain(word)), 1e-9)) + 9


def _lines(path: Path) -> set[str]:
    return set(path.read_text("utf-8").splitlines()) if path.exists() else set()


def _listed(lang: str, python: Path, npm: Path) -> set[str]:
    words = _lines(python / "badwords/resource/words" / f"{lang}.txt")
    if (naughty := npm / "naughty-words" / f"{lang}.json").exists():
        words.update(json.loads(naughty.read_text("utf-8")))
    if (cuss := npm / "cuss" / ("index.js" if lang == "en" else f"{lang}.js")).exists():
        words.update(re.findall(r"(?m)^  '?(.+?)'?: 2", cuss.read_text("utf-8")))
    broad = _lines(python / "wiqaya/data" / f"{lang}.txt")
    (words if lang == "en" else broad).update(
        _lines(python / "safetext/languages" / lang / "words.txt")
    )
    everyday = _EVERYDAY_ZIPF.get(lang)
    words |= {word for word in broad if not everyday or _zipf(word, lang) < everyday}
    if lang == "th":
        words |= _lines(python / "pythainlp/corpus/profanity_th.txt")
    return {_plain(word) for word in words} - {""}


class BlockList:
    def __init__(self, lang: str, python: Path, npm: Path) -> None:
        self._lang = lang
        self._words = _listed(lang, python, npm)
        if lang != "en":
            english = _listed("en", python, npm)
            self._words |= {word for word in english if _zipf(word, "en") > _zipf(word, lang) - 1}
        self._shortest_inside = _INSIDE.get(lang)
        lines = _lines(Path(__file__).with_name("blocked.txt"))
        self._hashes = {line for line in lines if not line.startswith("#")}

    def blocks(self, word: str) -> bool:
        word = _plain(word)
        stems = {word.removesuffix(ending) for ending in _ENDINGS}
        stems |= {stem.removeprefix(start) for start in _BEGINNINGS for stem in stems}
        forms = {word}
        if _zipf(word, self._lang) < _INFLECTED_ZIPF:
            forms |= {stem for stem in stems if len(stem) >= 4}
        if shortest := self._shortest_inside:
            ends = range(len(word) + 1)
            forms |= {word[start:end] for end in ends for start in range(end - shortest + 1)}
        return any(form in self._words or short_hash(form) in self._hashes for form in forms)
