"""TextRecognitionDataGenerator's `labels.txt`: a file's name, a space and the label."""

import re

from synthgen.datasets.formats.common.given import IMAGE_SUFFIX, Given
from synthgen.datasets.formats.common.listed import Listed
from synthgen.datasets.formats.common.rows import crop_entries, find_lists, matched_rows
from synthgen.errors import SynthgenError

_ROW = re.compile(rf"\s*(?P<path>.+?{IMAGE_SUFFIX})(?: |$)(?P<label>.*)")
# Some Chinese sets have the same shape, but list each character's place in a dictionary.
_INDICES = re.compile(r"[0-9]+( [0-9]+){4,}")


def find(given: Given, names: list[str]) -> list[str]:
    return find_lists(given, names, " ")


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    rows = matched_rows(given, listing, _ROW, "an image's name, a space and a label")
    if not given.format and all(_INDICES.fullmatch(row.label) for row in rows):
        raise SynthgenError(
            f"{given.files.where(listing)}: {rows[0].label[:30]!r} looks like indices, not text; "
            "write the characters in their place, or give --format trdg if the pictures show it"
        )
    return Listed(given, "words", crop_entries(given, listing, rows))
