"""Plans a batch of crops, paints it, and keeps those that can be read."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from synthgen.errors import Rejected
from synthgen.render import legibility
from synthgen.render.crops import grounds, painting
from synthgen.render.crops.batch import Batch
from synthgen.render.crops.painting import Exposed, Painted
from synthgen.render.crops.planning import Brief, CropPlan, Planner
from synthgen.render.job import Job
from synthgen.render.renderer import Renderer
from synthgen.sample import Sample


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
    chunk = grounds.CHUNK
    abreast = 128
    attempts = 120

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.planner = Planner(job, self.writer, self.typesetter)

    @_collector_paused()
    def attempt(
        self, indices: Sequence[int], attempt: int, rejections: Counter[str]
    ) -> dict[int, Sample | Rejected]:
        briefs = Batch({index: (index, attempt) for index in indices}).through(self.planner.brief)
        plans = self.plan(briefs)
        painted = plans.through(painting.draw_ink).through(painting.lay_ground)
        legible = self._photograph(painted.through(painting.paint))
        samples = legible.through(partial(painting.deliver, masks=self.recipe.masks))
        for index, rejected in samples.rejected.items():
            if brief := briefs.items.get(index):
                rejected.where = repr(brief.text.string[:60])
        return {**samples.rejected, **samples.items}

    def plan(self, briefs: Batch[Brief]) -> Batch[CropPlan]:
        planner = self.planner
        composed = briefs.through(planner.choose_glyphs).through(planner.compose)
        return composed.through(planner.frame).through(planner.dress)

    def _photograph(self, painted: Batch[Painted]) -> Batch[Exposed]:
        """Those that fail get a second light and lens, which cost less than painting again."""
        first = self._expose(Batch(painted.items))
        again = {index: painted.items[index] for index in first.rejected}
        for work in again.values():
            plan, (_, size, em, _) = work.plan, work.plan.framing
            plan.exposure = self.planner.expose(plan.brief.rng, size, em, plan.material)
        second = self._expose(Batch(again, painted.rejected))
        return Batch(first.items | second.items, second.rejected)

    def _expose(self, painted: Batch[Painted]) -> Batch[Exposed]:
        lit = painted.through(partial(painting.light, self.effects))
        exposed = lit.through(painting.shoot).through(painting.store)
        exhibits = exposed.through(painting.exhibit).items
        for index, faults in zip(exhibits, legibility.judge(list(exhibits.values())), strict=True):
            if fault := max(faults):
                exposed.rejected[index] = Rejected(legibility.FAULTS[fault])
                del exposed.items[index]
        return exposed
