"""Judging from their shapes whether a font's letters are the ones it claims, in the right case."""

import unicodedata
from collections.abc import Iterator, Set
from itertools import starmap
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

import numpy as np

from synthgen.fontbook.vetting.shapes import Floats, Glyphs

_ALPHANUMERIC = ascii_letters + digits
# Each group, and the share of it that must be recognised. Ornate scripts reach 0.45 and 0.6;
# pictures score about 0.1. The last group is the letters that have no Greek look-alike.
_LEAST_RECOGNISED = {
    ascii_uppercase: 0.25,
    ascii_lowercase: 0.25,
    "CDFGJLPQRSUVWcdefghjlmqrsw": 0.4,
}
_FEWEST_TO_JUDGE = 3
_LEAST_DIGITS, _LEAST_DIGITS_AMONG_SYMBOLS = 0.25, 0.6
# Letters of other scripts that differ by more than their dots, and the share to be recognised.
_ALPHABETS = {
    "Arab": "ابحدرسصطعفكلمنهوي",
    "Beng": "অইকখগঘচছজটডতদনপবভমলশসহ",
    "Cyrl": "БГДЖЗИЛПФЦЧШЪЫЭЮЯ",
    "Deva": "अइकखगघचछजटडतदनपबभमरलशसह",
    "Hebr": "אבגדהוזחטכלמנסעפצקשת",
    "Thai": "กขคงจฉชญณดถทธนบพมยรลวสหอ",
}
_LEAST_OF_AN_ALPHABET = 0.3

# Script: letters whose two cases differ in shape, and letters with no ascender.
_WITNESSES = {"Latin": ("abdeghmnqrt", "acenorsuxz"), "Cyrillic": ("абе", "аеинопст")}
_CYRILLIC = range(0x400, 0x530)
_SAME_HEIGHT = 0.93
# How alike a letter is to its own capital.
_ALIKE, _TWINS = 0.85, 0.97
# How much nearer to the other case's models a whole script, or a lone letter, must be.
_SCRIPT_LEAN, _LETTER_LEAN = 0.03, 0.08
_ASCENDERS = "bdfhklt"
_SHORT = 0.8  # of the tallest letters
_PLAIN_CAPITALS = 0.6  # the share that is recognised, unless they are swashes


def latin_symbols(glyphs: Glyphs, characters: Set[str]) -> tuple[bool, bool]:
    """Whether the letters, and whether the digits, are pictures, mathematical signs or Greek."""
    text = _those_drawn(_ALPHANUMERIC, characters)
    if len(text) < _FEWEST_TO_JUDGE:
        return False, False
    scores = glyphs.likeness(text, _ALPHANUMERIC)
    scores = np.hstack([np.maximum(scores[:, :26], scores[:, 26:52]), scores[:, 52:]])
    own = [(ascii_lowercase + digits).index(char) for char in text.lower()]
    recognised = {
        char for char, good in zip(text, _among_best_two(scores, own), strict=True) if good
    }

    def too_few(group: str, share: float) -> bool:
        judged = set(group) & set(text)
        return len(judged) >= _FEWEST_TO_JUDGE and len(recognised & judged) < share * len(judged)

    letters = any(starmap(too_few, _LEAST_RECOGNISED.items()))
    return letters, too_few(digits, _LEAST_DIGITS_AMONG_SYMBOLS if letters else _LEAST_DIGITS)


def other_alphabets(glyphs: Glyphs, characters: Set[str]) -> dict[str, bool]:
    """For each other script that the font has and that has models, whether it looks like them."""
    verdicts = {}
    for script, letters in _ALPHABETS.items():
        if len(text := _those_drawn(letters, characters)) > len(letters) / 2:
            good = _among_best_two(glyphs.likeness(text, letters), list(map(letters.index, text)))
            verdicts[script] = bool(np.mean(good) >= _LEAST_OF_AN_ALPHABET)
    return verdicts


def _among_best_two(scores: Floats, own: list[int]) -> list[bool]:
    """For each row, whether its own column has one of the two highest scores."""
    return list((scores > scores[range(len(own)), own][:, None]).sum(axis=1) < 2)


def westernised_digits(glyphs: Glyphs, characters: Set[str]) -> set[str]:
    """Other scripts' digits that are drawn as 0 to 9."""
    found: set[str] = set()
    for zero in filter(str.isdecimal, characters):
        if int(zero) == 0 and unicodedata.normalize("NFKC", zero) != "0":
            text = _those_drawn("".join(chr(ord(zero) + value) for value in range(10)), characters)
            read = glyphs.likeness(text, digits).argmax(axis=1)
            if (read == list(map(int, text))).sum() >= 8:
                found.update(text)
    return found


def only_initials(glyphs: Glyphs, characters: Set[str]) -> bool:
    """Whether the capitals are swashes or enlarged small letters, and cannot make a word."""
    telling = _WITNESSES["Latin"][0]
    if not (witnesses := _those_drawn(telling.upper(), characters)):
        return False
    if (_looks_capital(glyphs, witnesses, telling) < -_LETTER_LEAN).sum() >= 2:
        return True
    capitals = _those_drawn(ascii_uppercase, characters)
    read = glyphs.likeness(capitals, ascii_uppercase).argmax(axis=1)
    return bool(np.mean(read == list(map(ascii_uppercase.index, capitals))) < _PLAIN_CAPITALS)


