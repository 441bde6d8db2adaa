"""MMOCR 1.x's JSON, for recognition or for detection and spotting."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson

from synthgen.datasets.formats.common.given import Given
from synthgen.datasets.formats.common.listed import (
    Entry,
    FlatPolygon,
    Listed,
    composed,
    foreign_word,
    scene_entry,
)
from synthgen.datasets.formats.common.output import Item, Output, json_members
from synthgen.datasets.quads import outline
from synthgen.errors import SynthgenError
from synthgen.geometry import bounds, corners
from synthgen.sample import Coordinate, Word

_METAINFO = {
    "words": {"dataset_type": "TextRecogDataset", "task_name": "textrecog"},
    "scenes": {
        "dataset_type": "TextDetDataset",
        "task_name": "textdet",
        "category": [{"id": 0, "name": "text"}],
    },
}


@dataclass
class _Instance:
    text: str | None = None
    polygon: FlatPolygon | None = None
    bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    ignore: bool = False


@dataclass
class _Image:
    img_path: str
    instances: list[_Instance]
    width: int = 0
    height: int = 0


@dataclass
class _Annotations:
    data_list: list[_Image]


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


def _instance(word: Word) -> dict[str, Any]:
    return {
        "polygon": outline(word).ravel(),
        "bbox": bounds(outline(word)),
        "bbox_label": 0,
        "ignore": word.ignore,
        "text": word.text,
    }


def find(given: Given, names: list[str]) -> list[str]:
    return given.starting(names, "json", re.compile(r'"(metainfo|data_list)"\s*:').search)


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    where, images = given.files.where(listing), given.json(listing, _Annotations).data_list
    instances = (each for image in images for each in image.instances)
    scenes = any(each.polygon is not None or each.bbox for each in instances)
    folder, entries = given.image_folder(listing, [image.img_path for image in images]), []
    for image in images:
        place = f"{where}: {image.img_path[:80]}"
        name = given.files.inside(folder, image.img_path, where)
        if scenes or not image.instances:
            words = [_word(each, place) for each in image.instances]
            entries.append(scene_entry(name, words, (image.width, image.height)))
        elif len(image.instances) > 1 or (text := image.instances[0].text) is None:
            raise SynthgenError(f"{place} should have one instance, with its text")
        else:
            entries.append(Entry(name, composed(text)))
    is_empty = not any(image.instances for image in images)
    return Listed(given, "scenes" if scenes or is_empty else "words", entries)


def _word(instance: _Instance, place: str) -> Word:
    points = instance.polygon
    if points is None and instance.bbox:
        points = corners(instance.bbox)
    if points is None:
        raise SynthgenError(f"{place} has an instance with no polygon and no bbox")
    return foreign_word(instance.text or "", points, instance.ignore, ignored=())
