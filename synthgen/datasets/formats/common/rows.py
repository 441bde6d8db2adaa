"""Lists with an image's path and its label on each row, as programs and people save them."""

import csv
import posixpath
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from synthgen.datasets.formats.common.given import IMAGE_SUFFIX, Given, is_image
from synthgen.datasets.formats.common.listed import Entry, composed
from synthgen.datasets.formats.common.quoting import is_quoted, is_verbatim
from synthgen.datasets.sources import LONGEST_LINE
from synthgen.errors import SynthgenError

SEPARATORS = {"\t": "one tab", ",": "a comma", ";": "a semicolon", " ": "a space"}
LABEL_COLUMNS = {
    *("label", "labels", "text", "words", "word", "transcription", "gt", "ground_truth"),
    *("标签", "文本", "文字", "標籤"),
}
_MOST_ABOVE = 12  # rows of titles and headers
_NAMES_AN_IMAGE = re.compile(rf"{IMAGE_SUFFIX}(?![^\"\s,;])").search
_PAIRS_TWO_FILES = re.compile(rf"{IMAGE_SUFFIX}\W.*(\.txt|\.json|\.xml|{IMAGE_SUFFIX})\s*$").search
_Cells = tuple[int, list[str]]  # with the number of their line


class Row(NamedTuple):
    line: int
    path: str
    label: str


class Table(NamedTuple):
    rows: list[Row]
    separator: str
    has_header: bool


def find_lists(given: Given, names: list[str], separators: str) -> list[str]:
    # ICDAR and SynthTIGER put lists of coordinates beside their lists of labels.
    names = [name for name in names if not name.lower().endswith("coords.txt")]
    return given.starting(names, "txt|tsv|csv", lambda text: _separator(text) in list(separators))


def _separator(opening: str) -> str | None:
    """What follows the images' names, or else comes before them. None if this is no such list."""
    lines = list(islice(filter(str.strip, opening.split("\n")), 2 * _MOST_ABOVE))
    if lines and re.match(r"[^\t]{1,999}\.[A-Za-z]{3,4} *\t", lines[0]):
        return None if all(map(_PAIRS_TWO_FILES, lines)) else "\t"
    rows = list(filter(_NAMES_AN_IMAGE, lines))
    if 2 * len(rows) < len(lines) - _MOST_ABOVE or not rows or opening.lstrip()[0] in "{[<":
        return None
    after = {
        s: sum(bool(re.search(rf'{IMAGE_SUFFIX}"? *{s}', r)) for r in rows) for s in SEPARATORS
    }
    best = max(after, key=after.__getitem__)
    if after[best]:
        # A list that pairs images with other files holds no labels, nor does a page of notes.
        prose = best == " " and (rows[0] != lines[0] or 2 * after[best] <= len(lines))
        return None if prose or all(map(_PAIRS_TWO_FILES, rows)) else best
    before = (s for s in "\t,;" if all(re.search(rf'{s}[^{s}]+{IMAGE_SUFFIX}"?$', r) for r in rows))
    return next(before, None) if len(lines) - len(rows) <= min(_MOST_ABOVE, len(rows)) else None


