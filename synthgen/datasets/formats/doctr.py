"""docTR's `images/` and `labels.json`, for recognition or for detection."""

import hashlib
from collections.abc import Iterable
from typing import Any

from synthgen.datasets.formats.output import Item, Output, json_members


def write(items: Iterable[Item], out: Output) -> None:
    with out.open("labels.json") as file, json_members(file, b"{", b"}\n") as add:
        for item in items:
            label = item.label if out.kind == "words" else _boxes(item, out)
            if label is not None:
                add(out.save_image(item).removeprefix("images/"), label)


def _boxes(item: Item, out: Output) -> dict[str, Any] | None:
    scene = out.boxed(item)
    if not (words := out.readable(scene)):
        return None
    return {
        "img_dimensions": (scene.height, scene.width),
        "img_hash": hashlib.sha256(scene.encoded).hexdigest(),
        "polygons": [out.quad(word).tolist() for word in words],
        "labels": [word.text for word in words],  # not read by docTR's detection loader
    }
