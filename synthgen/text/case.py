"""Changes of case that follow the language."""

import unicodedata
from functools import cache

import icu

from synthgen.recipe.text import Case

_DOTTED_I = ("tr", "az")


@cache
def _locale(lang: str) -> icu.Locale:
    return icu.Locale.forLanguageTag(lang)


def recase(string: str, case: Case, lang: str) -> str:
    """`recase("istanbul", "upper", "tr")` is `İSTANBUL`."""
    if case == "keep":
        return string
    if string.isascii() and not lang.startswith(_DOTTED_I):
        if case != "title":
            return string.upper() if case == "upper" else string.lower()
        if string.isalpha() and lang == "en":
            return string.capitalize()
    text = icu.UnicodeString(string)
    change = {"upper": text.toUpper, "lower": text.toLower, "title": text.toTitle}[case]
    return unicodedata.normalize("NFC", str(change(_locale(lang))))
