"""The sources of one language, their weights, and whose turn it is when balancing."""

from collections import Counter
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import get_args

from synthgen.errors import SynthgenError
from synthgen.rng import Rng
from synthgen.text.bundled import Prose, RandomStrings, Signs, Words
from synthgen.text.case import recase
from synthgen.text.chance import Weighted, shuffled
from synthgen.text.clean import clean
from synthgen.text.cutting import is_dense
from synthgen.text.detect import Detector
from synthgen.text.patterns import compile_pattern
from synthgen.text.source import Context, Source, Unit

ENTRY_POINTS = "synthgen.text_sources"

_UNITS: tuple[Unit, ...] = get_args(Unit)
_BUNDLED = {"words": Words, "signs": Signs, "prose": Prose, "random": RandomStrings}
_DEFAULT = {
    "word": {"words": 76, "signs": 22, "random": 2},
    "line": {"words": 50, "signs": 35, "prose": 15},
    "paragraph": {"prose": 85, "signs": 15},
}
_DENSE_DEFAULT = _DEFAULT | {"word": {"words": 50, "signs": 42, "prose": 7, "random": 1}}
# A source that fails this many times running cannot keep to the rules.
_TRIALS = 300


class Pattern(Source):
    """Matches of one of `text.patterns`."""

    def __init__(self, context: Context, pattern: str) -> None:
        super().__init__(context)
        self.fingerprint = pattern
        self._make = compile_pattern(pattern)
        rng = Rng("trial")
        counts = Counter("".join(self._make(rng) for _ in range(_TRIALS)))
        self._detector = Detector(counts, [self.lang] if context.settings.lang else [])

    def language(self, string: str) -> str:
        return self._detector.language(string)

    def write(self, rng: Rng, unit: Unit) -> str:
        return self._make(rng)


def label(source: Source, string: str, rng: Rng, unit: Unit) -> tuple[str, str]:
    """What a source wrote, in a case that the rules allow (else empty), and its language."""
    if not source.is_clean:
        string = clean(string)
    lang, cases = source.language(string), source.cases
    return source.rules.fit(
        string, (cases.draw(rng), *cases.items), lang, unit == "paragraph"
    ), lang


def _fault(source: Source, unit: Unit) -> str:
    """Why a source cannot write a unit; empty if it can."""
    rng, example = Rng("trial"), ""
    for _ in range(_TRIALS):
        string = source.write(rng, unit)
        if label(source, string, rng, unit)[0]:
            return ""
        example = example or clean(string)
    if not example:
        return "it has nothing to write within text.charset and the fonts"
    return source.rules.explain(recase(example, source.cases.items[0], source.lang))


def _registered(name: str) -> Callable[[Context], Source]:
    if name in _BUNDLED:
        return _BUNDLED[name]
    points = metadata.entry_points(group=ENTRY_POINTS)
    if name not in points.names:
        known = ", ".join([*_BUNDLED, "corpus", "patterns", *sorted(points.names)])
        raise SynthgenError(f"text.sources: no source is called {name}; there are {known}")
    factory: Callable[[Context], Source] = points[name].load()
    return factory


class Mix:
    """For each unit, the sources to ask and the unit to ask them for."""

    def __init__(self, context: Context, corpora: Sequence[tuple[Source, float]]) -> None:
        settings = context.settings
        own = {"corpus": corpora, "patterns": [(Pattern(context, p), 1) for p in settings.patterns]}
        named = settings.sources or {name: 1 for name, sources in own.items() if sources}
        for name, sources in own.items():
            if sources and name not in named:
                raise SynthgenError(f"text.sources gives no weight to text.{name}, which is set")
        default = _DENSE_DEFAULT if is_dense(context.lang) else _DEFAULT
        weights = {unit: named or default[unit] for unit in _UNITS}

        self.sources: list[Source] = []
        shares: dict[Unit, list[tuple[tuple[Source, Unit], float]]] = {unit: [] for unit in _UNITS}
        faults = []
        for name in named or _BUNDLED:
            group = Weighted(own.get(name) or [(_registered(name)(context), 1)])
            for source, share in group.pairs:
                self.sources.append(source)
                fault = {unit: _fault(source, unit) for unit in _UNITS if name in weights[unit]}
                if named and fault["word"] and fault["line"]:
                    setting = f"text.{name}" if name in own else f"text.sources: {name}"
                    raise SynthgenError(f"{setting}: {fault['word']}")
                faults.append(fault.get("word", ""))
                for unit in fault:
                    # A named source is never dropped: it writes a unit that it can.
                    able = [u for u in ((unit, *_UNITS) if named else (unit,)) if not fault[u]]
                    weight = weights[unit][name] * share / group.total
                    shares[unit] += [((source, able[0]), weight)] if able else []
        if not shares["word"]:
            raise SynthgenError(f"no {context.lang} text is left: {faults[0]}")
        self._choices = {unit: Weighted(shares[unit] or shares["word"]) for unit in _UNITS}

        self._balance = settings.balance
        self._offers = {s: s.characters() for s in self.sources} if self._balance else {}
        self._characters = sorted(frozenset[str]().union(*self._offers.values()))
        if self._balance and not self._characters:
            raise SynthgenError("text.balance needs a corpus or bundled text among the sources")

    def due(self, index: int, key: str) -> str:
        """The character that sample `index` has to hold, if any. Each has a turn in every round."""
        turn = int(index * self._balance)
        if turn == int((index + 1) * self._balance):
            return ""
        count = len(self._characters)
        return self._characters[shuffled(turn, count, f"{key}/{turn // count}")]

    def write(self, rng: Rng, unit: Unit, char: str) -> tuple[str, str]:
        """One attempt at a label that holds `char`: the label (empty on failure) and language."""
        choices = self._choices[unit]
        if char:
            offering = Weighted(pair for pair in choices.pairs if char in self._offers[pair[0][0]])
            if offering.total:
                source, unit = offering.draw(rng)
                return label(source, source.write_with(rng, unit, char), rng, unit)
        source, unit = choices.draw(rng)
        return label(source, source.write(rng, unit), rng, unit)
