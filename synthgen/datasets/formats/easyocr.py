"""The EasyOCR trainer's `labels.csv`. It splits at the first comma, so nothing is quoted."""

import re
from collections.abc import Iterable

import cv2
import numpy as np

from synthgen.datasets.formats import lists
from synthgen.datasets.formats.common.given import Given, matching
from synthgen.datasets.formats.common.listed import Listed
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.formats.common.quoting import unquoted_list

_LISTING, _BLANK = "labels.csv", "blank.png"
_NOT_TEXT_TO_PANDAS = re.compile(r"[-+0-9.e\s]+|[-+]?(inf|infinity|nan)|true|false", re.IGNORECASE)


def write(items: Iterable[Item], out: Output) -> None:
    has_text = False
    with unquoted_list(out, _LISTING, ",") as add:
        add("filename", "words")
        for item in items:
            if out.fits_a_trimmed_line(item):
                add(out.save_image(item, ""), item.label)
                has_text = has_text or not _NOT_TEXT_TO_PANDAS.fullmatch(item.label)
        if not has_text:
            # The trainer lets pandas choose the column's type, and 059540 would become 59540.
            # One empty label keeps them all text, adds no character, and is true of its picture.
            paper = cv2.imencode(".png", np.full((32, 100), 255, np.uint8))[1].tobytes()
            add(out.save("", _BLANK, paper), "")
            out.notes["blank picture was added, so that the trainer reads numbers as text"] += 1


def find(given: Given, names: list[str]) -> list[str]:
    return matching(names, _LISTING)


def read(given: Given, found: list[str]) -> Listed:
    data = lists.read(given, found)
    data.entries = [e for e in data.entries if e.label or not e.image.endswith(_BLANK)]
    return data
