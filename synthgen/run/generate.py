"""One run: checks, workers, and the single writer."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from synthgen.datasets.store import StoreWriter, existing
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.recipe.model import Recipe
from synthgen.render.job import prepare
from synthgen.run.header import describe, require_same
from synthgen.run.workers import Chunk, render_chunks
from synthgen.sample import Kind

MOST_SAMPLES = 999_999_999  # Keys have nine digits.
_CHUNKS_PER_COMMIT, _SECONDS_PER_COMMIT = 16, 3.0


@dataclass(frozen=True)
class Summary:
    out: Path
    kind: Kind
    count: int
    """Samples in the data set."""
    written: int
    """How many of them this run added."""
    seconds: float
    """Spent drawing and storing them."""
    rejections: Counter[str]
    """This run's discarded draws, by reason."""

    def __str__(self) -> str:
        if not self.written:
            return f"{self.out}: already holds {self.count:,} {self.kind}"
        added = f", {self.written:,} of them new," if self.written < self.count else ""
        rate = f"{self.seconds:.1f} s ({self.written / self.seconds:,.0f} a second)"
        reasons = (f"{n:>10,} drawn again: {why}" for why, n in self.rejections.most_common())
        return "\n".join((f"{self.out}: {self.count:,} {self.kind}{added} in {rate}", *reasons))


def generate(
    kind: Kind,
    out: Path,
    count: int,
    recipe: Recipe,
    seed: int,
    workers: int | None,
    overwrite: bool,
) -> Summary:
    """Brings the data set in `out` to `count` samples. It is untouched until some are drawn."""
    if not 1 <= count <= MOST_SAMPLES:
        raise SynthgenError(f"-n {count}: should be from 1 to {MOST_SAMPLES:,}")
    if workers is not None and workers < 1:
        raise SynthgenError(f"--workers {workers}: should be 1 or more")
    header = describe(kind, recipe, seed)
    _stored(out, header, count, overwrite)  # Refuse before the slow work of analysing photos.
    job = prepare(kind, recipe, seed)
    if job.limit is not None and count > job.limit:
        raise SynthgenError(f"-n {count}: text.once has only {job.limit:,} usable lines to give")
    header["assets"] = job.fingerprints
    start, earlier = _stored(out, header, count, overwrite)

    began = time.perf_counter()
    rejections: Counter[str] = Counter()
    if start < count:
        with (
            closing(render_chunks(job, range(start, count), workers)) as chunks,
            progress(f"Drawing {kind}", count, start) as advance,
        ):
            first = next(chunks)
            with StoreWriter(out) as writer:
                if _stored(out, header, count, overwrite)[0] != start:
                    raise SynthgenError(f"{out}: another run is writing to it")
                if not start:
                    writer.create(header)
                for batch in _batches(chain([first], chunks), advance):
                    for chunk in batch:
                        rejections += chunk.rejections
                    total = dict(sorted((earlier + rejections).items()))
                    records = [record for chunk in batch for record in chunk.records]
                    writer.append(records, {**header, "rejections": total})
    return Summary(out, kind, count, count - start, time.perf_counter() - began, rejections)


def _stored(
    out: Path, header: dict[str, Any], count: int, overwrite: bool
) -> tuple[int, Counter[str]]:
    """How many samples of this run `out` already holds, and their rejections."""
    store = existing(out)
    if store is None or overwrite:
        return 0, Counter()
    require_same(out, store.header, header)
    if len(store) > count:
        raise SynthgenError(
            f"{out}: already holds {len(store):,} samples; choose another folder, or --overwrite it"
        )
    return len(store), Counter(store.header.get("rejections", {}))


def _batches(chunks: Iterator[Chunk], advance: Callable[[int], None]) -> Iterator[list[Chunk]]:
    batch: list[Chunk] = []
    due = time.monotonic() + _SECONDS_PER_COMMIT
    for chunk in chunks:
        batch.append(chunk)
        advance(len(chunk.records))
        if len(batch) == _CHUNKS_PER_COMMIT or time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + _SECONDS_PER_COMMIT
    if batch:
        yield batch
