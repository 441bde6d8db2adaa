"""Remembering what each font file draws. Run this module to rebuild the bundled fonts' index."""

import contextlib
import csv
import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import cast

import orjson

from synthgen.files import bundled, cache_folder, content_digest, find_files, replacing, stamp
from synthgen.fontbook.faces import LARGEST_FILE, SUFFIXES
from synthgen.fontbook.vetting.probe import VERSION, FileRecord, probe
from synthgen.progress import progress
from synthgen.recipe.faces import FaceStyle

SHIPPED_INDEX = bundled("fonts") / "index.json.gz"


def records(paths: Sequence[Path], trusted: bool = False) -> list[FileRecord]:
    """One cache entry a file, so that indexing resumes and processes need no lock."""
    folder = cache_folder(f"font-index-{VERSION}{'-trusted' if trusted else ''}")
    shipped = {} if trusted else shipped_records()
    found: dict[Path, FileRecord] = {}
    new: dict[Path, tuple[str, Path]] = {}
    for path in paths:
        try:
            entry = folder / f"{stamp(path)}.json"
            if record := _read(entry):
                found[path] = shipped.get(record["content"], record)
            elif path.stat().st_size > LARGEST_FILE:
                found[path] = _left_out(f"over {LARGEST_FILE >> 30} GiB")
            else:
                new[path] = content_digest(path), entry
        except OSError as error:
            found[path] = _left_out(f"cannot be read: {error.strerror}")
    if new:
        with progress("Examining fonts", len(new)) as advance:
            for path, (content, entry) in new.items():
                found[path] = shipped.get(content) or probe(path, content, trusted)
                with replacing(entry) as scratch:
                    scratch.write_bytes(orjson.dumps(found[path]))
                advance(1)
    return [found[path] for path in paths]


def _left_out(reason: str) -> FileRecord:
    return FileRecord(content="", faces=[], faults=[reason])


def _read(entry: Path) -> FileRecord | None:
    with contextlib.suppress(FileNotFoundError, orjson.JSONDecodeError):
        record: FileRecord = orjson.loads(entry.read_bytes())
        return record
    return None


@cache
def shipped_records() -> dict[str, FileRecord]:
    """The bundled fonts' records by content, which spare probing and have the right styles."""
    shipped = orjson.loads(gzip.decompress(SHIPPED_INDEX.read_bytes()))
    return {record["content"]: record for record in shipped}


def index_bundled_fonts() -> bytes:
    paths, _ = find_files(bundled("fonts"), SUFFIXES)
    with (bundled("fonts") / "MANIFEST.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        styles = {bundled("fonts") / row["file"]: cast(FaceStyle, row["style"]) for row in rows}
    return orjson.dumps([probe(path, content_digest(path), style=styles[path]) for path in paths])


if __name__ == "__main__":
    with replacing(SHIPPED_INDEX) as scratch:
        scratch.write_bytes(gzip.compress(index_bundled_fonts(), mtime=0))
