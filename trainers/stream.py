"""Live samples for users' own torch loops."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch.distributed
from torch.utils.data import IterableDataset, get_worker_info

from synthgen.errors import SynthgenError
from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe
from synthgen.render import RENDERERS
from synthgen.render.job import Job
from synthgen.rng import Rng
from synthgen.run.preparation import prepare
from synthgen.sample import Kind, Sample

_MOST_WORKERS = 256


class SampleStream(IterableDataset[Any]):
    """A torch data set that draws samples as they are asked for, with nothing on disk.

        loader = DataLoader(SampleStream("words"), batch_size=64, num_workers=8, collate_fn=list)

    No sample repeats across a loader's workers, the ranks of a job or epochs: each new iterator
    is a new epoch. Make it after `init_process_group`. The stream never ends, except under
    `text.once`. With a `seed`, a program gets the same epochs every time that it runs.
    """

    def __init__(
        self,
        kind: Kind = "words",
        recipe: str | Path | Recipe = "default",
        settings: Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        transform: Callable[[Sample], Any] | None = None,
    ) -> None:
        job = prepare(kind, load_recipe(recipe, settings), seed)
        grouped = torch.distributed.is_available() and torch.distributed.is_initialized()
        self._rank = torch.distributed.get_rank() if grouped else 0
        self._ranks = torch.distributed.get_world_size() if grouped else 1
        if seed is None and job.limit and self._ranks > 1:
            seeds = [job.seed]  # To share the lines out, the ranks must shuffle them alike.
            torch.distributed.broadcast_object_list(seeds)
            job = replace(job, seed=seeds[0])
        self._job, self._transform = job, transform
        # Epochs begun, by a loader's number of workers and by worker. Workers get a fresh copy of
        # this object for each epoch unless they persist, so the counts are in shared memory.
        self._begun = torch.zeros((_MOST_WORKERS, _MOST_WORKERS), dtype=torch.int32).share_memory_()

    @property
    def seed(self) -> int:
        """The one that was given or drawn."""
        return self._job.seed

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begun.share_memory_()  # A plain pickle or a deep copy is no longer shared.

    def __iter__(self) -> Iterator[Any]:
        worker, workers = 0, 1
        if info := get_worker_info():
            worker, workers = info.id, info.num_workers
            cv2.setNumThreads(0)
        epoch = self._next_epoch(worker, workers)
        seed = Rng(f"{self.seed}/epoch/{epoch}").getrandbits(63) if epoch else self.seed
        samples = self._samples(replace(self._job, seed=seed), worker, workers)
        return map(self._transform, samples) if self._transform else samples

    def _next_epoch(self, worker: int, workers: int) -> int:
        """Each worker writes only its own count, so they agree without a lock."""
        if workers > _MOST_WORKERS:
            raise SynthgenError(f"num_workers = {workers}: a stream has at most {_MOST_WORKERS}")
        begun = self._begun.numpy()
        of_other_loaders = np.delete(begun, workers - 1, axis=0).max(axis=1).sum()
        epoch = int(of_other_loaders + begun[workers - 1, worker])
        begun[workers - 1, worker] += 1
        return epoch

    def _samples(self, job: Job, worker: int, workers: int) -> Iterator[Sample]:
        renderer = RENDERERS[job.kind](job)
        size, end = renderer.chunk, job.limit or sys.maxsize
        # Ranks take turns by chunk, then a rank's workers do, however many each rank has.
        for start in range(self._rank * size, end, self._ranks * size)[worker::workers]:
            yield from renderer.render(range(start, min(start + size, end)), Counter())
