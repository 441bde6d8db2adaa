"""Every recogniser's settings, and how crops and labels become batches."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import ClassVar, NamedTuple, Self

import cv2
import numpy as np
import torch

from synthgen.datasets.multiline import Multiline, single_lines
from synthgen.errors import Rejected, SynthgenError
from synthgen.geometry import Mask, Points
from synthgen.rng import Rng
from synthgen.sample import Sample, decode

from ..engine.mixture import Mixture, usable
from ..engine.model import Batch, Config
from .reading_order import to_visual

HEIGHT = 32
MOST_WIDTH = 2048
_TALL = 1.5


class Example(NamedTuple):
    pixels: Mask
    classes: list[int]
    centres: list[float]
    """Of each class along the line, from 0 to 1; empty where the data has no character boxes."""
    outline: Points | None = None
    """Of the text, for a method that straightens it."""


class RecogniserConfig(Config):
    charset: str = ""
    """The classes after the blank or the end. It grows to hold every character of the data."""
    turn_tall: bool = False
    """Whether a tall crop is vertical text, to be turned anticlockwise. Set from the data."""
    multiline: Multiline | None = None
    """What becomes of a crop of several lines. By default it is dropped, and counted."""

    detail: ClassVar[int] = 1
    """How many times finer a fitted crop is than the 32-pixel line that the method reads."""
    spare_width: ClassVar[int] = 48
    """Slanted and condensed words are narrow for their letters, so short crops get extra width."""

    @cached_property
    def classes(self) -> dict[str, int]:
        return {char: number for number, char in enumerate(self.charset, 1)}

    def fitted_to(self, mixture: Mixture) -> Self:
        if any(source.kind == "scenes" for source in mixture.sources):
            raise SynthgenError(
                "a recogniser trains on crops; `synthgen export --crops` cuts them from scenes"
            )
        seen: set[str] = set()
        for label in mixture.labels():
            seen.update(label.replace("\n", " ") if self.multiline == "space" else label)
        charset = self.charset + "".join(sorted(seen - {*self.charset, "\n"}))
        some = islice(mixture.samples(Rng(0), Counter()), 500)
        tall = sum(s.height > _TALL * s.width and len(s.label) > 2 for s in some)
        changes = {"charset": charset, "turn_tall": self.turn_tall or tall > 5}
        return self.model_validate(self.model_dump() | changes)

    def least_width(self, text: str) -> int:
        """The pixels that the method needs to spell `text`."""
        return 0

    def lines(self, crop: Sample) -> list[Sample]:
        """As `multiline` says. There are none if its rows should be split and cannot be."""
        if not (self.multiline and "\n" in crop.label):
            return [crop]
        if self.multiline != "split":  # Boxes on two rows are no guide to places along one.
            crop = replace(crop, lines=[], words=[])
        return single_lines(crop, self.multiline)

    def is_turned(self, width: int, height: int) -> bool:
        return self.turn_tall and height > _TALL * width

    def fit(self, grey: Mask, least_width: int = 0) -> Mask:
        """Of one height, and stretched a little to one of a few widths, to share a batch."""
        if self.is_turned(*grey.shape[::-1]):
            grey = cv2.rotate(grey, cv2.ROTATE_90_COUNTERCLOCKWISE)
        natural = HEIGHT * grey.shape[1] / grey.shape[0]
        wanted = min(max(math.hypot(natural, self.spare_width), least_width), MOST_WIDTH)
        step = max(16, 2 ** int(math.log2(wanted) - 2))
        width = (math.ceil if wanted == least_width else round)(wanted / step) * step
        method = cv2.INTER_AREA if grey.shape[0] > self.detail * HEIGHT else cv2.INTER_CUBIC
        return cv2.resize(grey, (self.detail * width, self.detail * HEIGHT), interpolation=method)

    def batches(self, mixture: Mixture, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        buckets: dict[int, list[Example]] = defaultdict(list)
        each = usable(mixture.samples(rng, dropped), self._examples, dropped)
        for example in chain.from_iterable(each):
            width = example.pixels.shape[1] // self.detail
            buckets[width].append(example)
            if len(buckets[width]) >= self.batch_size * min(1, 256 / width):
                yield self.collate(buckets.pop(width))

    def _examples(self, crop: Sample) -> list[Example]:
        try:
            if not (lines := self.lines(crop)):
                raise Rejected("the lines have no boxes by which to split them")
            return list(map(self.example, lines))
        except ValueError:
            raise Rejected("unreadable") from None

    def example(self, sample: Sample) -> Example:
        if not sample.label.strip():
            raise Rejected("the label is empty")
        if "\n" in sample.label:
            raise Rejected("the label has several lines; set model.multiline")
        text = to_visual(sample.label)
        if not self.classes.keys() >= set(text):
            raise Rejected("a character is not in the charset")
        least_width = self.least_width(text)
        if least_width > MOST_WIDTH:
            raise Rejected("the label is too long")
        pixels = self.fit(decode(sample.encoded, cv2.IMREAD_GRAYSCALE), least_width)
        return Example(pixels, [self.classes[char] for char in text], self._centres(sample, text))

    def _centres(self, sample: Sample, text: str) -> list[float]:
        chars = [char for word in sample.words for char in word.chars]
        if [char.text for char in chars] != list(text):
            return []
        axis = int(self.is_turned(sample.width, sample.height))
        length = 2 * (sample.width, sample.height)[axis]
        return [float(char.quad[0, axis] + char.quad[2, axis]) / length for char in chars]

    def collate(self, examples: list[Example]) -> Batch:
        width = examples[0].pixels.shape[1] // self.detail
        anchors = [
            (min(max(int(centre * width), 0), width - 1), row, number)
            for row, example in enumerate(examples)
            for centre, number in zip(example.centres, example.classes, strict=False)
        ]
        return {
            "images": torch.from_numpy(np.stack([example.pixels for example in examples])),
            "classes": torch.tensor([number for example in examples for number in example.classes]),
            "lengths": torch.tensor([len(example.classes) for example in examples]),
            "anchors": torch.tensor(anchors, dtype=torch.long).reshape(-1, 3),
        }
