"""Streams any data set into another program's format."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import numpy as np

from synthgen.datasets.crops import cut_words
from synthgen.datasets.dataset import Dataset, readable_samples, walk
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.formats.table import WRITTEN
from synthgen.datasets.multiline import Multiline, single_lines
from synthgen.datasets.reading import open_data
from synthgen.datasets.relabel import TALL, by_lines, in_visual_order, turned
from synthgen.datasets.split import validation_rule
from synthgen.datasets.writing import new_folder
from synthgen.errors import SynthgenError
from synthgen.sample import Background, Kind, Record, Sample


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
    polygons: bool = False,
    multiline: Multiline | None = None,
    from_format: str | None = None,
) -> Exported:
    """Writes `data` to the new or empty folder `out`, and counts what `format` cannot carry.

    `val` is the share to set aside for validation. `crops` cuts upright words out of scenes, with
    `margin` times their height round them. `lines` labels whole lines in place of words.
    `visual_order` turns right-to-left labels into the order in which they are seen. `turn_tall`
    turns tall crops a quarter anticlockwise, as PaddleOCR does before it reads vertical text.
    `polygons` gives curved words their outlines in `icdar`. `multiline` joins or splits the lines
    of a crop that has several. `from_format` says how to read `data`, if it has two readings.
    """
    if not (chosen := WRITTEN.get(format)) or not chosen.write:
        raise SynthgenError(f"--format {format}: should be one of {', '.join(WRITTEN)}")
    if polygons and format != "icdar":
        raise SynthgenError("--polygons: goes with --format icdar; others have them if they can")
    if multiline not in (None, *get_args(Multiline)):
        raise SynthgenError(f"--multiline {multiline}: should be join, space or split")
    if not 0 <= margin <= 1 or (margin and not crops):
        raise SynthgenError(f"--margin {margin}: should be from 0 to 1, and goes with --crops")
    try:
        source = open_data(Path(data), in_order=True, format=from_format)
    except SynthgenError as error:  # Here, --format names the output.
        raise SynthgenError(str(error).replace("--format ", "--from ")) from error
    if crops and source.kind != "scenes":
        raise SynthgenError(f"--crops: {data} holds crops already")
    if lines and not source.header and not any(s.lines for s in readable_samples(source, 20)):
        raise SynthgenError(f"--lines: {data} does not say which words form a line")
    result = Exported(Path(out), format, "words" if crops else source.kind)
    if result.kind == "scenes" and not chosen.takes_scenes:
        raise SynthgenError(f"--format {format}: holds only crops; add --crops to cut them out")
    if result.kind == "scenes" and (turn_tall or multiline):
        option = "--turn-tall: turns" if turn_tall else "--multiline: changes"
        raise SynthgenError(f"{option} only crops; add --crops to cut them out")

    cut = margin if crops else None
    supply = _Supply(source, result.left_out, lines, visual_order, turn_tall, multiline, cut)
    with new_folder(result.out, source.path) as root:
        is_val = validation_rule(source, val) if val is not None else lambda index: False
        for part in ("",) if val is None else ("train", "val"):
            target = root if chosen.names_parts else root / part
            target.mkdir(exist_ok=True)
            output = Output(
                target,
                result.kind,
                part,
                visual_order,
                turn_tall,
                polygons,
                Counter(),
                result.notes,
            )
            indices = (i for i in walk(source, "Exporting") if is_val(i) == (part == "val"))
            chosen.write(supply.items(indices), output)
            output.flush()
            result.parts[part] = supply.given - output.left_out.total()
            result.left_out.update(output.left_out)
            if not result.parts[part]:
                why = next(iter(result.left_out), "it holds no samples")
                raise SynthgenError(f"{data}: nothing to export{part and f' as {part}'}: {why}")
    return result


@dataclass
class _Supply:
    """Hands a format the samples of a data set, changed as the options ask."""

    source: Dataset
    left_out: Counter[str]
    lines: bool
    visual_order: bool
    turn_tall: bool
    multiline: Multiline | None
    crop_margin: float | None
    """None where scenes stay whole."""
    given: int = 0
    """By the latest `items`."""
    _crops: int = 0
    _unreadable: str = ""
    _scene_names: dict[bytes, str] = field(default_factory=dict)

    def items(self, indices: Iterable[int]) -> Iterator[Item]:
        """Samples keep their numbers. Crops are numbered as they are cut."""
        self.given = 0
        cutting = self.crop_margin is not None or self.multiline == "split"
        for index in indices:
            try:
                records = self._records(index)
            except SynthgenError as error:
                self._unreadable = self._unreadable or f"unreadable, the first being {error}"
                self.left_out[self._unreadable] += 1
                continue
            for record in records:
                self.given += 1
                self._crops += 1
                yield Item(self._crops if cutting else index + 1, record)

    def _records(self, index: int) -> list[Record]:
        changed = self.crop_margin is not None or self.lines or self.visual_order or self.turn_tall
        if not changed and not (self.multiline and "\n" in self.source.label(index)):
            return [self.source.record(index)]
        sample = self.source[index]
        if self.crop_margin is not None or self.multiline or (self.turn_tall and _is_tall(sample)):
            sample = self.source.decodable(index) if self.source.header else sample
        samples = [by_lines(sample) if self.lines else sample]
        if self.crop_margin is not None:
            scene = self._with_origin(samples[0], index)
            samples = list(cut_words(scene, self.crop_margin, self.left_out))
        if self.multiline:
            samples = [
                line for crop in samples for line in self._single_lines(crop, self.multiline)
            ]
        if self.turn_tall:
            samples = [turned(crop) if _is_tall(crop) else crop for crop in samples]
        return [(in_visual_order(s) if self.visual_order else s).to_record() for s in samples]

    def _with_origin(self, scene: Sample, index: int) -> Sample:
        """Crops name their photo, so a later split keeps them together. Copies share a name."""
        if scene.background is None:
            name = self._scene_names.setdefault(
                hashlib.sha256(scene.encoded).digest(), self.source.name(index)
            )
            scene.background = Background(name, np.eye(3))
        return scene

    def _single_lines(self, crop: Sample, how: Multiline) -> list[Sample]:
        crops = single_lines(crop, how)
        if how == "split" and (lost := crop.label.count("\n") + 1 - len(crops)) > 0:
            self.left_out["the line has no box, or its box holds another line"] += lost
        return crops


def _is_tall(crop: Sample) -> bool:
    return crop.height >= TALL * crop.width
