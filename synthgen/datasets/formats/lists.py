"""Any table of paths and labels, with tabs, commas or semicolons, as a spreadsheet saves it."""

from synthgen.datasets.formats import paddleocr
from synthgen.datasets.formats.common.box_lines import SCRIPT
from synthgen.datasets.formats.common.given import Given
from synthgen.datasets.formats.common.listed import Listed
from synthgen.datasets.formats.common.rows import find_lists, read_rows
from synthgen.errors import SynthgenError


def find(given: Given, names: list[str]) -> list[str]:
    return find_lists(given, names, "\t,;")


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    rows, separator, has_header = read_rows(given, listing)
    if rows and not has_header and separator != "\t" and given.format not in ("csv", "verbatim"):
        if all(SCRIPT.match(row.label) for row in rows):  # the words of ICDAR's MLT
            rows = [row._replace(label=row.label.partition(",")[2]) for row in rows]
        elif all(separator in row.label for row in rows):
            raise SynthgenError(
                f"{given.files.where(listing)}: may have more than two columns; add a header that "
                f"names one label, or give --format verbatim if {rows[0].label[:30]!r} is one"
            )
    return paddleocr.listed(given, listing, rows)
