"""A data set made of image files and a list of their labels."""

import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.pictures import plain_picture
from synthgen.datasets.sources import Source
from synthgen.files import legible
from synthgen.geometry import Points, corners
from synthgen.sample import Char, Kind, Sample, Word

IGNORED = "###"
FARTHEST = 1e7  # pixels; no true coordinate comes near it


class Entry(NamedTuple):
    image: str
    label: str
    words: Sequence[Word] = ()
    chars: Sequence[Char] = ()
    """Of a crop."""


class Listed(Dataset):
    def __init__(self, path: Path, kind: Kind, source: Source, entries: Sequence[Entry]) -> None:
        super().__init__(path, kind)
        self._source, self._entries = source, entries

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        image, label, words, chars = self._entries[index]
        encoded, size = plain_picture(self._source.read(image), self._source.where(image))
        if chars:
            words = [Word(label, corners((0, 0, *size)), chars=list(chars))]
        return Sample(encoded, label, *size, words=list(words))

    def label(self, index: int) -> str:
        return self._entries[index].label

    def name(self, index: int) -> str:
        return legible(posixpath.splitext(posixpath.basename(self._entries[index].image))[0])


def scene_entry(image: str, words: Sequence[Word]) -> Entry:
    return Entry(image, "\n".join(word.text for word in words if not word.ignore), words)


def foreign_word(text: str, quad: Points, ignored: Iterable[str] = (IGNORED,)) -> Word:
    return Word("", quad, ignore=True) if text in ignored else Word(text, quad)


def coordinates(values: object, columns: int) -> Points:
    """Rows of numbers from a file. Anything else raises ValueError or TypeError."""
    rows = np.array(values, np.float64)
    if rows.ndim != 2 or rows.shape[1] != columns or not (abs(rows) < FARTHEST).all():
        raise ValueError("not coordinates")
    return rows
