"""PaddleOCR's and OpenOCR's label files, with the dictionary for recognition."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import regex

from synthgen.datasets.formats.common.given import Given, validated
from synthgen.datasets.formats.common.listed import IGNORED, Listed, foreign_word, scene_entry
from synthgen.datasets.formats.common.output import Item, Output, to_json
from synthgen.datasets.formats.common.quoting import unquoted_list
from synthgen.datasets.formats.common.rows import (
    Row,
    crop_entries,
    find_lists,
    image_names,
    read_rows,
)
from synthgen.datasets.quads import outline
from synthgen.sample import Meta, Polygon

_IGNORED = (IGNORED, "*")
_BOXES = re.compile(r"""["\s]*\[\s*\{.*(transcription|points)["']""", re.DOTALL | re.IGNORECASE)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


@dataclass
class _Box:
    transcription: str
    points: Polygon
    difficult: bool = False


def write(items: Iterable[Item], out: Output) -> None:
    characters: set[str] = set()
    with unquoted_list(out, f"{out.part or 'labels'}.txt", "\t") as add:
        if out.kind == "words":
            labels = ((item, _text(item, out)) for item in items)
        else:
            labels = ((item, _boxes(scene, out)) for item, scene in out.boxed(items))
        for item, label in labels:
            if label:
                add(out.save_image(item), label)
                characters.update(label)
    if out.kind == "words":
        dictionary = out.folder / "dict.txt"
        if dictionary.exists():  # Both sides of a split share it.
            characters.update(dictionary.read_text("utf-8"))
        dictionary.write_bytes("".join(f"{c}\n" for c in sorted(characters - set(" \n"))).encode())


def _text(item: Item, out: Output) -> str | None:
    if not item.label:
        out.left_out["the label is empty"] += 1
    elif not out.visual_order and _RIGHT_TO_LEFT.search(item.label):
        out.notes["labels run right to left, which PaddleOCR learns only with --visual-order"] += 1
    if not out.turn_tall and b'"direction":"ttb"' in item.record.meta:
        out.notes["crops are vertical, which PaddleOCR learns only with --turn-tall"] += 1
    return item.label if out.fits_a_line(item) else None


def _boxes(scene: Meta, out: Output) -> str | None:
    boxes = []
    for word in scene.words:
        if not word.ignore and word.text in _IGNORED:
            out.notes[f'words are "{word.text}", which PaddleOCR reads as "ignore"'] += 1
        text = IGNORED if word.ignore else word.text
        boxes.append({"transcription": text, "points": outline(word)})
    if not boxes:
        out.left_out["the image has no words"] += 1
    return to_json(boxes).decode() if boxes else None


def find(given: Given, names: list[str]) -> list[str]:
    return find_lists(given, names, "\t")


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    return listed(given, listing, read_rows(given, listing).rows)


def listed(given: Given, listing: str, rows: list[Row]) -> Listed:
    """For recognition or for detection, as the rows show."""
    if not any(_BOXES.match(row.label) for row in rows):
        return Listed(given, "words", crop_entries(given, listing, rows))
    entries = []
    for image, row in zip(image_names(given, listing, rows), rows, strict=True):
        place = f"{given.files.where(listing, row.line)}: should be a JSON list of boxes"
        words = [
            foreign_word(box.transcription, box.points, box.difficult, _IGNORED)
            for box in validated(list[_Box], row.label, place)
        ]
        entries.append(scene_entry(image, words))
    return Listed(given, "scenes", entries)
