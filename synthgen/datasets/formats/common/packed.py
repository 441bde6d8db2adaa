"""A data set whose images lie inside larger files, beside our own JSON if we wrote them."""

import re
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from synthgen.datasets.dataset import Dataset, parsed, spread
from synthgen.datasets.formats.common.given import Given, in_number_order
from synthgen.datasets.formats.common.listed import composed
from synthgen.datasets.pictures import plain_picture
from synthgen.errors import SynthgenError
from synthgen.sample import Kind, Meta, Record, Sample

_MOST_ROWS, _LEAST_COVER = 4, 0.3  # of a crop


class Parts(NamedTuple):
    image: bytes
    meta: bytes | None
    mask: bytes | None


class Packed(Dataset):
    def __init__(self, given: Given, labels: list[str], kind: str | None) -> None:
        """`kind` is what the files say, if anything."""
        super().__init__(given.path, "scenes" if kind == "scenes" else "words")
        self.warnings, self._files, self._labels = given.warnings, given.files, labels
        if kind not in ("words", "scenes"):
            self.kind = self._apparent_kind()

    @abstractmethod
    def _parts(self, index: int) -> Parts: ...

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        index = range(len(self))[index]
        image, meta, mask = self._parts(index)
        where = f"{self.path}: sample {index + 1}"
        encoded, size, _ = plain_picture(image, where)
        if meta is None or not is_our_json(meta):
            return Sample(encoded, self.label(index), *size)
        return parsed(Record(encoded, self._labels[index].encode(), meta, mask), where)

    def label(self, index: int) -> str:
        return composed(self._labels[index])

    def _apparent_kind(self) -> Kind:
        """A crop's text covers much of it, and is never ignored."""
        votes = 0
        for index in spread(min(len(self), 200), 50):
            try:
                meta = Meta.parse(self._parts(index).meta or b"")
            except (ValueError, SynthgenError):
                continue
            if any(word.ignore for word in meta.words) or len(meta.lines) > _MOST_ROWS:
                return "scenes"
            if meta.words:
                span = np.ptp(np.vstack([word.quad for word in meta.words]), axis=0)
                votes += 1 if (span / (meta.width, meta.height)).prod() > _LEAST_COVER else -1
        return "words" if votes >= 0 else "scenes"


def one_series(given: Given, found: list[str]) -> list[str]:
    """Files that differ only in their numbers, in order. Training and validation are two sets."""
    series = {re.sub(r"[-_.]?[0-9]+(-of-[0-9]+)?[^/]*$", "*", name) for name in found}
    given.only(sorted(series))
    return sorted(found, key=in_number_order)


def is_our_json(meta: bytes) -> bool:
    return meta.startswith(b'{"width":') and b'"words":' in meta
