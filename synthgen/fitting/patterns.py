"""Regular expressions for codes: what each place may hold, and not what each label held."""

import math
import re
import statistics
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

_MOST_PATTERNS = 16
_FEWEST = 3  # different labels to a pattern
_EVIDENCE = 8  # different labels, before a place is believed to hold only what it was seen to
_ALPHABETS = string.digits, string.ascii_uppercase, string.ascii_lowercase
_SLOTS = 4  # alternatives that share out a place


def shape(label: str) -> str:
    """`x` for each letter and digit: `12:30` gives `xx:xx`."""
    return "".join("x" if unicodedata.category(char)[0] in "LNM" else char for char in label)


def fit_patterns(labels: Sequence[str]) -> tuple[dict[str, int], list[str]]:
    """Patterns with the number of labels that each stands for, and the labels that are left."""
    groups: dict[str, list[str]] = defaultdict(list)
    for label in labels:
        groups[shape(label)].append(label)
    codes = {}
    for form, group in groups.items():
        numbered = [label for label in group if _is_numbered(label)]
        # Words come in many lengths, so a set of one shape is codes even without digits.
        if len(numbered) > len(group) / 2 or (len(group) > 0.8 * len(labels) and _varied(group)):
            numbered = group
        # Letters with no alphabet here are listed as seen, which would give a few labels away.
        listed = any(char.isalpha() and not char.isascii() for char in "".join(numbered))
        if len(set(numbered)) >= max(3 * _EVIDENCE if listed else _FEWEST, len(labels) / 100):
            codes[form] = numbered
    kept = sorted(codes.values(), key=len, reverse=True)[:_MOST_PATTERNS]
    patterns = {_pattern(sorted(set(group))): len(group) for group in kept}
    taken = {label for group in kept for label in group}
    return patterns, [label for label in labels if label not in taken]


def _is_numbered(label: str) -> bool:
    return 3 * sum(map(str.isdecimal, label)) >= max(shape(label).count("x"), 1)


def _varied(group: Sequence[str]) -> bool:
    return len(set(group)) > len(group) / 2 and all(map(str.isascii, group))


def _alphabet(char: str) -> str:
    """The ASCII alphabet of `char`; empty for any other."""
    return next((alphabet for alphabet in _ALPHABETS if char in alphabet), "")


def _pattern(labels: Sequence[str]) -> str:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for char in "".join(labels):
        if shape(char) == "x":
            seen[_alphabet(char)][char] += 1
    # Given enough letters, one that never came is one that these codes do not use.
    pools = {
        alphabet: "".join(counts)
        if counts.total() >= 5 * len(alphabet) and _are_all(counts, alphabet)
        else alphabet
        for alphabet, counts in seen.items()
    }
    places = [_place(Counter(chars), pools) for chars in zip(*labels, strict=True)]
    runs = ((place, len(list(same))) for place, same in groupby(places))
    return "".join(place if count == 1 else f"{place}{{{count}}}" for place, count in runs)


def _are_all(counts: Counter[str], alphabet: str) -> bool:
    """Whether even draws from `alphabet` would hardly ever have missed so much of it."""
    if not set(alphabet).issuperset(counts):  # Nothing is known of what else there might be.
        return True
    # A constant prefix is no evidence about the other places.
    most = 2 * statistics.median(counts.values())
    draws, seen, size = sum(min(n, most) for n in counts.values()), len(counts), len(alphabet)
    return bool(math.comb(size, seen) * (seen / size) ** draws < 0.002)


def _place(counts: Counter[str], pools: dict[str, str]) -> str:
    total, ((commonest, most),) = counts.total(), counts.most_common(1)
    if shape(commonest) != "x":
        return _class(commonest)
    if total >= _EVIDENCE and most == total:
        return _class(commonest)
    # Characters that came once are the sign of others that did not come at all.
    repeated = total >= max(_EVIDENCE, 4 * len(counts)) and min(counts.values()) > 1
    if repeated and _are_all(counts, "".join(set(map(_alphabet, counts)))):
        options = Counter({_class(counts): total})
    else:
        options = Counter()
        for char, count in counts.items():
            options[_class(pools[_alphabet(char)])] += count
        # One stray letter among digits would become a quarter of what is written.
        options = Counter({o: n for o, n in options.items() if n > 1 or total < _EVIDENCE})
    if total >= _EVIDENCE and most > 0.6 * total and len(counts) > 2:
        options[next(o for o in options if re.fullmatch(o, commonest))] -= most
        options[_class(commonest)] += most
    return _weighted(+options)


def _weighted(options: Counter[str]) -> str:
    """An alternative that stands twice is written twice as often."""
    if len(options) == 1:
        return next(iter(options))
    total = options.total()
    slots = {
        option: min(max(round(_SLOTS * n / total), 1), _SLOTS - 1)
        for option, n in options.most_common()
    }
    if len(set(slots.values())) == 1:
        slots = dict.fromkeys(slots, 1)
    *others, last = [option for option, count in slots.items() for _ in range(count)]
    # Without a group among them, `re` would merge them all into one class.
    return f"({'|'.join(others)}|({last}))"


def _class(chars: Iterable[str]) -> str:
    ordered = sorted(set(chars))
    if len(ordered) == 1:
        return re.escape(ordered[0]) if ordered[0] not in " -" else ordered[0]
    parts = []
    for _, members in groupby(enumerate(ordered), lambda pair: ord(pair[1]) - pair[0]):
        run = [re.escape(char) for _, char in members]
        parts.append(f"{run[0]}-{run[-1]}" if len(run) > 2 else "".join(run))
    return f"[{''.join(parts)}]".replace("[0-9]", r"\d")


def letters_pattern(labels: Sequence[str]) -> str:
    """Any of the labels' letters, at their lengths."""
    letters = _class(char for label in labels for char in label if char.isalnum())
    return f"{letters}{{{min(map(len, labels))},{max(map(len, labels))}}}"
