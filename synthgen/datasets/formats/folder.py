"""Images with `labels.tsv`: a path, a tab and the label on each line."""

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import PurePosixPath

import orjson

from synthgen.datasets.formats.output import Item, Output
from synthgen.datasets.listed import Entry, coordinates
from synthgen.datasets.sources import Source, inside
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.sample import Char
from synthgen.typeset.clusters import split_clusters

LISTING = "labels.tsv"
_CHAR_BOXES = "char_boxes.json"
# PaddleOCR allows a width and a height after the label.
_ROW = re.compile(r"([^\t]+)\t([^\t]*)(?:\t\d+\t\d+)?\t*")


def write(items: Iterable[Item], out: Output) -> None:
    """Boxes go in `metadata.jsonl`, which is also what Hugging Face's imagefolder reads.

    They are a JSON string, since it refuses splits whose nested fields differ.
    """
    with (
        out.open(LISTING) if out.kind == "words" else nullcontext() as listing,
        out.open("metadata.jsonl") as metadata,
    ):
        for item in items:
            if listing and not out.fits_a_line(item):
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
            if listing:
                listing.write(f"{path}\t{item.label}\n".encode())


def read_rows(source: Source, listing: str) -> Iterator[tuple[str, str, str]]:
    """Each line's place, path and label."""
    for place, line in source.lines(listing):
        if not (row := _ROW.fullmatch(line)):
            raise SynthgenError(f"{place}: should be a path, one tab and a label")
        yield place, row[1].strip(), row[2]


def read(source: Source, listing: str) -> list[Entry]:
    boxes_file = str(PurePosixPath(listing).with_name(_CHAR_BOXES))
    try:
        boxes = (
            dict(orjson.loads(source.read(boxes_file).decode("utf-8-sig")))
            if source.has(boxes_file)
            else {}
        )
    except (ValueError, TypeError) as error:
        raise SynthgenError(f"{source.where(boxes_file)}: not a JSON object ({error})") from None
    entries = []
    for place, path, label in read_rows(source, listing):
        try:
            chars = _chars(label, boxes[path]) if boxes.get(path) else ()
        except (ValueError, TypeError):
            raise SynthgenError(
                f"{source.where(boxes_file)}: {path} should have x, y, width and height "
                f"for each character of {label!r}"
            ) from None
        entries.append(Entry(inside(listing, path, place), label, chars=chars))
    return entries


def _chars(label: str, boxes: object) -> list[Char]:
    letters = [cluster.text for cluster in split_clusters(label) if cluster.visible]
    return [
        Char(letter, corners((x, y, x + width, y + height)))
        for letter, (x, y, width, height) in zip(letters, coordinates(boxes, 4), strict=True)
    ]
