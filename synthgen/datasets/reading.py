"""Recognises a data set's format."""

import logging
import re
from itertools import groupby
from pathlib import Path

from synthgen.datasets.databases import open_database
from synthgen.datasets.dataset import Dataset
from synthgen.datasets.formats import folder, icdar, paddleocr, synthtext
from synthgen.datasets.listed import Listed
from synthgen.datasets.sources import Source, open_source
from synthgen.datasets.store.lmdb_file import DATA_FILE
from synthgen.datasets.store.shards import Shards, shard_folders
from synthgen.errors import SynthgenError

__all__ = ["Dataset", "open_data", "open_dataset", "recognise"]

_MOST_LISTINGS = 50  # text files looked into; an ICDAR set has one for every image

log = logging.getLogger("synthgen")


def open_dataset(path: str | Path) -> Dataset:
    """Any supported data set, ours or foreign, as a sequence of samples."""
    return open_data(Path(path))


def open_data(path: Path, in_order: bool = False) -> Dataset:
    """Any supported data set, ours or foreign: a folder, a zip, or a file of labels.

    `in_order` says that it will be read from start to end, which can then be quicker.
    """
    data = recognise(path, in_order)
    for fault in data.faults:
        log.warning(f"{path}: {fault}")
    return data


def recognise(path: Path, in_order: bool = False) -> Dataset:
    """As `open_data`, but leaves the set's `faults` for the caller to report."""
    if path.name == DATA_FILE and path.is_file():
        path = path.parent
    if (path / DATA_FILE).is_file():
        return open_database(path, in_order)
    if shard_folders(path):
        return Shards(path, in_order)
    source, names = open_source(path)
    # From the top down, so that a set is not mistaken for another that lies inside it.
    for _, members in groupby(sorted(sorted(names), key=_depth), _depth):
        level = list(members)
        if listing := _only(source, _matching(level, r"(.*/)?labels\.tsv")):
            return Listed(path, "words", source, folder.read(source, listing))
        if listing := _only(source, _matching(level, r"(.*/)?gt\.mat")):
            return Listed(path, "scenes", source, synthtext.Entries(source, listing))
        texts = _matching(level, r".*\.(txt|tsv)")[:_MOST_LISTINGS]
        if listing := _only(source, [name for name in texts if paddleocr.is_listing(source, name)]):
            kind, entries = paddleocr.read(source, listing)
            return Listed(path, kind, source, entries)
        if icdar.box_files(source, level):
            return Listed(path, "scenes", source, icdar.read(source, names))
        if inner := _matching(level, rf".*/{DATA_FILE}"):
            advice = (
                f"give one such as {(path / inner[0]).parent}" if path.is_dir() else "unpack it"
            )
            raise SynthgenError(f"{path}: not a data set itself; {advice}")
    raise SynthgenError(
        f"{path}: not a data set (an LMDB folder, labels.tsv, ICDAR, PaddleOCR or gt.mat)"
    )


def _depth(name: str) -> int:
    return name.count("/")


def _matching(names: list[str], pattern: str) -> list[str]:
    return list(filter(re.compile(pattern, re.IGNORECASE).fullmatch, names))


def _only(source: Source, names: list[str]) -> str | None:
    """A folder of several sets is never read as just one of them."""
    if len(names) > 1:
        raise SynthgenError(
            f"{source.path}: holds both {names[0]} and {names[1]}; give one of them"
        )
    return names[0] if names else None
