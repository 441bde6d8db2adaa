"""A folder of shards, read as one data set."""

import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.store.databases import Own
from synthgen.datasets.store.lmdb_file import DATA_FILE
from synthgen.recipe.load import PATH_SETTINGS
from synthgen.sample import Record, Sample

_FILES_EACH, _SPARE_FILES = 2, 192  # descriptors: for a shard, and for the rest of the process
_FEWEST_OPEN = 32
_PER_SHARD = ("first", "total", "rejections")
_MAY_DIFFER = {*_PER_SHARD, *(f"recipe.{setting}" for setting in PATH_SETTINGS)}


class _Shard(NamedTuple):
    first: int
    folder: Path
    size: int
    header: dict[str, Any]


def shard_folders(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"shard-*/{DATA_FILE}"))


class Shards(Dataset):
    """Its header is the one that a run on one machine would have written."""

    def __init__(self, folder: Path, in_order: bool = False) -> None:
        self._location = folder.absolute()
        folders = shard_folders(self._location)
        most = _FEWEST_OPEN if in_order else _room_for(len(folders))
        self._open = lru_cache(most)(partial(Own, in_order=in_order))
        opened = map(self._open, folders)
        shards = sorted(_Shard(s.header.get("first", 0), s.path, len(s), s.header) for s in opened)
        header = {key: value for key, value in shards[0].header.items() if key not in _PER_SHARD}
        rejections: Counter[str] = Counter()
        for shard in shards:
            rejections.update(shard.header.get("rejections", {}))
        header["rejections"] = dict(sorted(rejections.items()))
        super().__init__(folder, header["kind"], header)
        self.faults += [*_other_runs(shards), *_gaps_and_overlaps(shards)]
        self._folders = [shard.folder for shard in shards]
        self._starts = [0, *accumulate(shard.size for shard in shards)]

    def __reduce__(self) -> tuple[Any, tuple[Path]]:
        return Shards, (self._location,)

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Sample:  # type: ignore[override]
        shard, at = self._find(index)
        return shard[at]

    def label(self, index: int) -> str:
        shard, at = self._find(index)
        return shard.label(at)

    def record(self, index: int) -> Record:
        shard, at = self._find(index)
        return shard.record(at)

    def _find(self, index: int) -> tuple[Own, int]:
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        return self._open(self._folders[number]), index - self._starts[number]


def _room_for(shards: int) -> int:
    """How many may stay open, once the process's own limit on open files has been raised.

    A shuffled read that has to open its shard again takes three times as long.
    """
    if sys.platform == "win32" or shards <= _FEWEST_OPEN:
        return shards
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return shards
    wanted = soft + _FILES_EACH * shards
    raised = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return shards if soft == wanted else max((soft - _SPARE_FILES) // _FILES_EACH, _FEWEST_OPEN)


def _other_runs(shards: list[_Shard]) -> Iterator[str]:
    model = dict(_settings(shards[0].header))
    for shard in shards[1:]:
        own = dict(_settings(shard.header))
        if keys := [key for key in model | own if model.get(key) != own.get(key)]:
            names = f"{shard.folder.name} and {shards[0].folder.name}"
            yield f"{names} are of different runs: they differ in {keys[0]}"


def _settings(header: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in header.items():
        if prefix + key in _MAY_DIFFER:
            continue
        if isinstance(value, dict):
            yield from _settings(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _gaps_and_overlaps(shards: list[_Shard]) -> Iterator[str]:
    reached = 0
    for first, folder, size, _ in (shard for shard in shards if shard.size):
        if first > reached:
            yield f"samples {reached + 1:,} to {first:,} are missing, before {folder.name}"
        elif first < reached:
            yield f"{folder.name} repeats samples {first + 1:,} to {min(reached, first + size):,}"
        reached = max(reached, first + size)
    total = max(shard.header.get("total", 0) for shard in shards)
    if reached < total:
        yield f"samples {reached + 1:,} to {total:,} are missing, at the end"
