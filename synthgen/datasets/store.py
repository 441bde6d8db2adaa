"""The LMDB store. docs/data-format.md describes its keys."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

import filelock
import lmdb
import orjson

from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.sample import Record, Sample

FORMAT = 1
DATA_FILE = "data.mdb"
_LOCK_FILE = "synthgen.lock"
_HEADER, _COUNT = b"synthgen", b"num-samples"
_KEYS = (b"image-%09d", b"label-%09d", b"meta-%09d", b"mask-%09d")
_FIRST_MAP = 1 << 24
# The 0.9 file format is the one that other trainers read.
_OPTIONS: dict[str, Any] = {"lib_version": 0, "subdir": False, "lock": False}


class _File:
    """py-lmdb refuses to open a file twice in a process, so all share one handle."""

    _open: ClassVar[WeakValueDictionary[tuple[int, int], "_File"]] = WeakValueDictionary()

    def __init__(self, path: Path) -> None:
        self._path = str(path.absolute())
        self.env = lmdb.open(self._path, readonly=True, readahead=False, **_OPTIONS)

    def make_writable(self) -> None:
        self.env.close()
        self.env = lmdb.open(self._path, map_size=0, **_OPTIONS)

    def read(self, *keys: bytes) -> list[bytes | None]:
        try:
            txn = self.env.begin()
        except lmdb.MapResizedError:  # Another process is still writing.
            self.env.set_mapsize(0)
            txn = self.env.begin()
        with txn:
            return [txn.get(key) for key in keys]

    @classmethod
    def shared(cls, path: Path) -> "_File":
        status = path.stat()
        key = status.st_dev, status.st_ino
        return cls._open.get(key) or cls._open.setdefault(key, cls(path))


class Store(Sequence[Sample]):
    """A data set that synthgen wrote, as a sequence of samples."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / DATA_FILE).is_file():
            raise SynthgenError(f"{folder}: not a data set (it has no {DATA_FILE})")
        with _explained(folder):
            self._file = _File.shared(folder / DATA_FILE)
            header, count = self._file.read(_HEADER, _COUNT)
        if header is None or count is None:
            raise SynthgenError(f"{folder}: an LMDB that synthgen did not write")
        self.header: dict[str, Any] = orjson.loads(header)
        self._count = int(count)
        if self.header["format"] > FORMAT:
            raise SynthgenError(f"{folder}: written by a newer synthgen; upgrade to open it")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        return Sample.from_record(self.record(index))

    def record(self, index: int) -> Record:
        number = range(self._count)[index] + 1
        with _explained(self.folder):
            image, label, meta, mask = self._file.read(*[key % number for key in _KEYS])
        if image is None or label is None or meta is None:
            raise SynthgenError(f"{self.folder}: sample {number} is missing")
        return Record(image, label, meta, mask)


class StoreWriter:
    """The one writer of a folder. Whenever it stops, the folder is a whole data set."""

    def __init__(self, folder: Path, patience: float = 0) -> None:
        """Waits up to `patience` seconds for another writer to end."""
        self._folder, self.count = folder, 0
        self._lock = filelock.FileLock(folder / _LOCK_FILE, timeout=patience)
        self._was_there = folder.exists()
        self._file: _File | None = None

    def __enter__(self) -> Self:
        with _explained(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except filelock.Timeout:
                raise SynthgenError(f"{self._folder}: another run is writing to it") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._file = None
        self._lock.release()
        if not self._was_there and not (self._folder / DATA_FILE).exists():
            with suppress(OSError):
                (self._folder / _LOCK_FILE).unlink(missing_ok=True)
                self._folder.rmdir()

    def create(self, header: dict[str, Any]) -> None:
        """Starts an empty data set, in one step, in place of any that was there."""
        with (
            _explained(self._folder),
            replacing(self._folder / DATA_FILE) as scratch,
            lmdb.open(str(scratch), map_size=_FIRST_MAP, **_OPTIONS) as env,
            env.begin(write=True) as txn,
        ):
            txn.put(_HEADER, orjson.dumps({"format": FORMAT, **header}))
            txn.put(_COUNT, b"0")

    def append(self, records: Sequence[Record], header: dict[str, Any]) -> None:
        """Commits `records` together with the new count and `header`."""
        with _explained(self._folder):
            if self._file is None:
                self._file = _File.shared(self._folder / DATA_FILE)
                self._file.make_writable()
            env = self._file.env
            while True:
                try:
                    return self._commit(env, records, header)
                except lmdb.MapFullError:
                    env.set_mapsize(env.info()["map_size"] * 3 // 2 >> 20 << 20)

    def _commit(
        self, env: lmdb.Environment, records: Sequence[Record], header: dict[str, Any]
    ) -> None:
        with env.begin(write=True) as txn:
            count = int(txn.get(_COUNT) or 0)
            for key, values in zip(_KEYS, zip(*records, strict=True), strict=True):
                numbered = enumerate(values, count + 1)
                txn.cursor().putmulti(
                    (key % n, value) for n, value in numbered if value is not None
                )
            txn.put(_HEADER, orjson.dumps({"format": FORMAT, **header}))
            txn.put(_COUNT, b"%d" % (count + len(records)))
        self.count = count + len(records)


def existing(folder: Path) -> Store | None:
    """The data set in `folder`, or None if there is nothing there. Anything else is refused."""
    if folder.is_file():
        raise SynthgenError(f"{folder}: a file, where a folder is needed")
    if (folder / DATA_FILE).exists():
        return Store(folder)
    names = os.listdir(folder) if folder.exists() else []  # noqa: PTH208
    if any(name != _LOCK_FILE and not name.startswith(".") for name in names):
        raise SynthgenError(f"{folder}: holds other files; choose a new or empty folder")
    return None


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (lmdb.Error, OSError) as error:
        raise SynthgenError(f"{folder}: {getattr(error, 'strerror', None) or error}") from error
