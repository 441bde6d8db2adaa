"""Every recogniser's settings, and how crops and labels become batches."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

import cv2
import numpy as np
import torch

from synthgen.errors import Rejected, SynthgenError
from synthgen.geometry import Mask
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


class RecogniserConfig(Config):
    charset: str = ""
    """The classes after the blank or the end. It grows to hold every character of the data."""
    turn_tall: bool = False
    """Whether a tall crop is vertical text, to be turned anticlockwise. Set from the data."""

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
            seen.update(label)
        charset = self.charset + "".join(sorted(seen - {*self.charset, "\n"}))
        some = islice(mixture.samples(Rng(0), Counter()), 500)
        tall = sum(s.height > _TALL * s.width and len(s.label) > 2 for s in some)
        changes = {"charset": charset, "turn_tall": self.turn_tall or tall > 5}
        return self.model_validate(self.model_dump() | changes)

    def least_width(self, text: str) -> int:
        """The pixels that the method needs to spell `text`."""
        return 0

    def is_turned(self, width: int, height: int) -> bool:
        return self.turn_tall and height > _TALL * width

    def fit(self, grey: Mask, least_width: int = 0) -> Mask:
        """32 pixels high, and stretched a little to one of a few widths, to share a batch."""
        if self.is_turned(*grey.shape[::-1]):
            grey = cv2.rotate(grey, cv2.ROTATE_90_COUNTERCLOCKWISE)
        # Slanted and condensed words are narrow for their letters, so short crops get extra width.
        natural = HEIGHT * grey.shape[1] / grey.shape[0]
        wanted = min(max(math.hypot(natural, 48), least_width), MOST_WIDTH)
        step = max(16, 2 ** int(math.log2(wanted) - 2))
        width = (math.ceil if wanted == least_width else round)(wanted / step) * step
        method = cv2.INTER_AREA if grey.shape[0] > HEIGHT else cv2.INTER_CUBIC
        return cv2.resize(grey, (width, HEIGHT), interpolation=method)

    def batches(self, mixture: Mixture, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        buckets: dict[int, list[Example]] = defaultdict(list)
        for example in usable(mixture.samples(rng, dropped), self._example, dropped):
            width = example.pixels.shape[1]
            buckets[width].append(example)
            if len(buckets[width]) >= self.batch_size * min(1, 256 / width):
                yield self._collate(buckets.pop(width))

    def _example(self, sample: Sample) -> Example:
        if not sample.label.strip():
            raise Rejected("the label is empty")
        if "\n" in sample.label:
            raise Rejected("the label has several lines")
        text = to_visual(sample.label)
        if not self.classes.keys() >= set(text):
            raise Rejected("a character is not in the charset")
        least_width = self.least_width(text)
        if least_width > MOST_WIDTH:
            raise Rejected("the label is too long")
        try:
            pixels = self.fit(decode(sample.encoded, cv2.IMREAD_GRAYSCALE), least_width)
        except ValueError:
            raise Rejected("unreadable") from None
        return Example(pixels, [self.classes[char] for char in text], self._centres(sample, text))

    def _centres(self, sample: Sample, text: str) -> list[float]:
        chars = [char for word in sample.words for char in word.chars]
        if [char.text for char in chars] != list(text):
            return []
        axis = int(self.is_turned(sample.width, sample.height))
        length = 2 * (sample.width, sample.height)[axis]
        return [float(char.quad[0, axis] + char.quad[2, axis]) / length for char in chars]

    def _collate(self, examples: list[Example]) -> Batch:
        width = examples[0].pixels.shape[1]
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
