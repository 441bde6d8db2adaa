"""docTR's `images/` and `labels.json`, for recognition or for detection."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from synthgen.datasets.formats.output import Item, Output, json_members


def write(items: Iterable[Item], out: Output) -> None:
    with out.open("labels.json") as file, json_members(file, b"{", b"}\n") as add:
        labels = (
            ((item, item.label) for item in items) if out.kind == "words" else _boxes(items, out)
        )
        for item, label in labels:
            add(out.save_image(item).removeprefix("images/"), label)


def _boxes(items: Iterable[Item], out: Output) -> Iterator[tuple[Item, Any]]:
    for item, scene in out.boxed(items):
        if words := out.readable(scene):
            label = {
                "img_dimensions": (scene.height, scene.width),
                "img_hash": hashlib.sha256(item.record.image).hexdigest(),
                "polygons": [out.quad(word) for word in words],
                "labels": [word.text for word in words],  # not read by docTR's detection loader
            }
            yield item, label
