"""One LMDB folder of a run: all of it, or a shard. Checks it, then fills it."""

import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from synthgen.datasets.store.folder import Store, StoreWriter, existing
from synthgen.datasets.store.lmdb_file import DATA_FILE
from synthgen.datasets.store.shards import shard_folders
from synthgen.errors import SynthgenError
from synthgen.run.header import require_same
from synthgen.run.workers import Chunk

_CHUNKS_PER_COMMIT, _SECONDS_PER_COMMIT = 8, 3.0


@dataclass(frozen=True)
class Part:
    folder: Path
    indices: range
    total: int | None = None
    """The size of the whole run, if this is a shard of it."""

    def header(self, run: dict[str, Any]) -> dict[str, Any]:
        return run | {"first": self.indices.start, "total": self.total} if self.total else run

    def stored(self, run: dict[str, Any], overwrite: bool = False) -> tuple[int, Counter[str]]:
        """How many of its samples the folder already holds, and their rejections."""
        if shard_folders(self.folder):
            raise SynthgenError(
                f"{self.folder}: holds shards; use --shard or --ray as before, or merge them"
            )
        store = existing(self.folder)
        if store is None or overwrite:
            return 0, Counter()
        require_same(self.folder, store.header, self.header(run))
        if len(store) > len(self.indices):
            raise SynthgenError(
                f"{self.folder}: already holds {len(store):,} samples; choose another folder, "
                "or --overwrite it"
            )
        return len(store), Counter(store.header.get("rejections", {}))

    def require_like_neighbour(self, run: dict[str, Any]) -> None:
        """Refuses a shard that would not belong with those beside it."""
        for folder in shard_folders(self.folder.parent)[:1]:
            header = None
            with suppress(SynthgenError):  # Another job may be writing it.
                header = Store(folder).header
            if header:
                require_same(folder, header, self.header(run))

    def fill(
        self,
        render: Callable[[range], Generator[Chunk]],
        run: dict[str, Any],
        overwrite: bool = False,
        advance: Callable[[int], None] = lambda _: None,
        patience: float = 0,
    ) -> Counter[str]:
        """Adds what is missing and returns its rejections. Nothing changes until some is drawn."""
        header, rejections = self.header(run), Counter[str]()
        with StoreWriter(self.folder, patience) as writer:
            done, earlier = self.stored(run, overwrite)
            if not self.indices[done:]:
                return rejections
            with closing(render(self.indices[done:])) as chunks:
                first = next(chunks)
                if not done:
                    writer.create(header)
                for batch in _batches(chain([first], chunks), advance):
                    for chunk in batch:
                        rejections += chunk.rejections
                    records = [record for chunk in batch for record in chunk.records]
                    total = dict(sorted((earlier + rejections).items()))
                    writer.append(records, header | {"rejections": total})
        return rejections


def shards(out: Path, count: int, number: int) -> list[Part]:
    """A run of `count` samples as `number` shards of nearly one size."""
    if not 1 <= number <= min(count, 99_999):
        raise SynthgenError(f"--shard: {count:,} samples do not make {number:,} shards")
    if (out / DATA_FILE).exists():
        raise SynthgenError(f"{out}: holds a data set that is not in shards; choose another folder")
    for other in out.glob("shard-*"):
        if not other.name.endswith(f"-of-{number:05}"):
            raise SynthgenError(f"{out}: holds {other.name}, of another run; choose another folder")
    ends = [count * at // number for at in range(number + 1)]
    return [
        Part(out / f"shard-{at:05}-of-{number:05}", range(ends[at], ends[at + 1]), int(count))
        for at in range(number)
    ]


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
