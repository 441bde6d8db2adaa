"""The text of every sample."""

import logging
from typing import NamedTuple

from synthgen.errors import Rejected, SynthgenError
from synthgen.files import digest
from synthgen.recipe.text import TextSettings
from synthgen.rng import Rng
from synthgen.text.chance import Weighted, shuffled
from synthgen.text.charsets import read_charset
from synthgen.text.corpus import Corpus
from synthgen.text.mix import Mix, label
from synthgen.text.rules import Rules, spell
from synthgen.text.source import Context, Unit

_ATTEMPTS = 200
_BALANCING_ATTEMPTS = 40


class Text(NamedTuple):
    string: str
    lang: str


class Writer:
    """Draws labels that hold only characters of `alphabet`.

    >>> writer = Writer(TextSettings(patterns=["[A-C]{3}"]), 0, frozenset("ABC"))
    >>> len(writer.draw(Rng(0), 0, "word").string)
    3
    """

    def __init__(self, settings: TextSettings, seed: int, alphabet: frozenset[str]) -> None:
        self._key = f"{seed}/text"
        self._rules = rules = Rules(alphabet, read_charset(settings), settings.length)
        if settings.once and settings.sources.keys() - {"corpus"}:
            raise SynthgenError("text.once cannot go with sources other than corpus")

        main = max(settings.lang, key=settings.lang.__getitem__, default="en")
        formats = settings.corpus_format
        self._corpora = [
            Corpus(Context(settings, main, rules), root, formats[number % len(formats)])
            for number, root in enumerate(settings.corpus)
        ]
        weights = settings.corpus_weights or [corpus.lines for corpus in self._corpora]
        corpora = list(zip(self._corpora, weights, strict=True))
        languages = settings.lang or {self._corpora[0].lang if corpora else "en": 1}
        self._mixes = Weighted(
            (Mix(Context(settings, lang, rules), corpora), weight)
            for lang, weight in languages.items()
        )
        self.distinct = sum(corpus.lines for corpus in self._corpora) if settings.once else None
        """How many lines there are to use, when each is used once."""
        self.fingerprint = digest(
            [source.fingerprint for mix in self._mixes.items for source in mix.sources],
            sorted(rules.charset),
        )

    def draw(self, rng: Rng, index: int, unit: Unit) -> Text:
        """A label. `index` picks the line in each-once mode, and the character when balancing."""
        if self.distinct:
            return self._once(rng, shuffled(index, self.distinct, self._key))
        mix = self._mixes.draw(rng)
        char = mix.due(index, self._key)
        for attempt in range(_ATTEMPTS):
            if attempt == _BALANCING_ATTEMPTS:
                char = ""  # No allowed text holds it: it loses its turn, and not the sample.
            string, lang = mix.write(rng, unit, char)
            # A due character is taken in another case only when its own does not come.
            if string and (char in string or attempt >= _BALANCING_ATTEMPTS // 2):
                return Text(string, lang)
        raise Rejected("no text within the charset, length and fonts")

    def _once(self, rng: Rng, number: int) -> Text:
        for corpus in self._corpora:
            if number < corpus.lines:
                break
            number -= corpus.lines
        string, lang = label(corpus, corpus.clean.line(number), rng, "word")
        if not string:
            raise Rejected("no font for a line in its language's case")
        return Text(string, lang)

    def report(self) -> None:
        """Logs what was skipped. Call it in one process only."""
        warnings = [warning for corpus in self._corpora for warning in corpus.warnings()]
        if missing := sorted(self._rules.charset - self._rules.alphabet):
            warnings.append(
                f"text.charset: no font can draw {len(missing):,} of its characters, "
                f"such as {spell(missing[0])}"
            )
        for warning in warnings:
            logging.getLogger("synthgen").warning("%s", warning)
