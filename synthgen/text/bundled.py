"""The sources that write from a language's bundle: words, prose, signs and random strings."""

import re
import unicodedata
from functools import cached_property

from synthgen.languages import SCRIPTS
from synthgen.recipe.text import Case
from synthgen.rng import Rng
from synthgen.text.bundle import load_bundle
from synthgen.text.chance import Weighted
from synthgen.text.charsets import gb2312
from synthgen.text.clean import squeeze
from synthgen.text.cutting import cut, gap, is_dense, margin, target_length
from synthgen.text.patterns import Maker, compile_pattern
from synthgen.text.rules import is_sound
from synthgen.text.source import Context, Source, Unit

_PUNCTUATED_WORDS = 0.05
_PUNCTUATED_PROSE = 0.13
# The real passage is short, so most prose is chained from words.
_REAL_PROSE = 0.05
_FIRST_SLOT = 0xE000


class Bundled(Source):
    """Has a language's bundle, can fill its patterns, and balances by splicing in a word."""

    is_clean = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # Capitals may stand in for small letters, whichever source asks.
        cases: frozenset[Case] = frozenset(context.settings.case or ("upper", "lower"))
        self.bundle = load_bundle(self.lang, self.rules, cases, context.settings.frequency)
        self.fingerprint = self.bundle.fingerprint
        self.gap = gap(self.lang)
        self._makers: dict[str, Maker] = {"word": self.bundle.sign_words.draw}

    def fill(self, rule: str, rng: Rng) -> str:
        """An instance of a rule of `corpora/signs`, or one of a list of names."""
        if rule not in self._makers:
            self._makers[rule] = self._maker(rule)
        return self._makers[rule](rng)

    def _maker(self, rule: str) -> Maker:
        if rule not in self.bundle.sign_patterns:
            names = self.bundle.names[rule]
            return lambda rng: rng.pick(names)
        makers = [self._compile(pattern) for pattern in self.bundle.sign_patterns[rule]]
        return lambda rng: rng.pick(makers)(rng)

    def _compile(self, pattern: str) -> Maker:
        slots: dict[str, Maker] = {}

        def private_char(reference: re.Match[str]) -> str:
            char, rule = chr(_FIRST_SLOT + len(slots)), reference[1]
            slots[char] = lambda rng: self.fill(rule, rng)
            return char

        return compile_pattern(re.sub(r"<(\w+)>", private_char, pattern), slots)

    def punctuate(self, text: str, rng: Rng) -> str:
        return self.fill("punctuated", rng).replace("_", text)

    def characters(self) -> frozenset[str]:
        chars = self.rules.charset or set(self.bundle.letters)
        if self.lang == "zh" and not self.rules.charset:
            chars = {char for char in gb2312() if unicodedata.name(char, "").startswith("CJK")}
        alone = {char for char in chars & self.rules.allowed if is_sound(char)}
        return frozenset(alone | (chars & self.bundle.words_with.keys()))

    def write_with(self, rng: Rng, unit: Unit, char: str) -> str:
        words = self.bundle.words_with.get(char.lower(), [])
        # The fewer words hold a character, the more often it stands alone.
        choice = rng.below(len(words) + is_dense(self.lang))
        word = words[choice] if choice < len(words) else char
        text = self.write(rng, unit)
        if is_dense(self.lang):
            start = rng.below(max(0, len(text) - len(word)) + 1)
            return squeeze(text[:start] + word + text[start + len(word) :])
        parts = text.split(" ")
        parts[rng.below(len(parts))] = word
        return " ".join(parts)


class Words(Bundled):
    """Words with flattened frequencies, as on signs."""

    # The lists hold names and German nouns with their capitals.
    cases = Weighted[Case]([("upper", 55), ("title", 20), ("keep", 14), ("lower", 11)])

    def write(self, rng: Rng, unit: Unit) -> str:
        text = (self.bundle.labels if unit == "word" else self.bundle.sign_words).draw(rng)
        if text and (unit != "word" or not self.gap or len(text) < self.rules.shortest):
            # The last word usually overshoots, so stop a little early.
            length = target_length(rng, unit, self.lang, self.rules) - 3
            while len(text) < max(length, self.rules.shortest, 1 + rng.chance(0.8)):
                text += self.gap + self.bundle.sign_words.draw(rng)
        return self.punctuate(text, rng) if text and rng.chance(_PUNCTUATED_WORDS) else text


class Prose(Bundled):
    """Cuts from running text."""

    cases = Weighted[Case]([("keep", 70), ("upper", 20), ("title", 10)])

    def write(self, rng: Rng, unit: Unit) -> str:
        length = target_length(rng, unit, self.lang, self.rules)
        if rng.chance(_REAL_PROSE):
            passage, reach = self.bundle.passage, margin(length)
            at = rng.below(len(passage))
            before, after = passage[max(0, at - reach) : at], passage[at : at + reach]
            return squeeze(cut(before, after, length, self.lang, rng))
        text, stop = "", ""
        while len(text) <= length and (word := self.bundle.prose_words.draw(rng)):
            word = word.capitalize() if stop in (".", "?", "!") else word
            stop = self.fill("stop", rng) if rng.chance(_PUNCTUATED_PROSE) else ""
            stop = stop if self.rules.allowed.issuperset(stop) else ""
            text += word + stop + self.gap
        # Bundled Chinese and Japanese words hold no combining marks.
        return (text[:length] if is_dense(self.lang) else text).strip()


class Signs(Bundled):
    """Prices, phones, dates, addresses, URLs, plates, shop names and product phrases."""

    cases = Weighted[Case]([("keep", 50), ("upper", 50)])

    def write(self, rng: Rng, unit: Unit) -> str:
        if unit == "paragraph":
            return " ".join(self.write(rng, "line") for _ in range(3 + rng.below(4)))
        if unit == "line":
            return self.fill("line", rng)
        text = self.fill("label", rng)
        return rng.pick(text.split(" ")) if self.gap else text


class RandomStrings(Bundled):
    """Characters of the charset, or else the language's letters and digits, in no order."""

    cases = Weighted[Case]([("keep", 45), ("upper", 55)])

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        if self.rules.charset and not context.settings.case:
            self.cases = Source.cases

    @cached_property
    def _chars(self) -> str:
        chars = set(self.rules.charset & self.rules.allowed)
        if not self.rules.charset:
            chars = {char for char in self.bundle.letters if char.isalpha()}
            if self.lang == "en":
                chars = set(filter(str.isascii, chars))
            if SCRIPTS[self.lang] in ("Latn", "Cyrl"):
                chars |= self.rules.allowed & set("0123456789")
        return "".join(sorted(filter(is_sound, chars)))

    def write(self, rng: Rng, unit: Unit) -> str:
        if unit == "word":
            low = self.rules.clamp(2)
            length = low + rng.below(self.rules.clamp(low + 8) - low + 1)
        else:
            length = target_length(rng, unit, self.lang, self.rules)
        chars = [rng.pick(self._chars) for _ in range(length if self._chars else 0)]
        if unit != "word" and self.gap:
            for position in range(3, len(chars) - 2, 6):
                chars[position + rng.below(2)] = " "
        return unicodedata.normalize("NFC", "".join(chars))
