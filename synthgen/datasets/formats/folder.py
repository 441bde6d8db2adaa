"""Images with `labels.tsv` (a path, a tab and the label on each line), `metadata.jsonl` or both."""

import codecs
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from pydantic import AliasChoices, Field

from synthgen.datasets.dataset import parsed
from synthgen.datasets.formats import paddleocr
from synthgen.datasets.formats.common.given import Given, matching, validated
from synthgen.datasets.formats.common.listed import Entry, Listed, composed, coordinates
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.formats.common.packed import is_our_json
from synthgen.datasets.formats.common.quoting import unquoted_list
from synthgen.datasets.formats.common.rows import LABEL_COLUMNS, Row, read_rows
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.sample import Char, Kind, Record, Sample
from synthgen.typeset.clusters import split_clusters

_LISTING, _METADATA, _CHAR_BOXES = "labels.tsv", "metadata.jsonl", "char_boxes.json"


@dataclass
class _Described:
    """A line of `metadata.jsonl`."""

    file_name: str
    label: Annotated[str, Field(validation_alias=AliasChoices("text", *sorted(LABEL_COLUMNS)))]
    meta: Any = None
    mask_file_name: str | None = None


def write(items: Iterable[Item], out: Output) -> None:
    """Boxes go in `metadata.jsonl`, which is also what Hugging Face's imagefolder reads.

    They are a JSON string, since it refuses splits whose nested fields differ.
    """
    with (
        unquoted_list(out, _LISTING, "\t") if out.kind == "words" else nullcontext() as add,
        out.open(_METADATA) as metadata,
    ):
        for item in items:
            if add and not out.fits_a_line(item):
                continue
            path = out.save_image(item)
            row = {
                "file_name": path,
                "label": item.label,
                "meta": item.record.meta.decode(errors="replace"),
            }
            if item.record.mask:
                row["mask_file_name"] = out.save("masks/", f"{item.stem}.png", item.record.mask)
            metadata.write(orjson.dumps(row) + b"\n")
            if add:
                add(path, item.label)


def find(given: Given, names: list[str]) -> list[str]:
    return matching(names, _LISTING) or matching(names, _METADATA)


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    home = posixpath.dirname(listing)
    metadata, table = (posixpath.join(home, name) for name in (_METADATA, _LISTING))
    if listing.lower().endswith(_METADATA):
        lines = list(_descriptions(given, listing))
        scenes = any(ours for *_, ours in lines) and not given.files.has(table)
        entries = [entry for entry, *_ in lines]
        starts = [start if ours else None for _, start, ours in lines]
        return _WithBoxes(given, "scenes" if scenes else "words", entries, listing, starts)

    rows = read_rows(given, listing).rows
    data = paddleocr.listed(given, listing, rows)
    if given.files.has(boxes := posixpath.join(home, _CHAR_BOXES)):
        data.entries = list(_with_chars(given, boxes, rows, data.entries))
    elif '"meta":"{' in given.files.opening(metadata):
        # The list is what people correct. A label that has changed has lost its boxes.
        known = {entry[:2]: start for entry, start, ours in _descriptions(given, metadata) if ours}
        starts = [known.get(entry[:2]) for entry in data.entries]
        return _WithBoxes(given, data.kind, data.entries, metadata, starts)
    return data


class _WithBoxes(Listed):
    """Holds only where each sample's line starts, as boxes take far more room than labels."""

    def __init__(
        self,
        given: Given,
        kind: Kind,
        entries: Sequence[Entry],
        name: str,
        starts: list[int | None],
    ) -> None:
        super().__init__(given, kind, entries)
        self._metadata, self._starts = name, starts

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        plain, where = super().__getitem__(index), self._files.where(self._metadata)
        if (start := self._starts[index]) is None:
            return plain
        with self._files.open(self._metadata) as file:
            file.seek(start)
            line = validated(_Described, file.readline(), where)
        mask = None
        if line.mask_file_name:
            home = posixpath.dirname(self._metadata)
            mask = self._files.read(self._files.inside(home, line.mask_file_name, where))
        record = Record(plain.encoded, line.label.encode(), str(line.meta).encode(), mask)
        return parsed(record, f"{where}: {line.file_name}")


def _descriptions(given: Given, name: str) -> Iterator[tuple[Entry, int, bool]]:
    """Each line's entry, where it starts, and whether it has our boxes."""
    files, home = given.files, posixpath.dirname(name)
    with files.open(name) as file:
        end = 0
        for number, content in enumerate(file, 1):
            end += len(content)
            if (json := content.removeprefix(codecs.BOM_UTF8)).strip():
                place = f"{files.where(name)}, line {number}"
                line = validated(_Described, json, place)
                entry = Entry(files.inside(home, line.file_name, place), composed(line.label))
                yield entry, end - len(json), is_our_json(str(line.meta).encode())


def _with_chars(
    given: Given, name: str, rows: list[Row], entries: Sequence[Entry]
) -> Iterator[Entry]:
    where = given.files.where(name)
    boxes = validated(dict[str, Any], given.files.text(name), f"{where}: not a JSON object")
    for row, entry in zip(rows, entries, strict=True):
        try:
            chars = _chars(entry.label, boxes[row.path]) if boxes.get(row.path) else ()
        except (ValueError, TypeError):
            raise SynthgenError(
                f"{where}: {row.path} should have x, y, width and height "
                f"for each character of {row.label!r}"
            ) from None
        yield entry._replace(chars=chars)


def _chars(label: str, boxes: object) -> list[Char]:
    letters = [cluster.text for cluster in split_clusters(label) if cluster.visible]
    return [
        Char(letter, corners((x, y, x + width, y + height)))
        for letter, (x, y, width, height) in zip(letters, coordinates(boxes, 4), strict=True)
    ]
