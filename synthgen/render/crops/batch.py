"""Crops on their way through the stages.

A crop is a few hundred tiny calls into large libraries, and by the time one of them comes round
again its code has left the processor's caches. So a whole batch passes each stage together.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from synthgen.errors import Rejected

T = TypeVar("T")
U = TypeVar("U")


@dataclass(slots=True)
class Batch(Generic[T]):
    items: dict[int, T]
    """By index."""
    rejected: dict[int, Rejected] = field(default_factory=dict)

    def through(self, stage: Callable[[T], U]) -> "Batch[U]":
        passed = {}
        for index, item in self.items.items():
            try:
                passed[index] = stage(item)
            except Rejected as rejected:
                self.rejected[index] = rejected.with_traceback(None)
        return Batch(passed, self.rejected)
