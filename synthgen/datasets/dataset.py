"""What every data set offers, whatever its format."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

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

    def __iter__(self) -> Iterator[Sample]:
        return (self[index] for index in range(len(self)))
