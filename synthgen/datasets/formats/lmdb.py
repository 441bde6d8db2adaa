"""The LMDB that PARSeq, deep-text-recognition-benchmark, OpenOCR, MMOCR and PaddleOCR read."""

from collections.abc import Iterable

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.formats.common.given import Given, matching
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.store.lmdb_file import DATA_FILE
from synthgen.datasets.writing import header_of_no_run, store_records
from synthgen.errors import SynthgenError


def write(items: Iterable[Item], out: Output) -> None:
    store_records((item.record for item in items), out.folder, header_of_no_run(out.kind))


def find(given: Given, names: list[str]) -> list[str]:
    return matching(names, DATA_FILE)


def read(given: Given, found: list[str]) -> Dataset:
    """An LMDB's own folder is opened by the store. Here it lies deeper, or in a zip."""
    inner = (given.path / found[0]).parent
    advice = f"give one such as {inner}" if given.path.is_dir() else "unpack it"
    raise SynthgenError(f"{given.path}: not a data set itself; {advice}")
