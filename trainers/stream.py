"""Live samples for users' own torch loops."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2
import torch.distributed
from torch.utils.data import IterableDataset, get_worker_info

from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe
from synthgen.render import RENDERERS
from synthgen.run.preparation import prepare
from synthgen.sample import Kind, Sample


class SampleStream(IterableDataset[Any]):
    """A torch data set that draws samples as they are asked for, with nothing on disk.

        loader = DataLoader(SampleStream("words"), batch_size=64, num_workers=8, collate_fn=list)

    No sample repeats across a loader's workers or the ranks of a job. Make it after
    `init_process_group`. The stream never ends, except under `text.once`, and starts again from
    the beginning for each new iterator: change `seed` for other samples.
    """

    def __init__(
        self,
        kind: Kind = "words",
        recipe: str | Path | Recipe = "default",
        settings: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
        transform: Callable[[Sample], Any] | None = None,
    ) -> None:
        self._job = prepare(kind, load_recipe(recipe, settings), seed)
        self._transform = transform
        grouped = torch.distributed.is_available() and torch.distributed.is_initialized()
        self._rank = torch.distributed.get_rank() if grouped else 0
        self._ranks = torch.distributed.get_world_size() if grouped else 1

    def __iter__(self) -> Iterator[Any]:
        worker, workers = 0, 1
        if info := get_worker_info():
            worker, workers = info.id, info.num_workers
            cv2.setNumThreads(0)
        renderer = RENDERERS[self._job.kind](self._job)
        size, end = renderer.chunk, self._job.limit or sys.maxsize
        # Ranks take turns by chunk, then a rank's workers do, however many each rank has.
        for start in range(self._rank * size, end, self._ranks * size)[worker::workers]:
            samples = renderer.render(range(start, min(start + size, end)), Counter())
            yield from map(self._transform, samples) if self._transform else samples
