"""A data set made of image files and their labels."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.formats.common.given import Given, stem_of
from synthgen.datasets.pictures import Picture, plain_picture
from synthgen.datasets.quads import outline, quad_round
from synthgen.errors import SynthgenError
from synthgen.files import legible
from synthgen.geometry import Points, Size, corners
from synthgen.sample import FARTHEST, Char, Coordinate, Kind, Sample, Word, stored_as

IGNORED = "###"
_SLACK = 0.03  # of a side: people draw boxes a little over the edge
FlatPolygon = Annotated[
    Points,
    stored_as(
        Annotated[
            list[Coordinate], Field(min_length=6), AfterValidator(lambda x: np.reshape(x, (-1, 2)))
        ]
    ),
]


class Entry(NamedTuple):
    image: str
    label: str
    words: Sequence[Word] = ()
    chars: Sequence[Char] = ()
    """Of a crop."""
    size: Size | None = None
    """Of the picture on which the boxes were drawn, if the labels say."""


class Listed(Dataset):
    def __init__(self, given: Given, kind: Kind, entries: Sequence[Entry]) -> None:
        super().__init__(given.path, kind)
        self.warnings, self.entries, self._files = given.warnings, entries, given.files

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        entry = self.entries[index]
        where = self._files.where(entry.image)
        picture = plain_picture(self._image(index), where)
        _require_fit(entry, picture, where)
        words = list(entry.words)
        if entry.chars:
            words = [Word(entry.label, corners((0, 0, *picture.size)), chars=list(entry.chars))]
        return Sample(picture.encoded, entry.label, *picture.size, words=words)

    def label(self, index: int) -> str:
        return self.entries[index].label

    def name(self, index: int) -> str:
        return legible(stem_of(self.entries[index].image))

    def _image(self, index: int) -> bytes:
        return self._files.read(self.entries[index].image)


def _require_fit(entry: Entry, picture: Picture, where: str) -> None:
    width, height = picture.size
    if picture.on_its_side:
        shapes = [*map(outline, entry.words), *(char.quad for char in entry.chars)]
        reach = np.max([(0, 0), *(shape.max(axis=0) for shape in shapes)], axis=0) / (1 + _SLACK)
        overhangs = (reach <= (height, width)).all() and (reach > picture.size).any()
        if overhangs if entry.size is None else entry.size == (height, width) != picture.size:
            raise SynthgenError(
                f"{where}: its boxes fit the stored pixels, but an EXIF orientation tag turns the "
                "photo; remove the tag from this set's photos"
            )
    if entry.size not in (None, picture.size):
        stated = "x".join(map(str, entry.size or ()))
        raise SynthgenError(f"{where}: is {width}x{height}, but was labelled at {stated}")


def composed(text: str) -> str:
    """One spelling for what looks the same, whichever system or web page it came from."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def scene_entry(image: str, words: Sequence[Word], size: Size | None = None) -> Entry:
    label = "\n".join(word.text for word in words if word.text and not word.ignore)
    return Entry(image, label, words, size=size if size and all(size) else None)


def foreign_word(
    text: str, points: Points, ignore: bool = False, ignored: Iterable[str] = (IGNORED,)
) -> Word:
    """From a quad or a polygon. `ignored` are the texts that mean "ignore" in its format."""
    text = composed(text)
    word = Word("" if text in ignored else text, points, ignore or text in ignored)
    if len(points) != 4:
        word.quad, word.polygon = quad_round(points), points
    return word


def coordinates(values: object, columns: int) -> Points:
    """Rows of numbers from a file. Anything else raises ValueError or TypeError."""
    rows = np.array(values, np.float64)
    if rows.ndim != 2 or rows.shape[1] != columns or not (abs(rows) < FARTHEST).all():
        raise ValueError("not coordinates")
    return rows
