"""Recognises a data set's format."""

import logging
import posixpath
from collections import Counter
from itertools import groupby
from pathlib import Path

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.formats.common.given import Given, is_image, matching, stem_of
from synthgen.datasets.formats.common.listed import Listed
from synthgen.datasets.formats.table import FORMATS, READINGS, Format
from synthgen.datasets.sources import open_source
from synthgen.datasets.store.databases import open_database
from synthgen.datasets.store.lmdb_file import DATA_FILE
from synthgen.datasets.store.shards import Shards, shard_folders
from synthgen.errors import SynthgenError
from synthgen.files import legible
from synthgen.sample import Word

__all__ = ["Dataset", "open_data", "open_dataset", "read_truth", "recognise"]

log = logging.getLogger("synthgen")


def open_dataset(path: str | Path, format: str | None = None) -> Dataset:
    """Any supported data set, ours or foreign, as a sequence of samples.

    `format` is needed only where the files have two readings, and the error then says so.
    """
    return open_data(Path(path), format=format)


def open_data(path: Path, in_order: bool = False, format: str | None = None) -> Dataset:
    """Any supported data set, ours or foreign: a folder, a zip, or a file of labels.

    `in_order` says that it will be read from start to end, which can then be quicker. An LMDB has
    only one reading, and ignores `format`.
    """
    data = recognise(path, in_order, format)
    for finding in (*data.faults, *data.warnings):
        log.warning(f"{path}: {finding}")
    return data


def read_truth(path: Path, format: str | None = None) -> dict[str, list[Word]]:
    """Each scene's words, by its name in lower case. Loose labels need no images."""
    data = recognise(path, True, format)
    if data.kind != "scenes":
        raise SynthgenError(f"{path}: holds crops, and no boxes to score against")
    if isinstance(data, Listed):
        truth = {stem_of(entry.image).lower(): list(entry.words) for entry in data.entries}
    else:  # By the names that an export to ICDAR's files gives them.
        truth = {f"img_{number}": scene.words for number, scene in enumerate(data, 1)}
    if len(truth) < len(data):
        raise SynthgenError(f"{path}: two images share a name, so results cannot be told apart")
    return truth


def recognise(path: Path, in_order: bool = False, format: str | None = None) -> Dataset:
    """As `open_data`, but leaves the set's `faults` and `warnings` for the caller to report."""
    known = FORMATS | READINGS
    if format is not None and format not in known:
        raise SynthgenError(f"--format {format}: should be one of {', '.join(known)}")
    if path.name == DATA_FILE and path.is_file():
        path = path.parent
    if (path / DATA_FILE).is_file():
        return open_database(path, in_order)
    if shard_folders(path):
        return Shards(path, in_order)
    given = Given(path, *open_source(path), format)
    candidates = FORMATS if format is None else {format: known[format]}
    label_files = sorted(name for name in given.names if not is_image(name))
    # From the top down, so that a set is not mistaken for another that lies inside it.
    for _, members in groupby(sorted(label_files, key=_depth), _depth):
        if (data := _read(given, list(members), candidates)) is not None:
            return data
    raise SynthgenError(f"{path}: not a data set{f' as {format}' if format else ''}: {_why(given)}")


def _read(given: Given, names: list[str], formats: dict[str, Format]) -> Dataset | None:
    claims = {
        name: found for name, format in formats.items() if (found := format.find(given, names))
    }
    if not claims:
        return None
    (chosen, found), *others = claims.items()
    data = formats[chosen].read(given, found)
    for name, rival in others:
        if not set(rival) & set(found) and name != "lmdb":
            data.warnings.append(f"read as {chosen}; to read {rival[0]}, give --format {name}")
            break
    return data


def _why(given: Given) -> str:
    """What is there, and what is wrong with the file that comes nearest to holding labels."""
    if not given.names:
        return "it holds no files"
    kinds = Counter(posixpath.splitext(name)[1].lower() or "other" for name in given.names)
    held = ", ".join(f"{count:,} {legible(kind)[:12]}" for kind, count in kinds.most_common(4))
    texts = matching(given.names, r".*\.(txt|tsv|csv|jsonl?|xml|xlsx?)")
    if not texts:
        return f"it holds {held}, and no file of labels"
    notes = matching(texts, "(readme|licen[cs]e|classes).*")
    name = min(texts, key=lambda name: (name in notes, _depth(name), name))
    suffix = posixpath.splitext(name)[1].lower()
    if suffix.startswith(".xls"):
        return f"{legible(name)} is a workbook; save it as CSV in UTF-8"
    start = given.files.text(name).strip()[:200]
    if not start:
        return f"it holds {held}, and {legible(name)} is empty"
    if suffix in (".txt", ".tsv", ".csv"):
        start = start.partition("\n")[0]
        lack = "which is neither an image's name with its label, nor a box's corners"
    else:
        lack = "which is not the JSON of COCO, docTR, LabelMe or MMOCR"
    return f"it holds {held}, and {legible(name)} starts with {start[:50]!r}, {lack}"


def _depth(name: str) -> int:
    return name.count("/")