def mixed_cases(glyphs: Glyphs, characters: Set[str]) -> set[str]:
    """The untrue letters of a face with one form for both cases, now tall and now short.

    That is how seven segments spell: A b c d E F. Each form is kept as the one letter it shows.
    """
    pairs = "".join(_paired(ascii_lowercase, characters))
    if not pairs or not all(_same_size(glyphs, char) for char in pairs):
        return set()
    tops = np.array([glyphs.extents(char).y_bearing for char in pairs])
    short = tops < _SHORT * tops.max()
    read = [ascii_letters[best] for best in glyphs.likeness(pairs, ascii_letters).argmax(axis=1)]
    if short.sum() < _FEWEST_TO_JUDGE or not {"E", "F"} <= set(read):
        return set()
    true = set()
    for char, seen, is_short in zip(pairs, read, short, strict=True):
        if seen.lower() == char and (is_short or seen.isupper() or char in _ASCENDERS):
            true.add(char if is_short else seen)
    return {char for char in characters if char.lower() != char.upper()} - true


def missing_cases(glyphs: Glyphs, characters: Set[str]) -> Iterator[tuple[str, set[str]]]:
    """A note, and the letters it rules out, where a whole script is drawn in a single case."""
    for script, (telling, short) in _WITNESSES.items():
        lower, upper = _those_drawn(telling, characters), _those_drawn(telling.upper(), characters)
        heights = [_height_ratio(glyphs, char) for char in _paired(short, characters)]
        if upper and np.quantile(_looks_capital(glyphs, upper, telling), 0.75) < 0:
            note, untrue = "lower case only", "Lu"
        elif (lower and np.median(_looks_capital(glyphs, lower, telling)) > _SCRIPT_LEAN) or (
            heights and np.median(heights) > _SAME_HEIGHT
        ):
            note, untrue = "caps only", "Ll"
        else:
            continue
        letters = {char for char in characters if unicodedata.category(char) == untrue}
        if script == "Latin":  # the other scripts of such a face follow suit
            yield note, letters
            return
        yield f"{script} {note}", {char for char in letters if ord(char) in _CYRILLIC}


def miscased(glyphs: Glyphs, characters: Set[str]) -> set[str]:
    """Single letters drawn in the other case, as in unicase faces, with their accented forms."""
    found: set[str] = set()
    for telling, _ in _WITNESSES.values():
        found |= _miscased_witnesses(glyphs, telling, characters)
    # Of two letters that cannot be told apart, the reader sees the capital.
    pairs = _paired("".join(filter(str.islower, characters)), characters - found)
    suspects = "".join(char for char in pairs if _same_size(glyphs, char))
    if suspects:
        alike = _like_own_capital(glyphs, suspects)
        found |= {char for char, score in zip(suspects, alike, strict=True) if score > _TWINS}
    if not found:
        return found
    return found | {char for char in characters if unicodedata.normalize("NFD", char)[0] in found}


def _miscased_witnesses(glyphs: Glyphs, telling: str, characters: Set[str]) -> set[str]:
    found: set[str] = set()
    # The small letters may already be ruled out, but still show what their capitals are.
    mapped = "".join(char for char in telling if glyphs.font.get_nominal_glyph(ord(char)))
    if not (pairs := _those_drawn(mapped.upper(), characters).lower()):
        return found
    for char, alike, lower_lean, upper_lean in zip(
        pairs,
        _like_own_capital(glyphs, pairs),
        _looks_capital(glyphs, pairs, telling),
        _looks_capital(glyphs, pairs.upper(), telling),
        strict=True,
    ):
        if alike > _ALIKE and lower_lean > _LETTER_LEAN:
            found.add(char)
        # A script face's capital may rightly be an enlarged small letter.
        if (
            alike > _ALIKE
            and upper_lean < -_LETTER_LEAN
            and _height_ratio(glyphs, char) > _SAME_HEIGHT
        ):
            found.add(char.upper())
    return found


def _looks_capital(glyphs: Glyphs, text: str, telling: str) -> Floats:
    """By how much each letter is more like the models' capital than their small letter."""
    scores = glyphs.likeness(text, telling + telling.upper())
    rows, small = np.arange(len(text)), np.array([telling.index(char) for char in text.lower()])
    lean: Floats = scores[rows, small + len(telling)] - scores[rows, small]
    return lean


def _like_own_capital(glyphs: Glyphs, lower: str) -> Floats:
    small, capital = np.split(glyphs.shapes(lower + "".join(map(str.upper, lower))), 2)
    scores: Floats = (small * capital).sum(axis=1)
    return scores


def _those_drawn(text: str, characters: Set[str]) -> str:
    return "".join(char for char in text if char in characters)


def _paired(lower: str, characters: Set[str]) -> list[str]:
    return [c for c in lower if c in characters and c.upper() != c and c.upper() in characters]


def _height_ratio(glyphs: Glyphs, lower: str) -> float:
    small, capital = glyphs.extents(lower), glyphs.extents(lower.upper())
    return float(small.y_bearing / max(capital.y_bearing, 1))


def _same_size(glyphs: Glyphs, lower: str) -> bool:
    small, capital = glyphs.extents(lower), glyphs.extents(lower.upper())
    slack = 0.04 * glyphs.font.face.upem
    return all(abs(a - b) < slack for a, b in zip(small[1:], capital[1:], strict=True))
