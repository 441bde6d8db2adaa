"""WordSup's settings, and its batches."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Literal, Self

import numpy as np
import torch
from pydantic import Field, PositiveInt

from synthgen.errors import SynthgenError
from synthgen.geometry import Points
from synthgen.recipe.types import Chance
from synthgen.rng import Rng

from ..detect.base.grids import STRIDE
from ..detect.east import EastConfig
from ..engine.mixture import Mixture
from ..engine.model import Batch


@dataclass
class WordBoxes:
    """Of some pictures. A loader leaves a class of this kind alone, so they stay on the CPU."""

    quads: list[Points]
    counted: list[Points]
    """For each cell, whether it lies outside the ignored regions."""


class WordSupConfig(EastConfig):
    level: Literal["char"] = "char"
    rule: Literal["wordsup", "wetext-weak", "wetext-semi"] = "wordsup"
    """How characters are chosen in data that has none labelled."""
    warm_up: Chance = 0.4
    """The share of the run that uses character boxes alone."""
    rounds: PositiveInt = 1
    """How many times the rest of the run takes a new copy of the network to choose with."""
    candidate: Chance = 0.4
    """The least score of a character inside a word box."""
    confident: Chance = 0.8
    """The least score under wetext-semi, which uses no boxes at all."""
    choosers: Annotated[int, Field(ge=0, le=64)] = 0
    """Processes that choose characters while the network trains. With 0, it waits for them."""

    def fitted_to(self, mixture: Mixture) -> Self:
        if not _split(mixture)[0].sources:
            raise SynthgenError(
                "wordsup needs one DATA with character boxes, such as synthgen's own"
            )
        return self

    def batches(self, mixture: Mixture, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        """A batch with character boxes, and one with word boxes to take the place of half of it."""
        strong, weak = _split(mixture)
        unlabelled = self.views(weak, "word", rng, dropped)
        for batch in super().batches(strong, rng, dropped):
            if weak.sources:
                some = list(islice(unlabelled, (self.batch_size + 1) // 2))
                batch["weak_images"] = torch.from_numpy(np.stack([view.image for view in some]))
                batch["weak_boxes"] = WordBoxes(
                    [view.quads for view in some], [view.counted(STRIDE) > 0 for view in some]
                )
            yield batch


def _split(mixture: Mixture) -> tuple[Mixture, Mixture]:
    """The sources that have character boxes, and the rest."""
    parts: tuple[list[int], list[int]] = [], []
    for number, source in enumerate(mixture.sources):
        some = islice(source.samples(Rng(0), Counter()), 16)
        parts[not any(word.chars for sample in some for word in sample.words)].append(number)
    strong, weak = (
        Mixture([mixture.sources[n] for n in part], [mixture.weights[n] for n in part])
        for part in parts
    )
    return strong, weak
