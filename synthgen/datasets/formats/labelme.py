"""LabelMe's and X-AnyLabeling's JSON file for each image."""

import base64
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath

import numpy as np

from synthgen.datasets.formats.common.given import (
    Given,
    in_number_order,
    matching,
    stem_of,
    validated,
)
from synthgen.datasets.formats.common.listed import (
    IGNORED,
    Entry,
    Listed,
    foreign_word,
    scene_entry,
)
from synthgen.datasets.quads import clockwise
from synthgen.errors import SynthgenError
from synthgen.geometry import bounds, corners
from synthgen.sample import Coordinate, Word

_OPENING = re.compile(r'"(shapes|imagePath)"\s*:')
_CLASSES = {"text", "word", "line", "textline", "text_line"}


@dataclass
class _Shape:
    label: str
    points: list[tuple[Coordinate, Coordinate]]
    shape_type: str | None = None
    description: str | None = None
    difficult: bool = False


@dataclass
class _Annotation:
    shapes: list[_Shape]
    imagePath: str
    imageWidth: int | None = None
    imageHeight: int | None = None


@dataclass
class _Embedded:
    imageData: str | None = None


def find(given: Given, names: list[str]) -> list[str]:
    return given.starting(names, "json", _OPENING.search)


def read(given: Given, found: list[str]) -> Listed:
    files, every = given.files, matching(given.names, r".*\.json")
    names = given.one_folder([name for name in every if _OPENING.search(files.opening(name))])
    annotations = {
        name: given.json(name, _Annotation) for name in sorted(names, key=in_number_order)
    }
    # A shape's label is its text, unless the whole set uses it for the name of a class.
    labels = {shape.label for each in annotations.values() for shape in each.shapes}
    classes = bool(labels & _CLASSES) and labels <= _CLASSES | {IGNORED}
    entries = []
    for name, each in annotations.items():
        words = [_word(shape, classes, files.where(name)) for shape in each.shapes]
        size = each.imageWidth or 0, each.imageHeight or 0
        entries.append(scene_entry(_image(given, name, each.imagePath), words, size))
    return _Annotated(given, entries, list(annotations))


class _Annotated(Listed):
    """A picture whose file is gone may still be inside its JSON."""

    def __init__(self, given: Given, entries: list[Entry], names: list[str]) -> None:
        super().__init__(given, "scenes", entries)
        self._names = names

    def _image(self, index: int) -> bytes:
        name, files = self._names[index], self._files
        if not files.has(self.entries[index].image):
            with suppress(ValueError):
                if content := validated(_Embedded, files.text(name), files.where(name)).imageData:
                    return base64.b64decode(content)
        return super()._image(index)


def _image(given: Given, name: str, path: str) -> str:
    """Files get moved and renamed in pairs, and the path inside goes stale."""
    home = posixpath.dirname(name)
    beside = given.images_for(name, stem_of(name))
    if len(beside) == 1 and posixpath.dirname(beside[0]) == home:
        return beside[0]
    with suppress(SynthgenError):
        if given.files.has(stated := given.files.inside(home, path, name)):
            return stated
    return beside[0] if len(beside) == 1 else posixpath.join(home, PureWindowsPath(path).name)


def _word(shape: _Shape, classes: bool, where: str) -> Word:
    kind, points = shape.shape_type or "polygon", np.array(shape.points)
    if kind == "rectangle" and len(points) > 1:
        points = corners(bounds(points))
    elif kind not in ("polygon", "rotation", "quadrilateral") or len(points) < 3:
        raise SynthgenError(
            f"{where}: {shape.label[:30]!r} is a {kind[:20]} of {len(points)} points; "
            "a word needs a rectangle or a polygon"
        )
    elif len(points) == 4:  # People click either way round.
        points = np.array(clockwise(points.tolist()) or points)
    text = shape.description or "" if classes and shape.label != IGNORED else shape.label
    return foreign_word(text, points, shape.difficult)
