"""MJSynth's annotation files, with lines such as `./2425/1/115_Lube_45484.jpg 45484`.

The number is the word's place in a lexicon that has no capitals, so the label is taken from the
file's name.
"""

import re

from synthgen.datasets.formats.common.given import IMAGE_SUFFIX, Given
from synthgen.datasets.formats.common.listed import Listed
from synthgen.datasets.formats.common.rows import crop_entries, matched_rows

_ROW = re.compile(
    rf"\s*(?P<path>(\S*/)?[0-9]+_(?P<label>[^/\s]+)_(?P<n>[0-9]+){IMAGE_SUFFIX}) +(?P=n)\s*$",
    re.MULTILINE,
)


def find(given: Given, names: list[str]) -> list[str]:
    return given.starting(names, "txt", _ROW.match)


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    rows = matched_rows(given, listing, _ROW, "as ./1/2/115_Lube_45484.jpg 45484")
    return Listed(given, "words", crop_entries(given, listing, rows))
