"""Joins shards into one data set."""

from pathlib import Path

from synthgen.datasets.dataset import walk
from synthgen.datasets.store.lmdb_file import DATA_FILE
from synthgen.datasets.store.shards import Shards, shard_folders
from synthgen.datasets.writing import new_folder, store_records
from synthgen.errors import SynthgenError


def merge(shards: str | Path, out: str | Path) -> int:
    """Writes what one machine would have, so the run can be extended. Returns the count."""
    shards = Path(shards)
    if not shard_folders(shards):
        raise SynthgenError(f"{shards}: holds no shard-*/{DATA_FILE}")
    data = Shards(shards, in_order=True)
    if data.faults:
        raise SynthgenError(f"{shards}: {data.faults[0]}")
    with new_folder(Path(out), shards) as folder:
        return store_records(map(data.record, walk(data, "Merging")), folder, data.header)
