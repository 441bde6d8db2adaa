"""Cutting words, lines and paragraphs out of running text."""

from functools import cache
from itertools import pairwise

import icu

from synthgen.rng import Rng
from synthgen.text.rules import Rules
from synthgen.text.source import Unit

_DENSE = frozenset({"zh", "ja", "yue"})
_UNSPACED = _DENSE | {"th", "lo", "km", "my"}
# The characters to aim for. A cut holds at least one whole word.
_DENSE_LENGTHS = {"word": (2, 10), "line": (5, 16), "paragraph": (20, 80)}
_LENGTHS = {"word": (1, 1), "line": (8, 28), "paragraph": (40, 160)}


@cache
def is_dense(lang: str) -> bool:
    """Whether a character is about a word, so that text can be cut between any two."""
    return lang.partition("-")[0] in _DENSE


@cache
def gap(lang: str) -> str:
    """What stands between two words."""
    return "" if lang.partition("-")[0] in _UNSPACED else " "


def target_length(rng: Rng, unit: Unit, lang: str, rules: Rules) -> int:
    low, high = (_DENSE_LENGTHS if is_dense(lang) else _LENGTHS)[unit]
    if unit != "paragraph":
        # Where the settings rule out the usual lengths, they give the range.
        if rules.shortest > high:
            high = min(rules.longest, 2 * rules.shortest)
        low, high = rules.clamp(low), rules.clamp(high)
    return low + rng.below(high - low + 1)


def _pieces(text: str, lang: str) -> list[str]:
    """`text` in the smallest parts that a cut keeps whole, each with the space after it."""
    if gap(lang):
        return [word + " " for word in text.split(" ")]
    utf16 = icu.UnicodeString(text)
    lines = icu.BreakIterator.createLineInstance(icu.Locale.getRoot())
    clusters = icu.BreakIterator.createCharacterInstance(icu.Locale.getRoot())
    lines.setText(utf16)
    clusters.setText(utf16)
    ends = [0, *(end for end in lines if clusters.isBoundary(end))]
    return [str(utf16[start:end]) for start, end in pairwise(ends)]


def margin(length: int) -> int:
    """How many characters `cut` needs on either side."""
    return length + 24


def cut(before: str, after: str, length: int, lang: str, rng: Rng) -> str:
    """About `length` characters around the start of `after`, in whole words and clusters."""
    reach = margin(length)
    pieces = _pieces(before[-reach:] + after[:reach], lang)
    first, position = 0, min(reach, len(before))
    while first < len(pieces) - 1 and position >= len(pieces[first]):
        position -= len(pieces[first])
        first += 1
    # The outermost pieces may be parts of words.
    lowest, highest = int(len(before) >= reach), len(pieces) - 1 - (len(after) >= reach)
    if not lowest <= first <= highest:
        return ""
    last, text, leftwards = first, pieces[first], rng.random()
    while len(text.strip()) < length and (first > lowest or last < highest):
        if last == highest or (first > lowest and rng.chance(leftwards)):
            first -= 1
            text = pieces[first] + text
        else:
            last += 1
            text += pieces[last]
    return text.strip()