def read_rows(given: Given, listing: str) -> Table:
    where = given.files.where(listing)
    text = given.files.short_lines(listing)
    usual = "," if listing.lower().endswith(".csv") else "\t"
    separator = _separator(given.files.opening(listing)) or usual
    quoted = (
        separator != " "
        and not is_verbatim(given, listing)
        and is_quoted(given, listing, text, separator)
    )
    records = _records(text, separator, quoted, where)
    top = list(islice(records, _MOST_ABOVE + 1))
    above = _rows_above(given, listing, top)
    header = top[above - 1][1] if above else []
    if sum(map(bool, header)) < 2:
        header = []
    if len(top) == above:
        return Table([], separator, bool(header))
    path_at, label_at = _columns(header, top[above][1], where)
    if above and not (header and header[label_at].strip().lower() in LABEL_COLUMNS):
        given.warnings.append(
            f"{listing}: what is above line {top[above][0]} was taken for a header"
        )

    width, rows = len(header) or 2, []
    # With no quoting, a comma in the last column is part of it.
    runs_on = not quoted and separator != "\t" and label_at == width - 1
    for line, cells in chain(top[above:], records):
        if cells == header:  # Two lists were joined.
            continue
        extra = [] if runs_on else list(filter(str.strip, cells[width:]))
        is_size = not header and separator == "\t" and len(extra) == 2 and "".join(extra).isdigit()
        if len(cells) <= max(path_at, label_at) or not cells[path_at] or (extra and not is_size):
            shape = f"a path, {SEPARATORS[separator]} and a label"
            shape = f"the {width} columns of the header" if width > 2 else shape
            raise SynthgenError(f"{where}, line {line}: should be {shape}")
        label = separator.join(cells[label_at:]) if runs_on else cells[label_at]
        rows.append(Row(line, cells[path_at].strip(), label.strip()))
    return Table(rows, separator, bool(header))


def _records(text: str, separator: str, quoted: bool, where: str) -> Iterator[_Cells]:
    lines = text.split("\n")
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=quoted,
    )
    start = 1
    try:
        for cells in reader:
            if (
                reader.line_num > start
                and "".join(lines[start - 1 : reader.line_num]).count('"') % 2
            ):
                raise csv.Error("a quote is never closed")
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise SynthgenError(f"{where}, line {start}: {error}") from None


def _rows_above(given: Given, listing: str, top: list[_Cells]) -> int:
    """How many rows of titles and headers come before the first sample."""
    for count, (_, cells) in enumerate(top):
        beside = posixpath.join(posixpath.dirname(listing), cells[0].strip())
        if any(map(_NAMES_AN_IMAGE, cells)) or given.files.has(beside):
            return count
    return int(bool(top) and top[0][1][-1].strip().lower() in LABEL_COLUMNS)


def _columns(header: list[str], first: list[str], where: str) -> tuple[int, int]:
    """That of the paths, and that of the labels."""
    if not header:
        is_last = len(first) == 2 and is_image(first[1]) and not is_image(first[0].strip())
        return (1, 0) if is_last else (0, 1)
    names = [name.strip().lower() for name in header]
    labels = [at for at, name in enumerate(names) if name in LABEL_COLUMNS]
    images = (at for at, cell in enumerate(first) if is_image(cell.strip()) and at not in labels)
    path_at = next(images, 0)
    others = [at for at, name in enumerate(names) if name and at != path_at]
    if len(candidates := [at for at in labels if at != path_at] or others) != 1:
        listed = ", ".join(header[at].strip()[:20] for at in (candidates or others)[:6])
        raise SynthgenError(f"{where}: which column has the labels ({listed})? Name only it label")
    return path_at, candidates[0]


def matched_rows(given: Given, listing: str, row: re.Pattern[str], shape: str) -> list[Row]:
    """For a list in one program's own form. `row` has the groups `path` and `label`."""
    rows = []
    for number, line in given.files.lines(listing):
        if not (match := row.match(line)):
            raise SynthgenError(f"{given.files.where(listing, number)}: should be {shape}")
        rows.append(Row(number, match["path"], match["label"].strip()))
    return rows


def image_names(given: Given, listing: str, rows: list[Row]) -> Iterator[str]:
    files, home = given.files, posixpath.dirname(listing)
    folder = given.image_folder(listing, [row.path for row in rows[:5]])
    # PPOCRLabel starts each path with the name of the folder that the list is in.
    own = f"{posixpath.basename(home) or files.name}/"
    for line, path, _ in rows:
        place = files.where(listing, line)
        image = files.inside(folder, path, place)
        if path.startswith(own) and not files.has(image):
            image = files.inside(home, path.removeprefix(own), place)
        yield image


def crop_entries(given: Given, listing: str, rows: list[Row]) -> list[Entry]:
    images = image_names(given, listing, rows)
    return [Entry(image, composed(row.label)) for image, row in zip(images, rows, strict=True)]
