"""What crops and scenes have in common: their assets, and bounded, counted attempts."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator

from synthgen.errors import Rejected, SynthgenError
from synthgen.fontbook.catalogue import Catalogue
from synthgen.paint.effects import Effects
from synthgen.recipe.kinds import SceneSettings, WordSettings
from synthgen.render.job import Job
from synthgen.render.steps import Steps, in_step
from synthgen.rng import Rng
from synthgen.sample import Sample
from synthgen.text.writer import Text, Writer
from synthgen.typeset.clusters import ALPHABETS, scripts_of, wrap
from synthgen.typeset.design import Design
from synthgen.typeset.layout import Block, typeset
from synthgen.typeset.style import detail_of, draw_style
from synthgen.warp import Arc, Bend, Cylinder

_ATTEMPTS_IN_STEP = 2
_MOST_ARC_PER_EM = 0.35  # radians; tighter arcs pinch the letters
_WRAP = 0.8, 2.0  # radians of a cylinder that its text covers
_MOST_SAG = 0.5


class Renderer(ABC):
    chunk: int
    """This many neighbouring indices share photos, so one worker should draw them together."""
    abreast: int
    """This many samples are drawn in step."""
    attempts: int

    def __init__(self, job: Job) -> None:
        self.job, self.recipe = job, job.recipe
        self.catalogue = Catalogue(job.recipe.fonts)
        self._design = Design(job.recipe.layout, self.catalogue)
        self.writer = Writer(job.recipe.text, job.seed, self.catalogue.alphabet)
        self.effects = Effects(job.recipe.effects)

    def render(self, indices: range, rejections: Counter[str]) -> Iterator[Sample]:
        """The samples at `indices`, from 0. Adds the reason for each draw that was no good."""
        for start in range(0, len(indices), self.abreast):
            batch = indices[start : start + self.abreast]
            yield from in_step([self._sample(index, rejections) for index in batch])

    def _sample(self, index: int, rejections: Counter[str]) -> Steps[Sample]:
        places: dict[str, list[str]] = defaultdict(list)
        for attempt in range(self.attempts):
            try:
                steps = self.attempt(index, attempt, rejections)
                # A sample in trouble runs ahead, so that a hopeless batch fails at the cost of one.
                return (yield from steps) if attempt < _ATTEMPTS_IN_STEP else in_step([steps])[0]
            except Rejected as rejected:
                rejections[rejected.reason] += 1
                places[rejected.reason].append(rejected.where)
        reason, (*_, where) = max(places.items(), key=lambda item: len(item[1]))
        raise SynthgenError(
            f"gave up on sample {index + 1} after {self.attempts} attempts: {reason}"
            + (f" ({where})" if where else "")
        )

    @abstractmethod
    def attempt(self, index: int, attempt: int, rejections: Counter[str]) -> Steps[Sample]: ...

    def set_text(
        self, rng: Rng, text: Text, lines: int, settings: WordSettings | SceneSettings
    ) -> Steps[Block]:
        scripts = scripts_of(text.string)
        vertical = rng.chance(settings.vertical if "CJK" in scripts else settings.vertical_latin)
        vertical = vertical and scripts <= ALPHABETS | {"CJK"}
        style = draw_style(rng, self.recipe.type, vertical, detail_of(scripts))
        fonts = self._design.fonts(rng, text.string, text.lang, style)
        yield
        return typeset(wrap(text.string, text.lang, lines), fonts, self._design.spacer(rng, style))

    def draw_bend(
        self, rng: Rng, block: Block, settings: WordSettings | SceneSettings
    ) -> Bend | None:
        if not rng.chance(settings.curved) or block.style.vertical:
            return None
        if rng.chance(settings.cylinder):
            return Cylinder(block.width / rng.within(_WRAP), rng.within((-_MOST_SAG, _MOST_SAG)))
        if len(block.lines) > 1:
            return None
        arc = math.radians(rng.within(self.recipe.type.curve_by))
        radius = max(block.width / arc, max(block.height, 1) / _MOST_ARC_PER_EM)
        return Arc(radius if rng.chance(0.7) else -radius)
