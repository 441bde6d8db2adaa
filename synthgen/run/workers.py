"""Renders ranges of indices, in order, in this process or in a pool."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import islice
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import NamedTuple

import cv2
import loky

from synthgen.errors import SynthgenError
from synthgen.render import RENDERERS
from synthgen.render.job import Job
from synthgen.render.renderer import Renderer
from synthgen.sample import Record

# Starting a worker takes as long as drawing a few chunks.
_CHUNKS_PER_WORKER = 4
_MOST_WORKERS_PER_CORE = 4
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # loky takes 300 MB of growth for a leak and replaces the worker, but ours is bounded caches.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e10",
}


class Chunk(NamedTuple):
    records: list[Record]
    rejections: Counter[str]


def render_chunks(job: Job, indices: range, workers: int | None) -> Generator[Chunk]:
    """Only a few chunks are ever under way, so memory does not grow with the run."""
    size, cores = RENDERERS[job.kind].chunk, loky.cpu_count()
    chunks = len(_starts(indices, size))
    wanted = workers or min(cores, chunks // _CHUNKS_PER_WORKER)
    workers = min(wanted, chunks, _MOST_WORKERS_PER_CORE * cores)
    if workers > 1:
        return _in_pool(job, _spans(indices, size), workers)
    return render_here(RENDERERS[job.kind](job), indices)


def render_here(renderer: Renderer, indices: range) -> Generator[Chunk]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield from (_render_chunk(renderer, span) for span in _spans(indices, renderer.chunk))
    finally:
        cv2.setNumThreads(threads)


def _starts(indices: range, size: int) -> range:
    return range(indices.start - indices.start % size, indices.stop, size)


def _spans(indices: range, size: int) -> Iterator[range]:
    for start in _starts(indices, size):
        yield range(max(start, indices.start), min(start + size, indices.stop))


def _render_chunk(renderer: Renderer, indices: range) -> Chunk:
    rejections: Counter[str] = Counter()
    return Chunk(
        [sample.to_record() for sample in renderer.render(indices, rejections)], rejections
    )


def _in_pool(job: Job, spans: Iterator[range], workers: int) -> Generator[Chunk]:
    lifeline, held = multiprocessing.Pipe(duplex=False)
    # loky starts clean processes on every system, and needs no __main__ guard in users' scripts.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(job, lifeline), env=_ENVIRONMENT
    )
    with lifeline, held:
        try:
            waiting: deque[Future[Chunk]] = deque()
            first = (pool.submit(_render_in_worker, span) for span in islice(spans, 4 * workers))
            # Ctrl-C reaches only the main thread, so it cannot leave a worker half started.
            with ThreadPoolExecutor(1, initializer=_block_interrupts) as starter:
                starter.submit(waiting.extend, first).result()
            while waiting:
                chunk = waiting.popleft().result()
                waiting.extend(pool.submit(_render_in_worker, span) for span in islice(spans, 1))
                yield chunk
        except loky.BrokenProcessPool as error:
            raise SynthgenError(
                "a worker died, perhaps out of memory; the same command resumes, with any --workers"
            ) from error
        finally:
            pool.shutdown(kill_workers=True)


def _block_interrupts() -> None:
    """Processes that this thread starts inherit it, and so are safe while they import."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Starting it later would lift the block.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


_job: Job


def _start_worker(job: Job, lifeline: Connection) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    cv2.setNumThreads(1)


def _end_with_parent(lifeline: Connection) -> None:
    """The system closes the parent's end however it dies. On Windows, getppid never changes."""
    with suppress(EOFError):
        lifeline.recv_bytes()
    os._exit(1)


@cache
def _renderer() -> Renderer:
    """Made in a task, since an error in a pool's initializer reaches nobody."""
    return RENDERERS[_job.kind](_job)


def _render_in_worker(indices: range) -> Chunk:
    return _render_chunk(_renderer(), indices)
