"""Judging from their shapes whether a font's letters are what it says they are."""

from collections.abc import Set

import uharfbuzz as hb


def draws_symbols(font: hb.Font, characters: Set[str]) -> bool:
    return False


def miscased(font: hb.Font, characters: Set[str]) -> tuple[set[str], list[str]]:
    if not set("bdhaen") <= characters:
        return set(), []
    tops = [font.get_glyph_extents(font.get_nominal_glyph(ord(c))).y_bearing for c in "bdhaen"]
    if sum(tops[:3]) > 1.08 * sum(tops[3:]):
        return set(), []
    return {char for char in characters if char.islower()}, ["caps only"]
