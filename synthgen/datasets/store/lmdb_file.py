"""One `data.mdb`, opened once in a process."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import lmdb

from synthgen.errors import SynthgenError

DATA_FILE = "data.mdb"
# Writers hold a lock of their own, and readers need none.
_OPTIONS: dict[str, Any] = {"subdir": False, "lock": False}


def open_for_writing(path: Path, map_size: int = 0) -> lmdb.Environment:
    """In the 0.9 file format, which is the one that other trainers read."""
    return lmdb.open(os.fsencode(path), map_size=map_size, lib_version=0, **_OPTIONS)


class LmdbFile:
    """py-lmdb refuses to open a file twice in a process, so all its users share one handle."""

    _open: ClassVar[WeakValueDictionary[tuple[int, int], "LmdbFile"]] = WeakValueDictionary()

    def __init__(self, path: Path, in_order: bool) -> None:
        self._path = path.absolute()
        if not path.is_file() or not path.stat().st_size:
            raise SynthgenError(f"{path}: empty; copy it again")
        self.env = lmdb.open(
            os.fsencode(self._path),
            # LMDB raises this to the size in use, and refuses a damaged entry that reaches past it.
            map_size=1,
            readonly=True,
            # It speeds a pass over a file on disk, and slows random reads of a large one.
            readahead=in_order,
            **_OPTIONS,
        )
        # Reading past the end of a mapped file kills the process.
        used = (self.env.info()["last_pgno"] + 1) * self.env.stat()["psize"]
        if path.stat().st_size < used:
            raise SynthgenError(f"{path}: cut short; copy it again")

    @classmethod
    def in_folder(cls, folder: Path, in_order: bool = False) -> "LmdbFile":
        with explained(folder):
            status = (folder / DATA_FILE).stat()
            key = status.st_dev, status.st_ino
            return cls._open.get(key) or cls._open.setdefault(
                key, cls(folder / DATA_FILE, in_order)
            )

    def make_writable(self) -> None:
        self.env.close()
        self.env = open_for_writing(self._path)

    def read(self, *keys: bytes) -> list[bytes | None]:
        try:
            with self.env.begin() as txn:
                return [txn.get(key) for key in keys]
        except lmdb.MapResizedError:  # Another process is still writing.
            self.env.set_mapsize(0)
            return self.read(*keys)
        except lmdb.Error as error:
            raise SynthgenError(f"{self._path}: damaged ({error})") from error


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except lmdb.InvalidError:
        raise SynthgenError(f"{folder / DATA_FILE}: damaged, or not an LMDB file") from None
    except (lmdb.Error, OSError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        if isinstance(error, lmdb.Error) and reason.endswith(os.strerror(errno.EIO)):
            # LMDB reports a write that was cut short as a fault of the device.
            reason = "the disk is full, over a quota or failing; what was written before is kept"
        raise SynthgenError(f"{folder}: {reason}") from error
