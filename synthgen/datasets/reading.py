"""Recognises a data set's format."""

import logging
from pathlib import Path, PurePosixPath

from synthgen.datasets.databases import open_database
from synthgen.datasets.dataset import Dataset
from synthgen.datasets.formats import folder, icdar
from synthgen.datasets.listed import Listed
from synthgen.datasets.shards import Shards, shard_folders
from synthgen.datasets.sources import open_source
from synthgen.datasets.store import DATA_FILE
from synthgen.errors import SynthgenError

__all__ = ["Dataset", "open_data", "recognise"]

log = logging.getLogger("synthgen")


def open_data(path: Path) -> Dataset:
    """Any supported data set, ours or foreign: a folder, a zip, or a file of labels."""
    data = recognise(path)
    for fault in data.faults:
        log.warning(f"{path}: {fault}")
    return data


def recognise(path: Path) -> Dataset:
    """As `open_data`, but leaves the set's `faults` for the caller to report."""
    if path.name == DATA_FILE and path.is_file():
        path = path.parent
    if (path / DATA_FILE).is_file():
        return open_database(path)
    if shard_folders(path):
        return Shards(path)
    source, names = open_source(path)
    for name in names:
        if PurePosixPath(name).name == folder.LISTING:
            return Listed(path, "words", source, folder.read(source, name))
    if files := icdar.box_files(source, names):
        return Listed(path, "scenes", source, icdar.read(source, names, files))
    raise SynthgenError(f"{path}: not a data set")
