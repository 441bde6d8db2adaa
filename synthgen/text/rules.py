"""What a label may be: the one gate that every string passes."""

import re
from collections.abc import Iterable
from functools import cache

import regex

from synthgen.files import digest
from synthgen.fontbook.catalogue import Alphabet
from synthgen.recipe.text import Case
from synthgen.text.case import recase
from synthgen.typeset.clusters import undrawn_part

NO_FONT, NO_ONE_FONT = "no font can draw", "no one font can draw"
_SEPARATORS = frozenset(" \n")
# A short cut for Chinese, which is otherwise slow to check.
_PLAINLY_SOUND = re.compile("[ -~、。\u4e00-\u9fff！-～]+")


@cache
def _unsound() -> regex.Pattern:
    blank_line = r"^[\s\p{DI}\u2800]*$"
    # Shapers draw these two on a dotted circle, which the label does not hold.
    mark_alone = r"(?:^|\s)\p{Cf}*[\p{M}\u0e33]"
    # Only in India and Sri Lanka: further east, such a letter is how a vowel starts a syllable.
    vowel_on_vowel = r"(?=[\u0900-\u0dff])\p{InSC=Vowel_Independent}\p{InSC=Vowel_Dependent}"
    return regex.compile(f"(?m){blank_line}|{mark_alone}|{vowel_on_vowel}")


def is_sound(string: str) -> bool:
    """Whether each line shows something, and each mark has a letter to sit on."""
    if string.isascii() or _PLAINLY_SOUND.fullmatch(string):
        return bool(string)
    return not _unsound().search(string)


def spell(char: str) -> str:
    """A character as messages name it."""
    return f"U+{ord(char):04X} ({char})" if char.isprintable() else f"U+{ord(char):04X}"


class Rules:
    """The fonts' alphabet, the charset (empty for any) and the limits on length."""

    def __init__(
        self, alphabet: frozenset[str], charset: frozenset[str], length: tuple[int, int]
    ) -> None:
        self.alphabet = alphabet
        self.charset = charset
        self.allowed = (alphabet & charset if charset else alphabet) | _SEPARATORS
        self.shortest, self.longest = length
        self._fonts = alphabet if isinstance(alphabet, Alphabet) else None
        self.fingerprint = digest(
            "".join(sorted(self.allowed)), length, self._fonts and self._fonts.fingerprint
        )

    def fit(self, string: str, cases: Iterable[Case], lang: str, any_length: bool = False) -> str:
        """`string` in the first of `cases` that is allowed; empty if none is."""
        for case in cases:
            label = recase(string, case, lang)
            if (
                (any_length or self.shortest <= len(label) <= self.longest)
                and self.allowed.issuperset(label)
                and is_sound(label)
                and not self._in_no_one_face(label)
            ):
                return label
        return ""

    def undrawn(self, label: str) -> str:
        """The first character, or else cluster or joined word, that the fonts cannot draw."""
        lacking = (char for char in label if char not in self.alphabet and char not in _SEPARATORS)
        return next(lacking, "") or self._in_no_one_face(label)

    def _in_no_one_face(self, label: str) -> str:
        return undrawn_part(label, self._fonts.one_face_draws) if self._fonts else ""

    def fault(self, label: str) -> tuple[str, str]:
        """Why `label` does not fit: a general reason, and the detail."""
        for char in label:
            if char not in self.allowed:
                if self.charset and char not in self.charset:
                    return "outside text.charset", spell(char)
                return NO_FONT, spell(char)
        if not is_sound(label):
            return "nothing visible, or a mark without its letter", ascii(label[:8])
        if part := self._in_no_one_face(label):
            return NO_ONE_FONT, " ".join(map(spell, part[:6])) + " …" * (len(part) > 6)
        return "outside text.length", f"{len(label)} characters"

    def explain(self, label: str) -> str:
        reason, detail = self.fault(label)
        shown = label if len(label) <= 30 else label[:30] + "…"
        return f"{reason}: {detail} in {shown!r}"

    def clamp(self, length: int) -> int:
        return max(self.shortest, min(self.longest, length))


def writable(chars: Iterable[str], within: frozenset[str], cases: Iterable[Case]) -> set[str]:
    """Those of `chars` that are `within` a set in at least one of `cases`."""
    changes = [str.upper if case == "upper" else str.lower for case in cases if case != "keep"]
    return {
        char
        for char in chars
        if char in within or any(within.issuperset(change(char)) for change in changes)
    }
