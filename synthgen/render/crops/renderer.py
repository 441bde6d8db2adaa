"""Plans a batch of crops, paints it, and keeps those that can be read.

A crop is a few hundred tiny calls into large libraries, and by the time one of them comes round
again its code has left the processor's caches. So a whole batch passes each stage together.
"""

import gc
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from synthgen.errors import Rejected
from synthgen.render import legibility
from synthgen.render.crops import grounds, painting
from synthgen.render.crops.painting import Picture
from synthgen.render.crops.planning import CropPlan, Planner
from synthgen.render.job import Job
from synthgen.render.renderer import Renderer
from synthgen.sample import Sample

T = TypeVar("T")
_MOST_PIXELS = 1_500_000  # in a batch, each of which takes about 30 bytes on its way
_PAINTING = painting.draw_ink, painting.require_little_cut_off, painting.lay_ground, painting.paint


def _through(
    stages: Iterable[Callable[[T], None]], batch: dict[int, T], rejected: dict[int, Rejected]
) -> dict[int, T]:
    """Those of `batch` that pass every stage."""
    for stage in stages:
        passed = {}
        for index, item in batch.items():
            try:
                stage(item)
            except Rejected as rejection:
                rejected[index] = rejection.with_traceback(None)
            else:
                passed[index] = item
        batch = passed
    return batch


def _within_memory(plans: dict[int, CropPlan]) -> Iterator[dict[int, Picture]]:
    """Batches of a bounded number of pixels, with each material's crops together."""
    batch: dict[int, Picture] = {}
    pixels = 0
    for index, plan in sorted(plans.items(), key=lambda item: item[1].kind.__name__):
        batch[index], pixels = Picture(plan), pixels + math.prod(plan.framing.size)
        if pixels > _MOST_PIXELS:
            yield batch
            batch, pixels = {}, 0
    yield batch


@contextmanager
def _collector_paused() -> Iterator[None]:
    """It would walk the whole batch again and again, for 4% of the time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class WordRenderer(Renderer):
    chunk = abreast = grounds.CHUNK
    attempts = 120

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.planner = Planner(job, self.writer, self.typesetter)
        self._exposing: tuple[Callable[[Picture], None], ...] = (
            partial(painting.light, self.effects),
            *(painting.shoot, painting.store, painting.reopen, painting.exhibit),
        )

    @_collector_paused()
    def attempt(
        self, indices: Sequence[int], attempt: int, rejections: Counter[str]
    ) -> dict[int, Sample | Rejected]:
        rejected: dict[int, Rejected] = {}
        plans = {index: CropPlan(index, attempt) for index in indices}
        planned = _through(self.planner.stages, plans, rejected)
        samples: dict[int, Sample] = {}
        for batch in _within_memory(planned):
            samples |= self._paint(batch, rejected)
        for index, rejection in rejected.items():
            rejection.where = repr(text[:60]) if (text := plans[index].text.string) else ""
        return {**rejected, **samples}

    def _paint(self, batch: dict[int, Picture], rejected: dict[int, Rejected]) -> dict[int, Sample]:
        painted = _through(_PAINTING, batch, rejected)
        legible = self._expose(painted, {})
        # Another light and lens cost less than painting again.
        again = {index: picture for index, picture in painted.items() if index not in legible}
        for picture in again.values():
            self.planner.expose(picture.plan)
        legible |= self._expose(again, rejected)
        return {index: painting.deliver(legible[index], self.recipe.masks) for index in legible}

    def _expose(
        self, batch: dict[int, Picture], rejected: dict[int, Rejected]
    ) -> dict[int, Picture]:
        exposed = _through(self._exposing, batch, rejected)
        verdicts = legibility.judge([picture.exhibit for picture in exposed.values()])
        for index, faults in zip(list(exposed), verdicts, strict=True):
            if fault := max(faults):
                rejected[index] = Rejected(legibility.FAULTS[fault])
                del exposed[index]
        return exposed
