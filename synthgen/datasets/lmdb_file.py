"""One `data.mdb`, opened once in a process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import lmdb

from synthgen.errors import SynthgenError

DATA_FILE = "data.mdb"
# The 0.9 file format is the one that other trainers read. Writers hold a lock of their own.
OPTIONS: dict[str, Any] = {"lib_version": 0, "subdir": False, "lock": False}


class LmdbFile:
    """py-lmdb refuses to open a file twice in a process, so all its users share one handle."""

    _open: ClassVar[WeakValueDictionary[tuple[int, int], "LmdbFile"]] = WeakValueDictionary()

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self.env = lmdb.open(str(self._path), readonly=True, readahead=False, **OPTIONS)
        # Reading past the end of a mapped file kills the process.
        used = (self.env.info()["last_pgno"] + 1) * self.env.stat()["psize"]
        if path.stat().st_size < used:
            raise SynthgenError(f"{path}: cut short; copy it again")

    @classmethod
    def in_folder(cls, folder: Path) -> "LmdbFile":
        with explained(folder):
            status = (folder / DATA_FILE).stat()
            key = status.st_dev, status.st_ino
            return cls._open.get(key) or cls._open.setdefault(key, cls(folder / DATA_FILE))

    def make_writable(self) -> None:
        self.env.close()
        self.env = lmdb.open(str(self._path), map_size=0, **OPTIONS)

    def read(self, *keys: bytes) -> list[bytes | None]:
        try:
            with self.env.begin() as txn:
                return [txn.get(key) for key in keys]
        except lmdb.MapResizedError:  # Another process is still writing.
            self.env.set_mapsize(0)
            return self.read(*keys)
        except lmdb.Error as error:
            raise SynthgenError(f"{self._path.parent}: {error}") from error


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (lmdb.Error, OSError) as error:
        raise SynthgenError(f"{folder}: {getattr(error, 'strerror', None) or error}") from error
