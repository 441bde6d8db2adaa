"""Whether a validation set holds samples that training would see."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from synthgen.datasets.dataset import Dataset
from synthgen.errors import SynthgenError
from synthgen.render.job import Job
from synthgen.run.header import describe, difference


def find_overlap(val: Dataset, source: Dataset | Job) -> str | None:
    """One line on what `val` shares with a training set or a live recipe, or None if nothing."""
    if isinstance(source, Job):
        header = describe(source.kind, source.recipe, source.seed) | {"assets": source.fingerprints}
        if _one_run(val.header, header):
            return (
                f"{val.path}: has the recipe, assets and seed ({source.seed}) that training draws"
            )
        return None
    seed, other = val.header.get("seed"), source.header.get("seed")
    if None not in (seed, other) and seed != other:
        return None
    # A folder that lacks some of its shards does not hold one range of indices.
    if _one_run(val.header, source.header) and not (val.faults or source.faults):
        ours, theirs = _indices(val), _indices(source)
        shared = len(range(max(ours.start, theirs.start), min(ours.stop, theirs.stop)))
        cause = f", which has the same recipe, assets and seed ({seed})"
    else:
        shared, cause = _identical_pictures(val, source), ""
    if not shared:
        return None
    return f"{val.path}: {shared:,} of its {len(val):,} samples are also in {source.path}{cause}"


def _one_run(stored: dict[str, Any], other: dict[str, Any]) -> bool:
    drawn = stored.get("seed") is not None and other.get("seed") is not None
    return drawn and stored.get("version") == other.get("version") and not difference(stored, other)


def _indices(data: Dataset) -> range:
    first = data.header.get("first", 0)
    return range(first, first + len(data))


def _identical_pictures(val: Dataset, source: Dataset) -> int:
    """Of a large training set, only the pictures whose label could be one of `val`'s are read."""
    ours = list(_letters(val))
    wanted = {letters for _, letters in ours}
    theirs = {_picture(source, index) for index, letters in _letters(source) if letters in wanted}
    theirs.discard(None)
    return sum(_picture(val, index) in theirs for index, _ in ours) if theirs else 0


def _letters(data: Dataset) -> Iterator[tuple[int, str]]:
    """What stays of each label when formats change its case, spacing and order of words."""
    for index in range(len(data)):
        with suppress(SynthgenError):
            yield index, "".join(sorted(filter(str.isalnum, data.label(index).casefold())))


def _picture(data: Dataset, index: int) -> bytes | None:
    with suppress(SynthgenError):
        return hashlib.sha256(data.record(index).image).digest()
    return None
