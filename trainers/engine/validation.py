"""Scoring a model while it trains, and showing what it predicts."""

from collections import Counter
from itertools import islice

import torch

from synthgen.rng import Rng
from synthgen.sample import Sample

from .logs import Logs
from .mixture import Mixture
from .model import Model, Scores, Sets
from .ranks import OnEveryRank

_CALIBRATED_ON = 64  # training samples, when there is nothing to validate on


class Validation:
    def __init__(self, sets: Sets, mixture: Mixture) -> None:
        self._sets, self._mixture = sets, mixture
        source = mixture.sources[0]
        samples, kind = next(iter(sets.values()), (source.samples(Rng(0), Counter()), source.kind))
        self._shown = list(islice(samples, 6 if kind == "scenes" else 60)), kind

    def score(self, model: Model, finished: bool, ranks: int) -> dict[str, Scores]:
        """Calibrates `model`, and scores each set. Every rank calls it, and does a share."""
        sets = self._sets or (self._training_samples(model) if finished else {})
        if ranks > 1:
            sets = {name: (OnEveryRank(samples), kind) for name, (samples, kind) in sets.items()}
            for statistics in model.buffers():  # Each rank has its own, and the first's are saved.
                torch.distributed.broadcast(statistics, 0)
        scores = model.calibrate(sets) if sets else {}
        return scores if self._sets else {}

    def draw(self, model: Model, logs: Logs, step: int) -> None:
        samples, kind = self._shown
        predictions = [model.annotate(sample, kind) for sample in samples]
        logs.draw(step, model.headline, predictions, kind == "scenes")

    def _training_samples(self, model: Model) -> Sets:
        sources = [source for source in self._mixture.sources if source.kind == model.kind]
        sets = {}
        for number, source in enumerate(sources or self._mixture.sources):
            some = islice(source.samples(Rng(0), Counter()), _CALIBRATED_ON)
            sets[str(number)] = list(filter(_decodes, some)), source.kind
        return sets


def _decodes(sample: Sample) -> bool:
    try:
        return bool(sample.image.size)
    except ValueError:  # It is counted when training meets it.
        return False
