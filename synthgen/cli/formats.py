"""The names that `--format` takes. They stand here too, so that `--help` loads no format."""

from typing import Annotated

from typer import Option

WRITTEN = (
    "lmdb, folder, synthtext, paddleocr, icdar, tesseract, easyocr, mmocr, doctr, coco, parquet, "
    "webdataset"
)
READ = (
    "How to read DATA, where it has two readings: csv or verbatim for a list of labels; "
    "icdar2015, icdar-polygons, mlt or rctw for files of boxes; or one of several formats in a "
    f"folder: {WRITTEN}, labelme, td500, icdar-words, mjsynth, trdg, list."
)
DataFormat = Annotated[str | None, Option("--format", metavar="NAME", help=READ)]
