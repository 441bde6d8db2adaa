"""Streams any data set into another program's format."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from synthgen.datasets.feed import Feed
from synthgen.datasets.formats import (
    coco,
    doctr,
    easyocr,
    folder,
    icdar,
    lmdb,
    mmocr,
    paddleocr,
    parquet,
    synthtext,
    webdataset,
)
from synthgen.datasets.formats.output import Item, Output
from synthgen.datasets.reading import open_data
from synthgen.datasets.split import validation_rule
from synthgen.datasets.walking import walk
from synthgen.datasets.writing import new_folder
from synthgen.errors import SynthgenError
from synthgen.sample import Kind


class Format(NamedTuple):
    write: Callable[[Iterable[Item], Output], None]
    takes_scenes: bool = True
    names_parts: bool = False
    """Whether it keeps the two sides of a split in one folder, by their files' names."""


FORMATS = {
    "folder": Format(folder.write),
    "paddleocr": Format(paddleocr.write, names_parts=True),
    "mmocr": Format(mmocr.write),
    "doctr": Format(doctr.write),
    "easyocr": Format(easyocr.write, takes_scenes=False),
    "icdar": Format(icdar.write),
    "coco": Format(coco.write),
    "synthtext": Format(synthtext.write),
    "parquet": Format(parquet.write, names_parts=True),
    "webdataset": Format(webdataset.write, names_parts=True),
    "lmdb": Format(lmdb.write),
}


@dataclass
class Exported:
    out: Path
    format: str
    kind: Kind
    parts: dict[str, int] = field(default_factory=dict)
    """Samples written: under "train" and "val" in a split, and otherwise under ""."""
    left_out: Counter[str] = field(default_factory=Counter)
    """Samples that were not written, by reason."""
    notes: Counter[str] = field(default_factory=Counter)
    """Labels that were written, but not in full or not as their reader will take them."""

    @property
    def count(self) -> int:
        return sum(self.parts.values())

    def __str__(self) -> str:
        split = "".join(f", {n:,} in {part}" for part, n in self.parts.items() if part)
        return "\n".join(
            (
                f"{self.out}: {self.count:,} {self.kind} as {self.format}{split}",
                *(f"{n:>10,} left out: {why}" for why, n in self.left_out.most_common()),
                *(f"{n:>10,} {what}" for what, n in self.notes.most_common()),
            )
        )


def export(
    data: str | Path,
    out: str | Path,
    format: str,
    *,
    val: float | None = None,
    crops: bool = False,
    margin: float = 0.0,
    lines: bool = False,
    visual_order: bool = False,
    turn_tall: bool = False,
) -> Exported:
    """Writes `data` to the new or empty folder `out`, and counts what `format` cannot carry.

    `val` is the share to set aside for validation. `crops` cuts upright words out of scenes, with
    `margin` times their height round them. `lines` labels whole lines in place of words.
    `visual_order` turns right-to-left labels into the order in which they are seen. `turn_tall`
    turns tall crops a quarter anticlockwise, as PaddleOCR does before it reads vertical text.
    """
    if format not in FORMATS:
        raise SynthgenError(f"--format {format}: should be one of {', '.join(FORMATS)}")
    if not 0 <= margin <= 1 or (margin and not crops):
        raise SynthgenError(f"--margin {margin}: should be from 0 to 1, and goes with --crops")
    source, chosen = open_data(Path(data), in_order=True), FORMATS[format]
    if crops and source.kind != "scenes":
        raise SynthgenError(f"--crops: {data} holds crops already")
    if lines and not source.header:
        raise SynthgenError(f"--lines: {data} does not say which words form a line")
    result = Exported(Path(out), format, "words" if crops else source.kind)
    if result.kind == "scenes" and not chosen.takes_scenes:
        raise SynthgenError(f"--format {format}: holds only crops; add --crops to cut them out")
    if result.kind == "scenes" and turn_tall:
        raise SynthgenError("--turn-tall: turns only crops; add --crops to cut them out")

    feed = Feed(source, result.left_out, lines, visual_order, turn_tall, margin if crops else None)
    with new_folder(result.out, source.path) as root:
        is_val = validation_rule(source, val) if val is not None else lambda index: False
        for part in ("",) if val is None else ("train", "val"):
            target = root if chosen.names_parts else root / part
            target.mkdir(exist_ok=True)
            output = Output(
                target, result.kind, part, visual_order, turn_tall, Counter(), result.notes
            )
            indices = (i for i in walk(source, "Exporting") if is_val(i) == (part == "val"))
            chosen.write(feed.items(indices), output)
            output.flush()
            result.parts[part] = feed.given - output.left_out.total()
            result.left_out.update(output.left_out)
            if not result.parts[part]:
                why = next(iter(result.left_out), "it holds no samples")
                raise SynthgenError(f"{data}: nothing to export{part and f' as {part}'}: {why}")
    return result
