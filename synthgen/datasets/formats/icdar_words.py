"""The `gt.txt` of ICDAR's cropped words, with lines such as `word_1.png, "Exit"`."""

import re

from synthgen.datasets.formats.common.box_lines import unquoted
from synthgen.datasets.formats.common.given import IMAGE_SUFFIX, Given
from synthgen.datasets.formats.common.listed import Listed
from synthgen.datasets.formats.common.rows import crop_entries, matched_rows

_ROW = re.compile(rf'\s*(?P<path>[^,\n]+{IMAGE_SUFFIX}), +(?P<label>".*")\s*$', re.MULTILINE)


def find(given: Given, names: list[str]) -> list[str]:
    return given.starting(names, "txt", _ROW.match)


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    rows = matched_rows(given, listing, _ROW, 'as word_1.png, "text"')
    rows = [row._replace(label=unquoted(row.label)) for row in rows]
    return Listed(given, "words", crop_entries(given, listing, rows))
