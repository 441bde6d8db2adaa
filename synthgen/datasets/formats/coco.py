"""COCO instances, with each word's `text`."""

import shutil
import tempfile
from collections.abc import Iterable
from itertools import count
from typing import Any

import cv2
import numpy as np

from synthgen.datasets.formats.boxes import WordBox, extent, flat
from synthgen.datasets.formats.output import Item, Output, json_members

_OPENING = b'{"info":{},"licenses":[],"categories":[{"id":1,"name":"text"}],"images":[\n'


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


def _annotation(word: WordBox, out: Output) -> dict[str, Any]:
    polygon = word.outline
    left, top, right, bottom = extent(polygon)
    area = cv2.contourArea(np.array(polygon, np.float32))
    if not area or min(right - left, bottom - top) < 1:
        out.notes["boxes are under a pixel across, and MMOCR drops them"] += 1
    return {
        "category_id": 1,
        "bbox": (left, top, round(right - left, 3), round(bottom - top, 3)),
        "area": round(area, 2),
        "segmentation": [flat(polygon)],
        "iscrowd": int(word.ignore),
        "text": word.text,
    }
