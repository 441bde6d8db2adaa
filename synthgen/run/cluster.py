"""A run on a Ray cluster. Each task writes one shard itself, so samples never pass the driver."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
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
from synthgen.surfaces.analyze import analyze_photos
from synthgen.version import VERSION

with needing("ray", "--ray"):
    import ray

_RETRIES = 10
_PHOTOS_PER_TASK = 256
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
) -> Iterator[tuple[Photo, bytes]]:
    """On the cluster's GPUs if it has any."""
    gpus = int(bool(ray.cluster_resources().get("GPU")) and settings.device != "cpu")
    task = ray.remote(num_gpus=gpus, max_retries=_RETRIES)(_analyze)
    groups = [photos[at : at + _PHOTOS_PER_TASK] for at in range(0, len(photos), _PHOTOS_PER_TASK)]
    tasks = {task.remote(group, settings): group for group in groups}
    for reference in _as_finished(list(tasks)):
        yield from zip(tasks.pop(reference), ray.get(reference), strict=True)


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


def _analyze(photos: Sequence[Photo], settings: SurfaceSettings) -> list[bytes]:
    return [path.read_bytes() for path in analyze_photos(photos, settings)]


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
        if job.fingerprints[name] != fingerprint:
            raise SynthgenError(f"a node has other {name} than the driver")
    return RENDERERS[job.kind](job)


def _kept(analysis: bytes) -> Path:
    path = cache_folder("sent-surfaces") / f"{digest(analysis)}{SUFFIX}"
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_bytes(analysis)
    return path
