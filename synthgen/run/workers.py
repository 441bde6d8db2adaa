"""Renders ranges of indices, in order, in this process or in a pool."""

import os
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from itertools import islice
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
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Chunk(NamedTuple):
    records: list[Record]
    rejections: Counter[str]


def render_chunks(job: Job, indices: range, workers: int | None) -> Generator[Chunk]:
    """Only a few chunks are ever under way, so memory does not grow with the run."""
    size = RENDERERS[job.kind].chunk
    starts = range(indices.start - indices.start % size, indices.stop, size)
    spans = (range(max(start, indices.start), min(start + size, indices.stop)) for start in starts)
    workers = min(workers or min(loky.cpu_count(), len(starts) // _CHUNKS_PER_WORKER), len(starts))
    if workers > 1:
        yield from _in_pool(job, spans, workers)
    else:
        renderer = RENDERERS[job.kind](job)
        threads = cv2.getNumThreads()
        cv2.setNumThreads(1)
        try:
            yield from (render_chunk(renderer, span) for span in spans)
        finally:
            cv2.setNumThreads(threads)


def render_chunk(renderer: Renderer, indices: range) -> Chunk:
    rejections: Counter[str] = Counter()
    return Chunk(
        [sample.to_record() for sample in renderer.render(indices, rejections)], rejections
    )


def _in_pool(job: Job, spans: Iterator[range], workers: int) -> Iterator[Chunk]:
    # loky starts clean processes on every system, and needs no __main__ guard in users' scripts.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(job, os.getpid()), env=_ONE_THREAD
    )
    try:
        waiting: deque[Future[Chunk]] = deque(
            pool.submit(_render_in_worker, span) for span in islice(spans, 4 * workers)
        )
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


_renderer: Renderer


def _start_worker(job: Job, parent: int) -> None:
    global _renderer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_outlive_nobody, args=(parent,), daemon=True).start()
    cv2.setNumThreads(1)
    _renderer = RENDERERS[job.kind](job)


def _outlive_nobody(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _render_in_worker(indices: range) -> Chunk:
    return render_chunk(_renderer, indices)
