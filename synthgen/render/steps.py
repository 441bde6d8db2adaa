"""Drawing several samples in step.

A crop is a few hundred tiny calls into large libraries, and by the time one of them comes round
again its code has left the processor's caches. So drawing is written as a generator that yields
between stages, and a batch of samples passes through each stage together. Samples share no state,
so the order changes nothing in them.
"""

import gc
from collections import deque
from collections.abc import Generator
from itertools import starmap, zip_longest
from typing import TypeVar

T = TypeVar("T")
Steps = Generator[None, None, T]


def in_step(jobs: list[Steps[T]]) -> list[T]:
    results: dict[int, T] = {}

    def keeping(number: int, job: Steps[T]) -> Steps[None]:
        results[number] = yield from job

    # The collector would walk the whole batch again and again, for 4% of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        deque(zip_longest(*starmap(keeping, enumerate(jobs))), maxlen=0)
    finally:
        if collecting:
            gc.enable()
    return [results[number] for number in range(len(jobs))]
