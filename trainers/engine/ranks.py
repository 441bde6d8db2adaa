"""Sharing validation among the processes of a run."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from torch import distributed

from synthgen.sample import Sample

T = TypeVar("T")


class OnEveryRank(list[Sample]):
    """Samples that all of a run's processes hold, and are about to score together."""


def over_ranks(
    work: Callable[[Iterable[Sample]], Iterator[T]], samples: Iterable[Sample]
) -> Iterator[T]:
    """`work(samples)`. Of samples on every rank, each works on a part and gets all the results."""
    if not isinstance(samples, OnEveryRank):
        return work(samples)
    rank, ranks = distributed.get_rank(), distributed.get_world_size()
    own = samples[len(samples) * rank // ranks : len(samples) * (rank + 1) // ranks]
    parts: list[list[T]] = [[]] * ranks
    distributed.all_gather_object(parts, list(work(own)))
    return chain.from_iterable(parts)
