"""The `[text]` settings that write labels like the real ones, without any of them."""

import logging
import string
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from synthgen.errors import SynthgenError
from synthgen.fitting.patterns import fit_patterns, letters_pattern
from synthgen.languages import SCRIPTS
from synthgen.recipe.text import LONGEST, TextSettings
from synthgen.rng import Rng
from synthgen.text.cutting import is_dense
from synthgen.text.detect import Detector
from synthgen.text.source import Unit
from synthgen.text.writer import Writer

_RARE = 0.02  # of the labels
_MOST_COPIES = 4
_QUANTILES = np.linspace(2, 98, 25)
# Letters that tell apart the bundled languages which share the Latin alphabet.
_ACCENTS = {"de": "äöüß", "es": "ñáíóú¿¡", "fr": "éèêçâîôûœ", "it": "àèìòù"}


def fit_text(labels: Sequence[str], alphabet: frozenset[str]) -> tuple[dict[str, Any], float]:
    """The settings, and the share of the labels that are codes."""
    patterns, free = fit_patterns(labels)
    share = 1 - len(free) / len(labels)
    if len(free) <= _RARE * len(labels):
        free = []
    languages = _languages(free)
    for lang in sorted(languages.keys() - SCRIPTS.keys()):
        logging.getLogger("synthgen").warning(
            "no text is bundled for %s, so its letters come in no order; give a --corpus", lang
        )
        own = languages.pop(lang)
        patterns[letters_pattern(own)] = len(own)
    settings: dict[str, Any] = {}
    if patterns:
        # A pattern that stands twice is written twice as often.
        unit = max(min(patterns.values()), max(patterns.values()) / _MOST_COPIES)
        settings["text.patterns"] = [
            pattern for pattern, n in patterns.items() for _ in range(max(round(n / unit), 1))
        ]
    if languages:
        words = [label for own in languages.values() for label in own]
        settings["text.lang"] = {lang: len(own) for lang, own in languages.items()}
        settings |= _free_text(words, labels, settings, alphabet)
    return settings, share


def _languages(labels: Sequence[str]) -> dict[str, list[str]]:
    counts = Counter("".join(labels).lower())
    detector = Detector(counts, [])
    accents = {lang: sum(counts[char] for char in own) for lang, own in _ACCENTS.items()}
    latin = max(accents, key=accents.__getitem__)
    if accents[latin] < 0.005 * counts.total():
        latin = "en"
    groups: dict[str, list[str]] = {}
    for label in labels:
        lang = detector.language(label)
        groups.setdefault(latin if lang == "en" else lang, []).append(label)
    return {lang: own for lang, own in groups.items() if len(own) > _RARE * len(labels)}


def _free_text(
    words: Sequence[str], labels: Sequence[str], given: dict[str, Any], alphabet: frozenset[str]
) -> dict[str, Any]:
    lengths = [len(label) for label in words]
    codes = [len(label) for label in set(labels) - set(words)]
    low, high = np.percentile(lengths, (1, 99)).round().astype(int).tolist()
    settings: dict[str, Any] = {
        "text.length": (min([low, *codes]), min(max([high, *codes]), LONGEST))
    }
    if cases := Counter(case for label in words if (case := _case(label))):
        settings["text.case"] = dict(cases.most_common())
    seen = set("".join(labels)) - {" "}
    if all(map(str.isascii, seen)):
        for group in (string.digits, string.ascii_uppercase, string.ascii_lowercase):
            seen |= set(group) if seen.intersection(group) else set()
        settings["text.charset"] = "".join(sorted(seen))

    signs = sum(any(map(str.isdecimal, label)) for label in words)
    if all(map(is_dense, given["text.lang"])):  # Their bundled signs are mostly shop phrases.
        signs = max(signs, len(words) // 2)
    fixed = {
        "signs": signs,
        "patterns": len(labels) - len(words) if "text.patterns" in given else 0,
    }
    candidates = []
    spaced = 2 * sum(" " in label for label in words) > len(words)
    units: list[Unit] = ["line"] if spaced else ["word", "line"]
    for unit, source in product(units, ("words", "prose")):
        sources = {name: n for name, n in {source: len(words) - signs, **fixed}.items() if n}
        trial = settings | {"text.sources": sources}
        try:
            misfit = _misfit(given | trial, unit, labels, alphabet)
        except SynthgenError as error:  # This source has nothing within these lengths and letters.
            fault = error
            continue
        # Prose is mostly short function words, which signs seldom are.
        candidates.append((misfit + 0.3 * (source == "prose"), trial | {"words.unit": unit}))
    if not candidates:
        raise SynthgenError(f"no bundled text is like these labels ({fault})")
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _case(label: str) -> str:
    if label.upper() == label.lower():
        return ""
    if label.isupper() or label.islower():
        return "upper" if label.isupper() else "lower"
    return "title" if label.istitle() else "keep"


def _misfit(
    settings: dict[str, Any], unit: Unit, labels: Sequence[str], alphabet: frozenset[str]
) -> float:
    """How far the lengths and the spaces of what these settings write are from the real ones."""
    own = {key.removeprefix("text."): value for key, value in settings.items()}
    writer, rng = Writer(TextSettings(**own), 0, alphabet), Rng("fit")
    drawn = [writer.draw(rng, index, unit).string for index in range(300)]

    def profile(strings: Sequence[str]) -> Any:
        return np.percentile([(len(s), 3 * s.count(" ")) for s in strings], _QUANTILES, axis=0)

    return float(np.abs(profile(drawn) - profile(labels)).sum(axis=1).mean())
