"""Finding the language of a user's text from its script."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

import icu

_COMMON = frozenset({"Zyyy", "Zinh", "Zzzz"})
_WRITES = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hani Hang"}
_PERSIAN, _ARABIC = "پچژگکی", "ةكيى"
_VIETNAMESE = "ăđơư" + "".join(map(chr, range(0x1EA0, 0x1EFA)))


@cache
def _script(char: str) -> str:
    return str(icu.Script.getScript(ord(char)).getShortName())


def _likely(tag: str) -> icu.Locale:
    locale = icu.Locale.forLanguageTag(tag)
    locale.addLikelySubtags()
    return locale


def _scripts_of(lang: str) -> list[str]:
    script = _likely(lang).getScript()
    return str(_WRITES.get(script, script)).split()


class Detector:
    """Tags the lines of a corpus: with one of the `given` languages if it is in their script."""

    def __init__(self, counts: Mapping[str, int], given: Iterable[str]) -> None:
        self._counts = counts
        self._scripts: Counter[str] = Counter()
        for char, count in counts.items():
            if _script(char) not in _COMMON:
                self._scripts[_script(char)] += count
        given = list(given)
        self._languages = {script: self._guess(script) for script in self._scripts}
        if given:
            # Brand names in Latin letters belong to every language.
            self._languages["Latn"] = given[0]
        for lang in reversed(given):
            self._languages |= dict.fromkeys(_scripts_of(lang), lang)
        commonest = self._scripts.most_common(1)
        self.main = self._languages[commonest[0][0]] if commonest else next(iter(given), "en")
        self._is_mixed = len({self._languages[script] for script in self._scripts}) > 1

    def language(self, line: str) -> str:
        if not self._is_mixed:
            return self.main
        scripts = [script for script in map(_script, line) if script in self._languages]
        # Han letters are shared, and Latin ones turn up everywhere.
        telling = min(scripts, key=lambda name: (name == "Latn", name == "Hani"), default="")
        return self._languages.get(telling, self.main)

    def _count(self, chars: Iterable[str]) -> int:
        return sum(self._counts.get(char, 0) for char in chars)

    def _guess(self, script: str) -> str:
        total = self._scripts[script]
        if script == "Hani":
            if self._scripts["Hira"] + self._scripts["Kana"] > total / 4:
                return "ja"
            simplified, traditional = (
                self._count(char for char in self._counts if char.encode(encoding, "ignore"))
                for encoding in ("gb2312", "big5")
            )
            return "zh-Hant" if traditional > simplified else "zh"
        if script == "Arab" and self._count(_PERSIAN) > self._count(_ARABIC):
            return "fa"
        if script == "Latn" and self._count(_VIETNAMESE) > total / 20:
            return "vi"
        return str(_likely(f"und-{script}").getLanguage()) or "und"
