"""Choosing by weight, and shuffling without a list."""

import hashlib
from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic, TypeVar

from synthgen.rng import Rng

T = TypeVar("T")


class Weighted(Generic[T]):
    """Items to draw in proportion to their weights."""

    def __init__(self, pairs: Iterable[tuple[T, float]]) -> None:
        self.pairs = [(item, weight) for item, weight in pairs if weight > 0]
        self.items = [item for item, _ in self.pairs]
        self._bounds = list(accumulate(weight for _, weight in self.pairs))
        self.total = self._bounds.pop() if self._bounds else 0.0

    def draw(self, rng: Rng) -> T:
        return self.items[bisect(self._bounds, rng.random() * self.total)]


def shuffled(index: int, count: int, key: str) -> int:
    """Item `index` of a permutation of `range(count)`, which repeats after `count` items.

    A Feistel network permutes the next power of four; it is applied until it lands in range.
    """
    half = (count.bit_length() + 1) // 2
    mask = (1 << half) - 1
    index %= count
    while True:
        left, right = index >> half, index & mask
        for step in range(4):
            noise = hashlib.blake2s(f"{key}/{step}/{right}".encode(), digest_size=8).digest()
            left, right = right, left ^ (int.from_bytes(noise) & mask)
        index = left << half | right
        if index < count:
            return index
