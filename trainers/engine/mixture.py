"""Training samples from stored sets and live recipes, mixed by weight."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from synthgen.datasets.reading import Dataset, open_data
from synthgen.errors import Rejected, SynthgenError
from synthgen.recipe.load import BUNDLED, load_recipe
from synthgen.render import RENDERERS
from synthgen.render.job import Job
from synthgen.rng import Rng
from synthgen.run.preparation import prepare
from synthgen.sample import Kind, Sample
from synthgen.text.chance import shuffled

T = TypeVar("T")
_LABELS_FROM_A_RECIPE = 300_000
_MOST_DROPPED_IN_A_ROW = 2000


@dataclass(frozen=True)
class Stored:
    data: Dataset

    @property
    def source(self) -> Dataset:
        return self.data

    @property
    def kind(self) -> Kind:
        return self.data.kind

    def labels(self) -> Iterator[str]:
        for index in range(len(self.data)):
            try:
                yield self.data.label(index)
            except SynthgenError:
                continue  # It is counted when training meets it.

    def samples(self, rng: Rng, dropped: Counter[str]) -> Iterator[Sample]:
        """Every sample once in a shuffled order, again and again."""
        size = len(self.data)
        while True:
            key, read = str(rng.random()), 0
            for position in range(size):
                try:
                    yield self.data[shuffled(position, size, key)]
                    read += 1
                except SynthgenError:
                    dropped["unreadable"] += 1
            if not read:
                raise SynthgenError(f"{self.data.path}: holds no sample that can be read")


@dataclass(frozen=True)
class Live:
    job: Job

    @property
    def source(self) -> Job:
        return self.job

    @property
    def kind(self) -> Kind:
        return self.job.kind

    def labels(self) -> Iterator[str]:
        writer, rng = RENDERERS[self.kind](self.job).writer, Rng(self.job.seed)
        for index in range(self.job.limit or _LABELS_FROM_A_RECIPE):
            try:
                yield writer.draw(rng, index, self.job.recipe.words.unit).string
            except Rejected:
                continue

    def samples(self, rng: Rng, dropped: Counter[str]) -> Iterator[Sample]:
        """From a far-off index of its own, so that no two workers or resumed runs meet."""
        renderer = RENDERERS[self.kind](self.job)
        return renderer.render(range(rng.getrandbits(40) << 20, sys.maxsize), Counter())


@dataclass(frozen=True)
class Mixture:
    sources: Sequence[Stored | Live]
    weights: Sequence[float]

    @classmethod
    def open(
        cls,
        names: Sequence[str | Path],
        weights: Sequence[float],
        kind: Kind,
        settings: Mapping[str, Any],
        seed: int,
        format: str | None = None,
    ) -> "Mixture":
        """Each name is a data set, or a recipe, which `settings` change."""
        if weights and (len(weights) != len(names) or not all(0 < w < math.inf for w in weights)):
            raise SynthgenError(f"--weight: give one above 0 for each of the {len(names)} DATA")
        sources: list[Stored | Live] = []
        for name in names:
            if Path(name).suffix == ".toml" or (name in BUNDLED and not Path(name).exists()):
                sources.append(Live(prepare(kind, load_recipe(name, settings), seed)))
            else:
                sources.append(Stored(open_data(Path(name), format=format)))
        if settings and not any(isinstance(source, Live) for source in sources):
            raise SynthgenError(f"{next(iter(settings))}: changes a recipe, but DATA names none")
        return cls(sources, weights or [1.0] * len(sources))

    def labels(self) -> Iterator[str]:
        return (label for source in self.sources for label in source.labels())

    def samples(self, rng: Rng, dropped: Counter[str]) -> Iterator[Sample]:
        streams = [source.samples(Rng(rng.random()), dropped) for source in self.sources]
        while True:
            yield next(rng.choices(streams, self.weights)[0])


def usable(
    samples: Iterable[Sample], use: Callable[[Sample], T], dropped: Counter[str]
) -> Iterator[T]:
    """`use` of each sample. Those it rejects are counted, and too many in a row end the run."""
    in_a_row = 0
    for sample in samples:
        try:
            result, in_a_row = use(sample), 0
        except Rejected as rejected:
            dropped[rejected.reason] += 1
            if (in_a_row := in_a_row + 1) == _MOST_DROPPED_IN_A_ROW:
                raise SynthgenError(f"no sample can be trained on: {rejected.reason}") from None
        else:
            yield result
