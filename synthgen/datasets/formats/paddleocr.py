"""PaddleOCR's and OpenOCR's label files, with the dictionary for recognition."""

import posixpath
import re
from collections.abc import Iterable
from typing import Any

import orjson
import regex

from synthgen.datasets.formats.boxes import Boxes, WordBox
from synthgen.datasets.formats.folder import read_rows
from synthgen.datasets.formats.output import Item, Output
from synthgen.datasets.listed import IGNORED, Entry, coordinates, foreign_word, scene_entry
from synthgen.datasets.quads import quad_round
from synthgen.datasets.sources import Source, inside
from synthgen.errors import SynthgenError
from synthgen.sample import Kind, Word

_IGNORED = (IGNORED, "*")
_FIRST_ROW = re.compile(rb"(?:\xef\xbb\xbf)?\s*+[^\t\n]{1,999}\.[A-Za-z]{3,4} *\t")
_OPENING = 1 << 16  # bytes
_BOXES = re.compile(r'\[\s*\{\s*"')
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def write(items: Iterable[Item], out: Output) -> None:
    characters: set[str] = set()
    with out.open(f"{out.part or 'labels'}.txt") as listing:
        if out.kind == "words":
            labels = ((item, _text(item, out)) for item in items)
        else:
            labels = ((item, _boxes(scene, out)) for item, scene in out.boxed(items))
        for item, label in labels:
            if label:
                listing.write(f"{out.save_image(item)}\t{label}\n".encode())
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


def _boxes(scene: Boxes[WordBox], out: Output) -> str | None:
    boxes = []
    for word in scene.words:
        if not word.ignore and word.text in _IGNORED:
            out.notes[f'words are "{word.text}", which PaddleOCR reads as "ignore"'] += 1
        text = IGNORED if word.ignore else word.text
        boxes.append({"transcription": text, "points": word.outline})
    if not boxes:
        out.left_out["the image has no words"] += 1
    return orjson.dumps(boxes).decode() if boxes else None


def is_listing(source: Source, name: str) -> bool:
    """Whether a text file starts with an image's name and a tab. It may have any name."""
    return source.has(name) and bool(_FIRST_ROW.match(source.read(name, _OPENING)))


def read(source: Source, listing: str) -> tuple[Kind, list[Entry]]:
    """For recognition or for detection, as its lines show."""
    rows = [
        (place, _image(source, listing, path, place), label)
        for place, path, label in read_rows(source, listing)
    ]
    if not any(_BOXES.match(label) for _, _, label in rows):
        return "words", [Entry(image, label) for _, image, label in rows]
    entries = []
    for place, image, label in rows:
        try:
            entries.append(scene_entry(image, list(map(_word, orjson.loads(label)))))
        except (ValueError, TypeError, KeyError):
            raise SynthgenError(
                f'{place}: should be a JSON list of objects with "transcription" and "points"'
            ) from None
    return "scenes", entries


def _image(source: Source, listing: str, path: str, place: str) -> str:
    # PPOCRLabel starts each path with the name of the folder that the label file is in.
    first, _, rest = path.partition("/")
    image = inside(listing, path, place)
    folder = posixpath.basename(posixpath.dirname(listing)) or source.name
    return inside(listing, rest, place) if first == folder and not source.has(image) else image


def _word(box: Any) -> Word:
    text, points = box["transcription"], coordinates(box["points"], 2)
    if not isinstance(text, str) or len(points) < 3:
        raise ValueError("not a box")
    word = foreign_word(text, points, _IGNORED)
    if len(points) != 4:
        word.quad, word.polygon = quad_round(points), points
    return word
