"""LMDB data sets: ours, and other tools' with the same keys."""

from pathlib import Path
from typing import Any

from synthgen.datasets.dataset import Dataset, parsed
from synthgen.datasets.pictures import looks_whole, plain_picture
from synthgen.datasets.store.folder import Store
from synthgen.datasets.store.lmdb_file import LmdbFile
from synthgen.errors import SynthgenError
from synthgen.sample import Record, Sample


class Database(Dataset):
    """Word crops under `image-` and `label-` keys."""

    def __init__(self, folder: Path, in_order: bool = False) -> None:
        super().__init__(folder, "words")
        self._location = folder.absolute()
        self._file = LmdbFile.in_folder(folder, in_order)
        count = (self._get(b"num-samples") or b"").strip()
        if not count.isdigit() or len(count) > 9:
            raise SynthgenError(f"{folder}: an LMDB with no count under num-samples")
        self._numbers = range(1, int(count) + 1)
        if len(self) > self._file.env.stat()["entries"]:
            raise SynthgenError(f"{folder}: num-samples is {len(self):,}, far more than it holds")
        if self._get(b"label-000000000") and not self._get(b"label-%09d" % len(self)):
            self._numbers = range(len(self))
            self.faults.append("keys start at 0, where trainers expect 1; export it as lmdb")

    def __reduce__(self) -> tuple[Any, tuple[Path]]:
        return type(self), (self._location,)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        encoded, size, _ = plain_picture(self._value("image", index), self._where(index))
        return Sample(encoded, self.label(index), *size)

    def label(self, index: int) -> str:
        return self._text(self._value("label", index), index)

    def _text(self, label: bytes, index: int) -> str:
        try:
            return label.decode()
        except UnicodeDecodeError:
            raise SynthgenError(f"{self._where(index)}: the label is not UTF-8") from None

    def name(self, index: int) -> str:
        return str(self._numbers[index])

    def _where(self, index: int) -> str:
        return f"{self.path}: sample {self.name(index)}"

    def _value(self, field: str, index: int) -> bytes:
        value = self._get(f"{field}-{self._numbers[index]:09}".encode())
        if value is None:
            raise SynthgenError(f"{self._where(index)}: the {field} is missing")
        return value

    def _get(self, key: bytes) -> bytes | None:
        return self._file.read(key)[0]


class Own(Database):
    """A data set that synthgen wrote. An image is decoded on access only if it looks damaged."""

    def __init__(self, folder: Path, in_order: bool = False) -> None:
        super().__init__(folder, in_order)
        self._store = Store(folder)
        self.header, self.kind = self._store.header, self._store.header["kind"]
        self._numbers = range(1, len(self._store) + 1)

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        return parsed(self.record(index), self._where(index))

    def record(self, index: int) -> Record:
        record = self._store.record(index)
        if not looks_whole(record.image):
            plain_picture(record.image, self._where(index))
        if not record.label.isascii():
            self._text(record.label, index)
        return record


def open_database(folder: Path, in_order: bool) -> Database:
    database = Database(folder, in_order)
    return Own(folder) if database._get(b"synthgen") else database
