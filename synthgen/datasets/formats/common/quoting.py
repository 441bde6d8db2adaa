"""Whether the quotes in a list of labels are a spreadsheet's, or part of the labels.

Trainers' lists have no quoting, and a sign may say "Hello". But a list that has been through Excel
or pandas has quotes round each label that needs them. The whole file shows which it is.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from synthgen.datasets.formats.common.given import IMAGE_SUFFIX, Given, is_image, two_readings
from synthgen.datasets.formats.common.output import Output

_SEAL = ".verbatim"
_NEEDS_QUOTES = re.compile(r'[",;\t\n]|^ | $')


@contextmanager
def unquoted_list(out: Output, name: str, separator: str) -> Iterator[Callable[[str, str], None]]:
    """Writes rows as `add(path, label)`.

    If a label could be taken for a quoted one, the list's digest is put beside it.
    """
    digest, doubtful = hashlib.sha256(), False

    def add(path: str, label: str) -> None:
        nonlocal doubtful
        doubtful = doubtful or label.lstrip().startswith('"')
        digest.update(row := f"{path}{separator}{label}\n".encode())
        file.write(row)

    with out.open(name) as file:
        yield add
    if doubtful:
        out.save("", name + _SEAL, digest.hexdigest().encode())


def is_verbatim(given: Given, name: str) -> bool:
    """Whether it is as `unquoted_list` wrote it, or the user says that it is like that."""
    seal = given.files.opening(name + _SEAL)
    return given.format == "verbatim" or (
        bool(seal) and seal == hashlib.sha256(given.files.read(name)).hexdigest()
    )


def is_quoted(given: Given, name: str, text: str, separator: str) -> bool:
    if given.format == "csv" or '"' not in text:
        return given.format == "csv"
    # An opening quote on one row and a closing quote on a later one make no cell.
    another_row = rf"\n[^\n{separator}]*{IMAGE_SUFFIX}{separator}"
    cell = re.compile(
        rf'(?<![^\n{separator}]) *+"((?:(?!{another_row})[^"]|"")*+)" *+(?![^\n{separator}])'
    )
    wrapped = cell.findall(text)
    if not wrapped or any(map(is_image, wrapped)):
        return bool(wrapped)
    rest = [line for line in cell.sub("\0", text).split("\n") if line.strip(f" {separator}")]
    needed = sum(bool(_NEEDS_QUOTES.search(inner)) for inner in wrapped)
    stray = sum('"' in line for line in rest)
    rows = [line for line in rest if re.search(IMAGE_SUFFIX, line)] or rest
    if not stray and all("\0" in row for row in rows):
        if needed or len(rows) > 1:
            return True
    elif needed <= (against := stray + len(wrapped) - needed) or not needed:
        return False
    elif not against and not _leaves_commas_bare(wrapped, rows, separator):
        return True
    if given.format:
        return False
    raise two_readings(
        given.files.where(name),
        f'some labels are in quotes, such as "{" ".join(wrapped[0][:30].split())}"',
        {"csv": "a spreadsheet added those", "verbatim": "the pictures show them"},
    )


def _leaves_commas_bare(wrapped: list[str], rows: list[str], separator: str) -> bool:
    """Whether one label has quotes for its comma, while another has a comma and none."""
    if separator == ",":
        return len({row.count(",") for row in rows}) > 1
    return any("," in row for row in rows) and any(
        not _NEEDS_QUOTES.search(inner.replace(",", "")) for inner in wrapped
    )
