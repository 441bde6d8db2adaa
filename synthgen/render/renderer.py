"""What crops and scenes have in common: their assets, and bounded, counted attempts."""

import math
from abc import ABC, abstractmethod
from collections import Counter

from synthgen.errors import Rejected, SynthgenError
from synthgen.paint.effects import Effects
from synthgen.recipe.kinds import SceneSettings, WordSettings
from synthgen.render.job import Job
from synthgen.rng import Rng
from synthgen.sample import Sample
from synthgen.text.writer import Text, Writer
from synthgen.typeset.catalogue import Catalogue
from synthgen.typeset.clusters import ALPHABETS, scripts_of, wrap
from synthgen.typeset.layout import Block, typeset
from synthgen.typeset.style import FontChoice, detail_of, draw_style

_MOST_ARC_PER_EM = 0.35  # radians; tighter arcs pinch the letters


class Renderer(ABC):
    chunk: int
    """This many neighbouring indices share photos, so one worker should draw them together."""
    attempts: int

    def __init__(self, job: Job) -> None:
        self.job, self.recipe = job, job.recipe
        self.catalogue = Catalogue(job.recipe.fonts)
        self.writer = Writer(job.recipe.text, job.seed, self.catalogue.alphabet)
        self.effects = Effects(job.recipe.effects)

    def render(self, index: int, rejections: Counter[str]) -> Sample:
        """Sample `index`, counting from 0. Adds the reason for each draw that was no good."""
        reasons = []
        for attempt in range(self.attempts):
            try:
                return self.attempt(index, attempt, rejections)
            except Rejected as rejected:
                rejections[rejected.reason] += 1
                reasons.append(rejected)
        commonest = Counter(rejected.reason for rejected in reasons).most_common(1)[0][0]
        where = next(
            rejected.where for rejected in reversed(reasons) if rejected.reason == commonest
        )
        raise SynthgenError(
            f"gave up on sample {index + 1} after {self.attempts} attempts: {commonest}"
            + (f" ({where})" if where else "")
        )

    @abstractmethod
    def attempt(self, index: int, attempt: int, rejections: Counter[str]) -> Sample: ...

    def set_text(
        self, rng: Rng, text: Text, lines: int, settings: WordSettings | SceneSettings
    ) -> Block:
        scripts = scripts_of(text.string)
        vertical = rng.chance(settings.vertical if "CJK" in scripts else settings.vertical_latin)
        vertical = vertical and scripts <= ALPHABETS | {"CJK"}
        style = draw_style(rng, self.recipe.type, vertical, detail_of(scripts))
        fonts = FontChoice(self.catalogue, rng, text.string, text.lang, style)
        return typeset(wrap(text.string, text.lang, lines), fonts)

    def draw_radius(self, rng: Rng, block: Block, chance: float) -> float:
        """The radius of an arc for `block`, or 0 to leave it straight."""
        if not rng.chance(chance) or block.style.vertical or len(block.lines) > 1:
            return 0.0
        arc = math.radians(rng.within(self.recipe.type.curve_by))
        radius = max(block.width / arc, max(block.height, 1) / _MOST_ARC_PER_EM)
        return radius if rng.chance(0.7) else -radius
