"""Parquet files that Hugging Face's `load_dataset` opens, with the images inside."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, chain, islice
from typing import Any

import orjson

from synthgen.datasets.formats.common.given import Given, matching
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.formats.common.packed import Packed, Parts, one_series
from synthgen.datasets.formats.common.rows import LABEL_COLUMNS
from synthgen.datasets.writing import batches
from synthgen.errors import SynthgenError
from synthgen.extras import needing
from synthgen.sample import Record

_GROUPS_PER_FILE = 30  # of up to 16 MiB each
_IMAGE, _TEXT = {"_type": "Image"}, {"_type": "Value", "dtype": "string"}
_FEATURES = {"image": _IMAGE, "label": _TEXT, "meta": _TEXT, "mask": _IMAGE}


def write(items: Iterable[Item], out: Output) -> None:
    with needing("formats", "parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq

    image = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    schema = pa.schema(
        [(name, image if kind is _IMAGE else pa.string()) for name, kind in _FEATURES.items()],
        {"huggingface": orjson.dumps({"info": {"features": _FEATURES}}), "synthgen": out.kind},
    )
    split = "validation" if out.part == "val" else "train"
    (folder := out.folder / "data").mkdir(exist_ok=True)
    groups = batches(item.record for item in items)
    paths = []
    for number, first in enumerate(groups):
        paths.append(folder / f"{split}-{number:05}")
        with pq.ParquetWriter(paths[-1], schema, use_dictionary=False) as writer:
            for group in chain([first], islice(groups, _GROUPS_PER_FILE - 1)):
                writer.write_table(pa.Table.from_pylist(list(map(_row, group)), schema))
    for path in paths:
        path.rename(f"{path}-of-{len(paths):05}.parquet")


def _row(record: Record) -> dict[str, object]:
    return {
        "image": {"bytes": record.image},
        "label": record.label,
        "meta": record.meta,
        "mask": {"bytes": record.mask} if record.mask else None,
    }


def find(given: Given, names: list[str]) -> list[str]:
    return matching(names, r".*\.parquet")


def read(given: Given, found: list[str]) -> Packed:
    return _Tables(given, one_series(given, found))


class _Tables(Packed):
    """A row group is read whole, and the last one is kept: quick in order, and slow shuffled."""

    def __init__(self, given: Given, names: list[str]) -> None:
        self._files, self._groups, labels, sizes, kind = given.files, [], [], [], b""
        self._held: tuple[int, Any] = -1, None
        for name in names:
            with self._opened(name) as file:
                schema, groups = file.schema_arrow, range(file.num_row_groups)
                texts = [
                    f.name for f in schema if "string" in str(f.type) and not f.type.num_fields
                ]
                columns = [text for text in texts if text.lower() in LABEL_COLUMNS]
                if len(columns) != 1 or "image" not in schema.names:
                    raise SynthgenError(
                        f"{self._files.where(name)}: should have the column image, and one of text "
                        f"named label or text; it has {', '.join(schema.names)[:100]}"
                    )
                labels += [label or "" for label in file.read(columns)[0].to_pylist()]
                self._groups += [(name, group) for group in groups]
                sizes += [file.metadata.row_group(group).num_rows for group in groups]
                kind = (schema.metadata or {}).get(b"synthgen", b"")
        self._starts = [0, *accumulate(sizes)]
        if self._starts[-1] != len(labels):
            raise SynthgenError(f"{given.path}: damaged; it has not the rows that it states")
        super().__init__(given, labels, kind.decode(errors="ignore"))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_held": (-1, None)}

    def _parts(self, index: int) -> Parts:
        number = bisect_right(self._starts, index) - 1
        if self._held[0] != number:
            name, group = self._groups[number]
            with self._opened(name) as file:
                rows = file.read_row_group(group, use_threads=False).to_pylist()
                if len(rows) != self._starts[number + 1] - self._starts[number]:
                    raise ValueError("it has not the rows that it states")
                self._held = number, rows
        row = self._held[1][index - self._starts[number]]
        meta = row.get("meta")
        text = meta.encode() if isinstance(meta, str) else None
        return Parts(_bytes(row["image"]) or b"", text, _bytes(row.get("mask")))

    @contextmanager
    def _opened(self, name: str) -> Iterator[Any]:
        with needing("formats", "parquet"):
            import pyarrow as pa
            import pyarrow.parquet as pq
        with self._files.open(name) as file:
            try:
                yield pq.ParquetFile(file)
            except (pa.ArrowException, ValueError) as error:
                raise SynthgenError(
                    f"{self._files.where(name)}: damaged, or not Parquet"
                ) from error


def _bytes(cell: object) -> bytes | None:
    content = cell.get("bytes") if isinstance(cell, dict) else cell
    return content if isinstance(content, bytes) else None
