"""Chooses each scene's photo, then plans and paints it."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from synthgen.errors import Rejected
from synthgen.render.job import Job
from synthgen.render.renderer import Renderer
from synthgen.render.scenes.backdrop import Backdrop
from synthgen.render.scenes.painting import paint_scene
from synthgen.render.scenes.planning import plan_scene
from synthgen.rng import Rng
from synthgen.sample import Sample

_PHOTOS_PER_CHUNK = 4
_VIEWS_PER_PHOTO = 2
_PHOTOS_KEPT = 12


class SceneRenderer(Renderer):
    chunk = 16
    abreast = 1
    attempts = 60

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._order = list(range(len(job.photos)))
        if not job.recipe.backgrounds:  # Real places teach more than the bundled flat textures.
            places = [at for at in self._order if job.photos[at].name.startswith("scenes/")]
            self._order += 3 * places
        Rng(f"{job.seed}/photos").shuffle(self._order)
        self._backdrop = lru_cache(_PHOTOS_KEPT)(
            lambda at: Backdrop(job.photos[at], job.analyses[at], job.recipe.scenes.anywhere)
        )

    def attempt(
        self, indices: Sequence[int], attempt: int, rejections: Counter[str]
    ) -> dict[int, Sample | Rejected]:
        return {index: self._draw(index, attempt, rejections) for index in indices}

    def _draw(self, index: int, attempt: int, rejections: Counter[str]) -> Sample | Rejected:
        rng = Rng(f"{self.job.seed}/scene/{index}/{attempt}")
        turn = index // self.chunk * _PHOTOS_PER_CHUNK + index % _PHOTOS_PER_CHUNK
        if attempt >= _VIEWS_PER_PHOTO:
            turn = Rng(f"{self.job.seed}/instead/{turn}/{attempt // _VIEWS_PER_PHOTO}").below(2**30)
        backdrop = self._backdrop(self._order[turn % len(self._order)])
        try:
            plan = plan_scene(self, rng, backdrop, rejections)
            return paint_scene(plan, self.effects, backdrop.photo.name, self.recipe.masks)
        except Rejected as rejected:
            return Rejected(rejected.reason, str(backdrop.photo.path))
