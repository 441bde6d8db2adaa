"""The LMDB that PARSeq, deep-text-recognition-benchmark, OpenOCR, MMOCR and PaddleOCR read."""

from collections.abc import Iterable

from synthgen.datasets.formats.output import Item, Output
from synthgen.datasets.writing import header_of_no_run, store_records


def write(items: Iterable[Item], out: Output) -> None:
    store_records((item.record for item in items), out.folder, header_of_no_run(out.kind))
