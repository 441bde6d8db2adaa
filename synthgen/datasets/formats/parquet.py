"""Parquet files that Hugging Face's `load_dataset` opens, with the images inside."""

from collections.abc import Iterable
from itertools import chain, islice

import orjson

from synthgen.datasets.formats.output import Item, Output
from synthgen.datasets.writing import batches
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
        {"huggingface": orjson.dumps({"info": {"features": _FEATURES}})},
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
