"""Hands a format the samples of a data set, changed as an export's options ask."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from synthgen.datasets.crops import cut_words
from synthgen.datasets.dataset import Dataset
from synthgen.datasets.formats.output import Item
from synthgen.datasets.pictures import plain_picture
from synthgen.datasets.relabel import TALL, by_lines, in_visual_order, turned
from synthgen.errors import SynthgenError
from synthgen.sample import Record, Sample


@dataclass
class Feed:
    source: Dataset
    left_out: Counter[str]
    lines: bool
    visual_order: bool
    turn_tall: bool
    crop_margin: float | None
    """None where scenes stay whole."""
    given: int = 0
    """By the latest `items`."""
    _crops: int = 0
    _unreadable: str = ""

    def items(self, indices: Iterable[int]) -> Iterator[Item]:
        """Samples keep their numbers. Crops are numbered as they are cut."""
        self.given = 0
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
                yield Item(index + 1 if self.crop_margin is None else self._crops, record)

    def _records(self, index: int) -> list[Record]:
        cutting = self.crop_margin is not None
        if not (cutting or self.lines or self.visual_order or self.turn_tall):
            return [self.source.record(index)]
        sample = self.source[index]
        if cutting or (self.turn_tall and _is_tall(sample)):
            plain_picture(sample.encoded, f"{self.source.path}: sample {index + 1}")
        samples = [by_lines(sample) if self.lines else sample]
        if self.crop_margin is not None:
            samples = list(cut_words(samples[0], self.crop_margin, self.left_out))
        if self.turn_tall:
            samples = [turned(crop) if _is_tall(crop) else crop for crop in samples]
        return [(in_visual_order(s) if self.visual_order else s).to_record() for s in samples]


def _is_tall(crop: Sample) -> bool:
    return crop.height >= TALL * crop.width
