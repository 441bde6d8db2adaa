"""Makes new data sets, whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from synthgen.datasets.store.folder import StoreWriter, require_folder, require_outside
from synthgen.errors import SynthgenError
from synthgen.sample import Kind, Record, Sample
from synthgen.version import VERSION

_BATCH_RECORDS, _BATCH_BYTES = 4000, 1 << 24


@contextmanager
def new_folder(out: Path, source: Path | None = None) -> Iterator[Path]:
    """A hidden scratch folder, whose contents become those of `out` if all goes well."""
    _require_empty(out)
    require_outside(out, source)
    target = Path(os.path.realpath(out))
    # On the same disk as `out`, even if that is a mount point.
    home = next(folder for folder in (target, *target.parents) if folder.exists())
    scratch = home / f".synthgen-partial-{uuid.uuid4().hex[:12]}"
    try:
        scratch.mkdir()
        yield scratch
        _require_empty(out, but=scratch.name)
        if home == target:
            for child in list(scratch.iterdir()):
                child.rename(target / child.name)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            scratch.rename(target)
    except OSError as error:
        raise SynthgenError(f"{out}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_lmdb(samples: Iterable[Sample], out: Path, kind: Kind) -> int:
    """Stores any samples as a synthgen data set in a new or empty folder; returns how many."""
    with new_folder(out) as folder:
        return store_records(map(Sample.to_record, samples), folder, header_of_no_run(kind))


def header_of_no_run(kind: Kind) -> dict[str, Any]:
    """With no seed, so that no run takes the set for its own and extends it."""
    return {"version": VERSION, "kind": kind, "seed": None, "recipe": {}}


def store_records(records: Iterable[Record], folder: Path, header: dict[str, Any]) -> int:
    with StoreWriter(folder) as writer:
        writer.create(header)
        for batch in batches(records):
            writer.append(batch, header)
    return writer.count


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Lists that stay small in memory, be they of crops or of scenes."""
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.image) + len(record.meta)
        if len(batch) == _BATCH_RECORDS or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _require_empty(out: Path, but: str = "") -> None:
    require_folder(out)
    if name := next((child.name for child in out.glob("*") if child.name != but), None):
        raise SynthgenError(f"{out}: already holds {name}; choose a new or empty folder")
