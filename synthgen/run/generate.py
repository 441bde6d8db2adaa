"""One run, from its checks to its summary."""

import math
import time
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from synthgen.datasets.store.folder import StoreWriter
from synthgen.datasets.store.shards import shard_folders
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.recipe.load import with_absolute_paths
from synthgen.recipe.model import Recipe
from synthgen.render import RENDERERS
from synthgen.render.job import Job
from synthgen.run.header import describe
from synthgen.run.part import Part, shards
from synthgen.run.preparation import Analyzer, prepare, require_whole
from synthgen.run.seeds import agreed_seed, stored_seed
from synthgen.run.workers import render_chunks
from synthgen.sample import Kind
from synthgen.surfaces.analyze import analyze_photos

MOST_SAMPLES = 999_999_999  # Keys have nine digits.
_MOST_WORKERS = 4096
_MOST_CLUSTER_SHARDS, _CHUNKS_PER_CLUSTER_SHARD = 512, 8


@dataclass(frozen=True)
class Summary:
    out: Path
    kind: Kind
    seed: int
    """The one that was given, stored or newly drawn."""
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
            return f"{self.out}: already holds {self.count:,} {self.kind}, with seed {self.seed}"
        added = f", {self.written:,} of them new," if self.written < self.count else ""
        rate = f"{self.seconds:.1f} s ({self.written / self.seconds:,.0f} a second)"
        reasons = (f"{n:>10,} drawn again: {why}" for why, n in self.rejections.most_common())
        made = f"{self.out}: {self.count:,} {self.kind}{added} in {rate}, with seed {self.seed}"
        return "\n".join((made, *reasons))


def generate(
    kind: Kind,
    out: Path,
    count: int,
    recipe: Recipe,
    seed: int | None,
    workers: int | None,
    overwrite: bool,
    shard: tuple[int, int] | None,
) -> Summary:
    """Brings the data set in `out`, or one shard of it, to its full size on this machine."""
    require_whole("-n", count, 1, MOST_SAMPLES)
    if workers is not None:
        require_whole("--workers", workers, 1, _MOST_WORKERS)
    if shard and not 0 <= shard[0] < shard[1]:
        raise SynthgenError(f"--shard {shard[0]}/{shard[1]}: I/N counts from 0, so I is below N")
    parts = shards(out, count, shard[1]) if shard else [Part(out, range(count))]
    part = parts[shard[0] if shard else 0]
    if seed is None:
        # A shard that is written again has still to belong with the others.
        own, beside = [] if overwrite else [part.folder], shard_folders(out) if shard else []
        seed = stored_seed(own + beside)
    job, run, (done,) = _prepare(kind, recipe, seed, count, [part], overwrite, analyze_photos)
    if shard and seed is None:
        job = replace(job, seed=agreed_seed(parts[0].folder))
        run["seed"] = job.seed
    if shard and not overwrite:
        part.require_like_neighbour(run)
    began, size = time.perf_counter(), len(part.indices)
    with progress(f"Drawing {kind}", size, done) as advance:
        rejections = part.fill(
            partial(render_chunks, job, workers=workers), run, overwrite, advance
        )
    seconds = time.perf_counter() - began
    return Summary(part.folder, kind, job.seed, size, size - done, seconds, rejections)


def generate_on_cluster(
    kind: Kind,
    out: Path,
    count: int,
    recipe: Recipe,
    seed: int | None,
    overwrite: bool,
    address: str,
) -> Summary:
    """As `generate`, in shards whose number depends on `count` alone, so any cluster can resume."""
    from synthgen.run import cluster

    require_whole("-n", count, 1, MOST_SAMPLES)
    size = RENDERERS[kind].chunk * _CHUNKS_PER_CLUSTER_SHARD
    parts = shards(out.absolute(), count, min(math.ceil(count / size), _MOST_CLUSTER_SHARDS))
    if seed is None and not overwrite:
        seed = stored_seed(part.folder for part in parts)
    with cluster.connected(address):
        analyzer = partial(analyze_photos, elsewhere=cluster.analyze_remotely)
        recipe = with_absolute_paths(recipe)
        job, run, done = _prepare(kind, recipe, seed, count, parts, overwrite, analyzer)
        if overwrite:
            next(RENDERERS[kind](job).render(range(1), Counter()))  # The recipe has to work first.
            for part in parts:
                with StoreWriter(part.folder) as writer:
                    writer.create(part.header(run))
        missing = {part: len(part.indices) - n for part, n in zip(parts, done, strict=True)}
        began = time.perf_counter()
        with progress(f"Drawing {kind}", count, sum(done)) as advance:
            unfinished = [part for part in parts if missing[part]]
            rejections = cluster.fill_remotely(job, run, unfinished, lambda p: advance(missing[p]))
    seconds = time.perf_counter() - began
    return Summary(out, kind, job.seed, count, count - sum(done), seconds, rejections)


def _prepare(
    kind: Kind,
    recipe: Recipe,
    seed: int | None,
    count: int,
    parts: list[Part],
    overwrite: bool,
    analyzer: Analyzer,
) -> tuple[Job, dict[str, Any], list[int]]:
    """The job, its header, and how many samples each part holds already."""
    run = describe(kind, recipe, seed)
    for part in parts:  # Refuse before the slow work of analysing photos.
        part.stored(run, overwrite)
    job = prepare(kind, recipe, seed, analyzer)
    if job.limit is not None and count > job.limit:
        raise SynthgenError(f"-n {count}: text.once has only {job.limit:,} usable lines to give")
    run = describe(kind, recipe, job.seed) | {"assets": job.fingerprints}
    return job, run, [part.stored(run, overwrite)[0] for part in parts]
