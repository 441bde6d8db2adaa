"""A pass over a whole data set."""

from collections.abc import Iterator

from synthgen.datasets.dataset import Dataset
from synthgen.progress import progress


def walk(data: Dataset, doing: str) -> Iterator[int]:
    """Every index, under a progress bar that is redrawn too seldom to slow the work."""
    step = 2000 if data.kind == "words" else 50
    with progress(doing, len(data)) as advance:
        for start in range(0, len(data), step):
            indices = range(len(data))[start : start + step]
            yield from indices
            advance(len(indices))
