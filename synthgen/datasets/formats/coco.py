"""COCO instances, with each word's `text`."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import AliasChoices, AliasPath, Field

from synthgen.datasets.formats.common.given import Given
from synthgen.datasets.formats.common.listed import FlatPolygon, Listed, foreign_word, scene_entry
from synthgen.datasets.formats.common.output import Item, Output, json_members
from synthgen.datasets.quads import outline
from synthgen.errors import SynthgenError
from synthgen.geometry import bounds, corners
from synthgen.sample import Coordinate, Word

_TEXT = AliasChoices(
    "text",
    "transcription",
    "utf8_string",
    AliasPath("attributes", "text"),
    AliasPath("attributes", "transcription"),
)
_OPENING = b'{"info":{},"licenses":[],"categories":[{"id":1,"name":"text"}],"images":[\n'


@dataclass
class _Image:
    id: int | str
    file_name: str
    width: int = 0
    height: int = 0


@dataclass
class _Annotation:
    image_id: int | str
    bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    segmentation: list[FlatPolygon] | dict[str, Any] = field(default_factory=list)
    iscrowd: bool = False
    category_id: int | str | None = None
    text: Annotated[str, Field(validation_alias=_TEXT)] = ""


@dataclass
class _Instances:
    images: list[_Image]
    annotations: list[_Annotation]


def write(items: Iterable[Item], out: Output) -> None:
    ids = count(1)
    with out.open("annotations.json") as file, tempfile.TemporaryFile(dir=out.folder) as later:
        with (
            json_members(file, _OPENING, b"],") as add_image,
            json_members(later, b'"annotations":[\n', b"]}\n") as add_word,
        ):
            for item, sample in out.boxed(items):
                path = out.save_image(item)
                size = {"width": sample.width, "height": sample.height}
                add_image({"id": item.number, "file_name": path, **size})
                for word in sample.words:
                    add_word({"id": next(ids), "image_id": item.number, **_annotation(word, out)})
        later.seek(0)
        shutil.copyfileobj(later, file)


def _annotation(word: Word, out: Output) -> dict[str, Any]:
    polygon = outline(word)
    left, top, right, bottom = bounds(polygon)
    area = cv2.contourArea(polygon.astype(np.float32))
    if not area or min(right - left, bottom - top) < 1:
        out.notes["boxes are under a pixel across, and MMOCR drops them"] += 1
    return {
        "category_id": 1,
        "bbox": (left, top, round(right - left, 3), round(bottom - top, 3)),
        "area": round(area, 2),
        "segmentation": [polygon.ravel()],
        "iscrowd": int(word.ignore),
        "text": word.text,
    }


def find(given: Given, names: list[str]) -> list[str]:
    return given.starting(names, "json", re.compile(r'"(images|annotations)"\s*:\s*\[').search)


def read(given: Given, found: list[str]) -> Listed:
    listing = given.only(found)
    where, instances = given.files.where(listing), given.json(listing, _Instances)
    words: dict[int | str, list[Word]] = {image.id: [] for image in instances.images}
    if len(words) < len(instances.images):
        raise SynthgenError(f"{where}: two images have one id")
    categories = {annotation.category_id for annotation in instances.annotations}
    if len(categories) > 1 and not any(annotation.text for annotation in instances.annotations):
        raise SynthgenError(
            f"{where}: has {len(categories)} categories and no text; keep only words"
        )
    for annotation in instances.annotations:
        if annotation.image_id not in words:
            raise SynthgenError(f"{where}: has words for image {annotation.image_id}, but not it")
        words[annotation.image_id].append(_word(annotation))
    folder = given.image_folder(listing, [image.file_name for image in instances.images])
    entries = [
        scene_entry(
            given.files.inside(folder, image.file_name, where),
            words[image.id],
            (image.width, image.height),
        )
        for image in instances.images
    ]
    return Listed(given, "scenes", entries)


def _word(annotation: _Annotation) -> Word:
    x, y, width, height = annotation.bbox
    points, shapes = corners((x, y, x + width, y + height)), annotation.segmentation
    if isinstance(shapes, list) and len(shapes) == 1:  # not a mask, nor a word in pieces
        points = shapes[0]
    return foreign_word(annotation.text, points, annotation.iscrowd, ignored=())
