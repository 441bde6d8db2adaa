"""A run on a Ray cluster. Each task writes one shard itself, so samples never pass the driver."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from synthgen.errors import SynthgenError
from synthgen.extras import needing
from synthgen.files import cache_folder, digest, replacing
from synthgen.photos import Photo
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.render import RENDERERS
from synthgen.render.job import Job
from synthgen.render.renderer import Renderer
from synthgen.run.part import Part
from synthgen.run.preparation import prepare
from synthgen.run.workers import render_here
from synthgen.surfaces.analysis import SUFFIX
from synthgen.surfaces.analyze import analyze_missing
from synthgen.surfaces.estimator import Estimator
from synthgen.version import VERSION

with needing("ray", "--ray"):
    import ray

_RETRIES = 10
_PHOTOS_PER_TASK = 64
_MOST_ANALYSTS_PER_GPU, _LEAST_CORES_PER_ANALYST = 4, 2
# Seconds for which a retried task waits for the lost one to let go of its shard.
_PATIENCE = 120


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Uses the caller's own connection, if there is one."""
    own = not ray.is_initialized()
    try:
        if own:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        yield
    except ray.exceptions.RayTaskError as error:
        raise SynthgenError(f"on the cluster: {error.cause}") from error
    except (ray.exceptions.RayError, ConnectionError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise SynthgenError(f"--ray {address}: {reason}") from error
    finally:
        if own:
            ray.shutdown()


def analyze_remotely(
    photos: Sequence[Photo], settings: SurfaceSettings
) -> Generator[tuple[Photo, bytes]]:
    """By actors, which load their models once. On the cluster's GPUs if it has any."""
    groups = [photos[at : at + _PHOTOS_PER_TASK] for at in range(0, len(photos), _PHOTOS_PER_TASK)]
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    count, needs = analysts_for([node["Resources"] for node in nodes if node["Alive"]], settings)
    analyst: Any = ray.remote(_Analyst)
    analyst = analyst.options(max_restarts=_RETRIES, max_task_retries=_RETRIES, **needs)
    actors = [analyst.remote(settings) for _ in groups[:count]]
    busy = {}

    def employ(actor: Any) -> None:
        if groups:
            group = groups.pop()
            busy[actor.analyze.remote(group)] = actor, group
        else:
            ray.kill(actor)  # One whose node was lost may be waiting for its place.

    try:
        for actor in actors:
            employ(actor)
        while busy:
            (finished,), _ = ray.wait(list(busy))
            actor, group = busy.pop(finished)
            analyses = ray.get(finished)
            employ(actor)
            yield from zip(group, analyses, strict=True)
    finally:
        for actor in actors:
            ray.kill(actor)


def analysts_for(
    nodes: Sequence[Mapping[str, float]], settings: SurfaceSettings
) -> tuple[int, dict[str, float]]:
    """How many actors fit nodes with these resources, and what each of them takes."""
    with_gpus = [node for node in nodes if node.get("GPU") and node.get("CPU")]
    own_maps = settings.depth_maps and settings.masks
    if not with_gpus or settings.device == "cpu" or (own_maps and settings.device == "auto"):
        return max(int(sum(node.get("CPU", 0) for node in nodes)), 1), {"num_cpus": 1}
    # Most of the work is decoding and geometry, so actors share a GPU and take the cores beside it.
    cores = min(node["CPU"] / node["GPU"] for node in with_gpus)
    sharing = int(min(max(cores // _LEAST_CORES_PER_ANALYST, 1), _MOST_ANALYSTS_PER_GPU))
    count = int(sharing * sum(node["GPU"] for node in with_gpus))
    return count, {"num_gpus": 1 / sharing, "num_cpus": cores // sharing}


def fill_remotely(
    job: Job, run: dict[str, Any], parts: Sequence[Part], advance: Callable[[Part], None]
) -> Counter[str]:
    for part in parts:
        part.folder.mkdir(parents=True, exist_ok=True)
    # Analyses are sent, not made again: two machines would not compute quite the same ones.
    shared = ray.put((job, [path.read_bytes() for path in job.analyses]))
    task = ray.remote(max_retries=_RETRIES, scheduling_strategy="SPREAD")(_fill)
    # In a list, or Ray would fetch and unpack it again for every task.
    tasks = {task.remote(part, run, [shared]): part for part in parts}
    rejections: Counter[str] = Counter()
    for reference in _as_finished(list(tasks)):
        rejections += ray.get(reference)
        advance(tasks[reference])
    return rejections


def _as_finished(waiting: list[Any]) -> Iterator[Any]:
    try:
        while waiting:
            (finished,), waiting = ray.wait(waiting)
            yield finished
    finally:
        for reference in waiting:
            ray.cancel(reference)


class _Analyst:
    def __init__(self, settings: SurfaceSettings) -> None:
        self._estimator = Estimator(settings)

    def analyze(self, photos: Sequence[Photo]) -> list[bytes]:
        paths = analyze_missing(photos, self._estimator)
        return [paths[photo].read_bytes() for photo in photos]


def _fill(part: Part, run: dict[str, Any], shared: list[Any]) -> Counter[str]:
    if run["version"] != VERSION:
        raise SynthgenError(f"a node has synthgen {VERSION}, and the driver {run['version']}")
    if not part.folder.is_dir():  # The driver made it.
        raise SynthgenError(f"{part.folder.parent}: is not shared with every node")
    return part.fill(partial(render_here, _renderer(*shared)), run, patience=_PATIENCE)


@lru_cache(1)
def _renderer(shared: Any) -> Renderer:
    """Kept, with its fonts and photos, for this worker's later tasks."""
    theirs, analyses = ray.get(shared)
    paths = [_kept(analysis) for analysis in analyses]
    job = prepare(theirs.kind, theirs.recipe, theirs.seed, lambda *_: paths)
    for name, fingerprint in theirs.fingerprints.items():
        if job.fingerprints.get(name) != fingerprint:
            raise SynthgenError(f"a node has other {name} than the driver")
    return RENDERERS[job.kind](job)


def _kept(analysis: bytes) -> Path:
    path = cache_folder("sent-surfaces") / f"{digest(analysis)}{SUFFIX}"
    if not path.exists() or path.read_bytes() != analysis:
        with replacing(path) as scratch:
            scratch.write_bytes(analysis)
    return path
