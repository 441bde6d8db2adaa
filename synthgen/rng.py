"""The random numbers of one sample."""

import math
import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Rng(random.Random):
    """`random.Random` with the draws that recipes describe. Scalars come 30x faster than NumPy's.

    Seed it with a string that names its purpose, such as `Rng(f"{seed}/word/{index}")`.
    """

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def within(self, span: tuple[float, float]) -> float:
        return span[0] + (span[1] - span[0]) * self.random()

    def log_within(self, span: tuple[float, float]) -> float:
        """A size: each doubling is as likely as any other."""
        return span[0] * math.pow(span[1] / span[0], self.random())

    def low_within(self, span: tuple[float, float]) -> float:
        """A strength: half of the draws fall in the lowest quarter."""
        return span[0] + (span[1] - span[0]) * self.random() ** 2

    def around_zero(self, limit: float) -> float:
        """Up to `limit` either way, usually much less."""
        draw = 2 * self.random() - 1
        return limit * draw * abs(draw)

    def below(self, count: int) -> int:
        return int(self.random() * count)

    def whole(self, span: tuple[int, int]) -> int:
        return span[0] + int(self.random() * (span[1] - span[0] + 1))

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]
