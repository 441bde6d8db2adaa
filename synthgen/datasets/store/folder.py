"""The LMDB store. docs/data-format.md describes its keys."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import filelock
import lmdb
import orjson
from pydantic import BaseModel

from synthgen.datasets.store.lmdb_file import DATA_FILE, LmdbFile, explained, open_for_writing
from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.sample import Kind, Record

FORMAT = 1
_LOCK_FILE = "synthgen.lock"
_HEADER, _COUNT = b"synthgen", b"num-samples"
_KEYS = (b"image-%09d", b"label-%09d", b"meta-%09d", b"mask-%09d")
_FIRST_MAP = 1 << 24


class _Header(BaseModel, strict=True):
    """What readers rely on."""

    kind: Kind
    seed: int | None
    recipe: dict[str, Any]
    assets: dict[str, str] = {}
    rejections: dict[str, int] = {}
    first: int = 0
    total: int = 0


class Store:
    """The header and records of a data set that synthgen wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / DATA_FILE).is_file():
            raise SynthgenError(f"{folder}: not a data set (it has no {DATA_FILE})")
        self._file = LmdbFile.in_folder(folder)
        header, count = self._file.read(_HEADER, _COUNT)
        if header is None or count is None:
            raise SynthgenError(f"{folder}: an LMDB that synthgen did not write")
        try:
            self.header: dict[str, Any] = orjson.loads(header)
            self._count = int(count)
            if self.header["format"] > FORMAT:
                raise SynthgenError(f"{folder}: written by a newer synthgen; upgrade to open it")
            _Header.model_validate(self.header)
        except (ValueError, KeyError, TypeError) as error:
            raise SynthgenError(f"{folder}: its header is damaged") from error

    def __len__(self) -> int:
        return self._count

    def record(self, index: int) -> Record:
        number = range(self._count)[index] + 1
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
        self._new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
        self._file: LmdbFile | None = None

    def __enter__(self) -> Self:
        with explained(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except filelock.Timeout:
                raise SynthgenError(f"{self._folder}: another run is writing to it") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._file = None
        self._lock.release()
        if self._new_folders and not (self._folder / DATA_FILE).exists():
            with suppress(OSError):
                (self._folder / _LOCK_FILE).unlink(missing_ok=True)
                for folder in self._new_folders:
                    folder.rmdir()

    def create(self, header: dict[str, Any]) -> None:
        """Starts an empty data set, in one step, in place of any that was there."""
        with (
            explained(self._folder),
            replacing(self._folder / DATA_FILE) as scratch,
            open_for_writing(scratch, _FIRST_MAP) as env,
            env.begin(write=True) as txn,
        ):
            txn.put(_HEADER, orjson.dumps({"format": FORMAT, **header}))
            txn.put(_COUNT, b"0")

    def append(self, records: Sequence[Record], header: dict[str, Any]) -> None:
        """Commits `records` together with the new count and `header`."""
        with explained(self._folder):
            if self._file is None:
                self._file = LmdbFile.in_folder(self._folder)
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
    require_folder(folder)
    if (folder / DATA_FILE).exists():
        return Store(folder)
    require_outside(folder)
    names = os.listdir(folder) if folder.exists() else []  # noqa: PTH208
    if any(name != _LOCK_FILE and not name.startswith(".") for name in names):
        raise SynthgenError(f"{folder}: holds other files; choose a new or empty folder")
    return None


def require_folder(path: Path) -> None:
    """Or nothing, where one can be made."""
    if os.path.lexists(path) and not path.is_dir():
        raise SynthgenError(f"{path}: a file, where a folder is needed")


def require_outside(folder: Path, source: Path | None = None) -> None:
    """Other trainers cannot read an LMDB folder that has a subfolder."""
    for parent in Path(os.path.realpath(folder)).parents:
        if (parent / DATA_FILE).exists() or (source and parent == source.resolve()):
            raise SynthgenError(
                f"{folder}: lies inside the data set {parent}; choose another folder"
            )
