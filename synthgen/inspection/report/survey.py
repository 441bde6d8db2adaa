"""Counts over samples from all through a data set."""

import bisect
import math
from collections import Counter

from synthgen.datasets.dataset import Dataset, spread
from synthgen.errors import SynthgenError

MOST_SURVEYED = {"words": 20_000, "scenes": 1_000}
LONGEST = 30
HEIGHTS = (0, 8, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 192)


class Survey:
    def __init__(self, data: Dataset) -> None:
        self.samples = self.unreadable = 0
        self.lengths: Counter[int] = Counter()
        """Of crops' labels or of scenes' words, up to `LONGEST`."""
        self.heights: Counter[int] = Counter()
        """Of crops or of scenes' words, by the step of `HEIGHTS` that they reach."""
        self.characters: Counter[str] = Counter()
        self.fonts: Counter[str] = Counter()
        for index in spread(len(data), MOST_SURVEYED[data.kind]):
            try:
                sample = data[index]
            except SynthgenError:
                self.unreadable += 1
                continue
            self.samples += 1
            words = [word for word in sample.words if not word.ignore]
            self.fonts.update(word.font for word in words if word.font)
            if data.kind == "words":
                self._add(sample.label, sample.height)
            else:
                for word in words:
                    self._add(word.text, math.dist(word.quad[0], word.quad[3]))

    def _add(self, text: str, height: float) -> None:
        self.lengths[min(len(text), LONGEST)] += 1
        self.heights[HEIGHTS[bisect.bisect(HEIGHTS, height) - 1]] += 1
        self.characters.update("".join(text.split()))
