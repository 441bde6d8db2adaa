"""Every format that is read or written, by the name that `--format` takes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.formats import (
    coco,
    doctr,
    easyocr,
    folder,
    icdar,
    icdar_words,
    labelme,
    lists,
    lmdb,
    mjsynth,
    mmocr,
    paddleocr,
    parquet,
    synthtext,
    td500,
    tesseract,
    trdg,
    webdataset,
)
from synthgen.datasets.formats.common import box_lines
from synthgen.datasets.formats.common.given import Given
from synthgen.datasets.formats.common.output import Item, Output


class Format(NamedTuple):
    find: Callable[[Given, list[str]], list[str]]
    """Which of some files hold labels in this format."""
    read: Callable[[Given, list[str]], Dataset]
    write: Callable[[Iterable[Item], Output], None] | None = None
    takes_scenes: bool = True
    names_parts: bool = False
    """Whether it keeps the two sides of a split in one folder, by their files' names."""


# Where a folder fits two, the earlier is read.
FORMATS = {
    "lmdb": Format(lmdb.find, lmdb.read, lmdb.write),
    "folder": Format(folder.find, folder.read, folder.write),
    "synthtext": Format(synthtext.find, synthtext.read, synthtext.write),
    "paddleocr": Format(paddleocr.find, paddleocr.read, paddleocr.write, names_parts=True),
    "icdar": Format(icdar.find, icdar.read, icdar.write),
    "tesseract": Format(tesseract.find, tesseract.read, tesseract.write, takes_scenes=False),
    "easyocr": Format(easyocr.find, easyocr.read, easyocr.write, takes_scenes=False),
    "mmocr": Format(mmocr.find, mmocr.read, mmocr.write),
    "doctr": Format(doctr.find, doctr.read, doctr.write),
    "labelme": Format(labelme.find, labelme.read),
    "coco": Format(coco.find, coco.read, coco.write),
    "parquet": Format(parquet.find, parquet.read, parquet.write, names_parts=True),
    "webdataset": Format(webdataset.find, webdataset.read, webdataset.write, names_parts=True),
    "td500": Format(td500.find, td500.read),
    "icdar-words": Format(icdar_words.find, icdar_words.read),
    "mjsynth": Format(mjsynth.find, mjsynth.read),
    "trdg": Format(trdg.find, trdg.read),
    "list": Format(lists.find, lists.read),
}
# These name one reading of files that have several, and are never chosen unasked.
READINGS = {
    **dict.fromkeys(box_lines.FORMS, FORMATS["icdar"]),
    **dict.fromkeys(("csv", "verbatim"), FORMATS["list"]),
}
WRITTEN = {name: format for name, format in FORMATS.items() if format.write}
