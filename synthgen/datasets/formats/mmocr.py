"""MMOCR 1.x's JSON, for recognition or for detection and spotting."""

from collections.abc import Iterable
from typing import Any

import orjson

from synthgen.datasets.formats.boxes import WordBox, extent, flat
from synthgen.datasets.formats.output import Item, Output, json_members

_METAINFO = {
    "words": {"dataset_type": "TextRecogDataset", "task_name": "textrecog"},
    "scenes": {
        "dataset_type": "TextDetDataset",
        "task_name": "textdet",
        "category": [{"id": 0, "name": "text"}],
    },
}


def write(items: Iterable[Item], out: Output) -> None:
    opening = b'{"metainfo":%s,"data_list":[\n' % orjson.dumps(_METAINFO[out.kind])
    with out.open("labels.json") as file, json_members(file, opening, b"]}\n") as add:
        if out.kind == "words":
            for item in items:
                add({"img_path": out.save_image(item), "instances": [{"text": item.label}]})
        else:
            for item, scene in out.boxed(items):
                size = {"height": scene.height, "width": scene.width}
                instances = list(map(_instance, scene.words))
                add({"img_path": out.save_image(item), **size, "instances": instances})


def _instance(word: WordBox) -> dict[str, Any]:
    return {
        "polygon": flat(word.outline),
        "bbox": extent(word.outline),
        "bbox_label": 0,
        "ignore": word.ignore,
        "text": word.text,
    }
