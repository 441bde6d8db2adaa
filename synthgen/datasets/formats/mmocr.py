"""MMOCR 1.x's JSON, for recognition or for detection and spotting."""

from collections.abc import Iterable
from typing import Any

import orjson

from synthgen.datasets.formats.output import Item, Output, json_members, outline
from synthgen.geometry import bounds
from synthgen.sample import Word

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
        for item in items:
            entry: dict[str, Any] = {"img_path": out.save_image(item)}
            if out.kind == "words":
                entry["instances"] = [{"text": item.label}]
            else:
                scene = out.boxed(item)
                entry |= {"height": scene.height, "width": scene.width}
                entry["instances"] = list(map(_instance, scene.words))
            add(entry)


def _instance(word: Word) -> dict[str, Any]:
    return {
        "polygon": outline(word).ravel().tolist(),
        "bbox": bounds(outline(word)),
        "bbox_label": 0,
        "ignore": word.ignore,
        "text": word.text,
    }
