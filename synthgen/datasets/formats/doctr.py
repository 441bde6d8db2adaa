"""docTR's `images/` and `labels.json`, for recognition or for detection."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from synthgen.datasets.formats.common.given import IMAGE_SUFFIX, Given
from synthgen.datasets.formats.common.listed import (
    Entry,
    Listed,
    composed,
    foreign_word,
    scene_entry,
)
from synthgen.datasets.formats.common.output import Item, Output, json_members
from synthgen.errors import SynthgenError
from synthgen.sample import Polygon, Word

_OPENING = re.compile(rf'\s*\{{\s*"[^"]+{IMAGE_SUFFIX}"\s*:\s*["{{]')


@dataclass
class _Scene:
    polygons: list[Polygon] | dict[str, list[Polygon]]
    """All together, or by class."""
    labels: list[str] | None = None


def write(items: Iterable[Item], out: Output) -> None:
    with out.open("labels.json") as file, json_members(file, b"{", b"}\n") as add:
        labels = (
            ((item, item.label) for item in items) if out.kind == "words" else _boxes(items, out)
        )
        for item, label in labels:
            add(out.save_image(item).removeprefix("images/"), label)


def _boxes(items: Iterable[Item], out: Output) -> Iterator[tuple[Item, Any]]:
    for item, scene in out.boxed(items):
        if words := out.only_readable(item, scene):
            label = {
                "img_dimensions": (scene.height, scene.width),
                "img_hash": hashlib.sha256(item.record.image).hexdigest(),
                "polygons": [out.quad(word) for word in words],
                "labels": [word.text for word in words],  # not read by docTR's detection loader
            }
            yield item, label


def find(given: Given, names: list[str]) -> list[str]:
    return given.starting(names, "json", _OPENING.match)


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    where, start = given.files.where(listing), _OPENING.match(given.files.opening(listing))
    crops = start is not None and start[0].endswith('"')
    labels = (
        given.json(listing, dict[str, str]) if crops else given.json(listing, dict[str, _Scene])
    )
    folder, entries = given.image_folder(listing, list(labels)), []
    for path, label in labels.items():
        name = given.files.inside(folder, path, where)
        if isinstance(label, str):
            entries.append(Entry(name, composed(label)))
        else:
            entries.append(scene_entry(name, _words(label, f"{where}: {path[:80]}")))
    return Listed(given, "words" if crops else "scenes", entries)


def _words(scene: _Scene, place: str) -> list[Word]:
    shapes = scene.polygons
    if isinstance(shapes, dict):
        shapes = [shape for members in shapes.values() for shape in members]
    texts = scene.labels or [""] * len(shapes)
    if len(texts) != len(shapes):
        raise SynthgenError(f"{place} has {len(shapes)} polygons but {len(texts)} labels")
    return [foreign_word(*pair, ignored=()) for pair in zip(texts, shapes, strict=True)]
