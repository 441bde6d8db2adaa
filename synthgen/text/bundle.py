"""The bundled text of one language."""

import lzma
import tomllib
from collections.abc import Callable
from functools import cached_property, lru_cache

import orjson

from synthgen.errors import SynthgenError
from synthgen.files import bundled, content_digest, digest
from synthgen.languages import SCRIPTS
from synthgen.recipe.text import Case
from synthgen.rng import Rng
from synthgen.text.chance import Weighted
from synthgen.text.cutting import gap, is_dense
from synthgen.text.rules import Rules, spell, writable

_PROSE_FLATTENING = 0.8
# Flattening favours long words. Each letter beyond the fourth costs this factor.
_LONG_WORD_FACTOR = 0.87
# Fonts that draw less than this share of a language's words do not support it.
_LEAST_DRAWABLE = 0.5

# Words of one length and about one Zipf frequency (log10 of uses in a billion words).
Band = tuple[float, list[str]]


class Vocabulary:
    """Words to draw by weight."""

    def __init__(self, bands: list[Band], weigh: Callable[[float, int], float]) -> None:
        self.bands = Weighted(
            (words, len(words) * weigh(zipf, len(words[0]))) for zipf, words in bands
        )

    def draw(self, rng: Rng) -> str:
        return rng.pick(self.bands.draw(rng)) if self.bands.total else ""


class Bundle:
    """Words, names, running text and sign patterns. Its words are those that `rules` allow."""

    def __init__(self, lang: str, rules: Rules, cases: frozenset[Case], frequency: float) -> None:
        if lang not in SCRIPTS:
            raise SynthgenError(
                f"text.lang: no bundled text for {lang}; give --corpus, or use {', '.join(SCRIPTS)}"
            )
        folder = bundled("corpora")
        packed = folder / "languages" / f"{lang}.json.xz"
        self._sign_files = [folder / "signs" / f"{name}.toml" for name in ("common", lang)]
        self.fingerprint = digest(*map(content_digest, [packed, *self._sign_files]))
        data = orjson.loads(lzma.decompress(packed.read_bytes()))
        self.names: dict[str, list[str]] = data["names"]
        self.passage: str = data["passage"]
        self._lang, self._rules, self._frequency = lang, rules, frequency

        letters = data["letters"]
        bands = [(zipf, words.split(" ")) for zipf, words in data["words"]]
        wanted = writable(letters, rules.charset, cases) if rules.charset else set(letters)
        usable = writable(letters, rules.allowed, cases)
        self.letters = "".join(sorted(usable))
        self._bands = _without(bands, set(letters) - usable)
        if missing := wanted - usable:
            commonest = next(char for char in letters if char in missing)
            self._require_support(_without(bands, set(letters) - wanted), commonest)

    def _require_support(self, wanted: list[Band], commonest_missing: str) -> None:
        drawable = Vocabulary(self._bands, self._sign_weight).bands.total
        if drawable < _LEAST_DRAWABLE * Vocabulary(wanted, self._sign_weight).bands.total:
            raise SynthgenError(
                f"text.lang: the fonts cannot write {self._lang}: "
                f"none has {spell(commonest_missing)}"
            )

    def _sign_weight(self, zipf: float, length: int) -> float:
        if not self._frequency:
            return 1
        shape = _LONG_WORD_FACTOR ** max(0, length - 4)
        if length <= (1 if is_dense(self._lang) else 2):
            shape = 0.5
        return float(10 ** (min(zipf, 6) * self._frequency) * shape)

    @cached_property
    def sign_words(self) -> Vocabulary:
        return Vocabulary(self._bands, self._sign_weight)

    @cached_property
    def labels(self) -> Vocabulary:
        """`sign_words` that are long enough to stand alone, or else all of them."""
        low, high = self._rules.shortest, self._rules.longest
        bands = [band for band in self._bands if low <= len(band[1][0]) <= high]
        return (
            Vocabulary(bands, self._sign_weight) if bands and gap(self._lang) else self.sign_words
        )

    @cached_property
    def prose_words(self) -> Vocabulary:
        return Vocabulary(self._bands, lambda zipf, _: 10 ** (zipf * _PROSE_FLATTENING))

    @cached_property
    def words_with(self) -> dict[str, list[str]]:
        """The words in which each character appears."""
        index: dict[str, list[str]] = {}
        for _, words in self._bands:
            if len(words[0]) <= self._rules.longest:
                for word in words:
                    for char in set(word.lower()):
                        index.setdefault(char, []).append(word)
        return index

    @cached_property
    def sign_patterns(self) -> dict[str, list[str]]:
        """The rules of `corpora/signs`: the language's own replace the common ones."""
        common, own = (tomllib.loads(path.read_text("utf-8")) for path in self._sign_files)
        return common | own


def _without(bands: list[Band], chars: set[str]) -> list[Band]:
    if not chars:
        return bands
    kept = ((zipf, list(filter(chars.isdisjoint, words))) for zipf, words in bands)
    return [(zipf, words) for zipf, words in kept if words]


# The sources of a language are made one after another, and share its bundle.
load_bundle = lru_cache(maxsize=1)(Bundle)
