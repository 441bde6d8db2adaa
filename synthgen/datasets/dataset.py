"""What every data set offers, whatever its format."""

import logging
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.datasets.pictures import plain_picture
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.sample import Kind, Record, Sample


class Dataset(Sequence[Sample]):
    """Samples by index. It can be pickled, and read in forked and spawned workers.

    A sample that is missing or broken raises SynthgenError when it is asked for.
    """

    def __init__(self, path: Path, kind: Kind, header: dict[str, Any] | None = None) -> None:
        self.path, self.kind = path, kind
        self.header = header or {}
        """How synthgen made it; empty for a foreign set."""
        self.faults: list[str] = []
        """What is wrong with the set as a whole, though it can be read."""
        self.warnings: list[str] = []
        """What was passed over in reading it."""

    @abstractmethod
    def __getitem__(self, index: int) -> Sample: ...  # type: ignore[override]

    @abstractmethod
    def label(self, index: int) -> str:
        """The sample's text, found without reading its image."""

    def name(self, index: int) -> str:
        """The stem of the image's file, or else the sample's number, from 1."""
        return str(range(len(self))[index] + 1)

    def record(self, index: int) -> Record:
        """The sample as synthgen stores it, which is quicker where its boxes are not needed."""
        return self[index].to_record()

    def decodable(self, index: int) -> Sample:
        """As `self[index]`, which takes an image of our own on trust if its two ends are sound."""
        sample = self[index]
        if self.header:
            plain_picture(sample.encoded, f"{self.path}: sample {self.name(index)}")
        return sample

    def __iter__(self) -> Iterator[Sample]:
        return (self[index] for index in range(len(self)))


def spread(total: int, count: int) -> list[int]:
    """Up to `count` indices, evenly from first to last."""
    return [round(index) for index in np.linspace(0, total - 1, min(count, total))]


def walk(data: Dataset, doing: str) -> Iterator[int]:
    """Every index, under a progress bar that is redrawn too seldom to slow the work."""
    step = 2000 if data.kind == "words" else 50
    with progress(doing, len(data)) as advance:
        for start in range(0, len(data), step):
            indices = range(len(data))[start : start + step]
            yield from indices
            advance(len(indices))


def parsed(record: Record, where: str) -> Sample:
    try:
        return Sample.from_record(record)
    except ValueError:
        raise SynthgenError(f"{where}: its boxes or its mask are damaged") from None


def readable_samples(data: Dataset, most: int | None = None) -> Iterator[Sample]:
    """All of `data`, or `most` from all through it. Broken ones are named and skipped."""
    for index in spread(len(data), most) if most else range(len(data)):
        try:
            yield data.decodable(index)
        except SynthgenError as error:
            logging.getLogger("synthgen").warning("skipped %s", error)
