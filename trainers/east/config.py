"""EAST's settings, and its batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field

from synthgen.recipe.types import Chance, Span, within
from synthgen.rng import Rng

from ..feed import Feed
from ..model import Batch, Config, Width
from .boxes import BACKGROUND, Targets, make_targets
from .views import Level, View, views


class EastConfig(Config):
    backbone: Annotated[str, Field(pattern=r"^[\w.]+$")]
    """A timm model that gives features at 1/4, 1/8 and so on."""
    pretrained: bool = True
    """Start the backbone from its published weights."""
    merges: Annotated[tuple[Width, ...], Field(min_length=1, max_length=3)]
    """Channels of each step up to 1/4 size. Three steps start from 1/32, two from 1/16."""
    frozen: tuple[str, ...] = ()
    """Parts of the backbone that do not learn, by name. Early ones save most time."""
    geometry: Literal["rbox", "quad"] = "rbox"
    level: Level = "word"
    side: Annotated[int, Field(ge=64, le=2048, multiple_of=32)]
    """Of a training picture."""
    zoom: Annotated[Span, within(0.05, 20)] = (0.8, 2.4)
    """How much a scene is enlarged for it."""
    threshold: Chance = 0.8
    """The least mean score of a box."""
    scales: Annotated[tuple[Annotated[float, Field(gt=0, le=4)], ...], Field(min_length=1)] = (1,)
    """The sizes at which a photo is searched, largest first, once it fits in `longest`."""
    longest: Annotated[int, Field(ge=64, le=8192)] = 1280

    def batches(self, feed: Feed, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        stream = views(feed, self.level, self.side, self.zoom, rng, dropped)
        while True:
            some = list(islice(stream, self.batch_size))
            yield {"images": stack_images(some), **stack_targets(self.targets(some))}

    def targets(self, some: Sequence[View]) -> list[Targets]:
        return [make_targets(view.quads, view.ignored, self.side) for view in some]


def stack_images(some: Sequence[View]) -> torch.Tensor:
    return torch.from_numpy(np.stack([view.image for view in some]))


def stack_targets(some: Sequence[Targets]) -> Batch:
    firsts = np.cumsum([0, *(len(targets.quads) for targets in some[:-1])])
    owners = [
        np.where(t.owners == BACKGROUND, BACKGROUND, t.owners + n)
        for t, n in zip(some, firsts, strict=True)
    ]
    return {
        "owners": torch.from_numpy(np.stack(owners)),
        "weights": torch.from_numpy(np.stack([targets.weights for targets in some])),
        "quads": torch.from_numpy(np.concatenate([targets.quads for targets in some])),
        "trust": torch.from_numpy(np.concatenate([targets.trust for targets in some])),
    }
