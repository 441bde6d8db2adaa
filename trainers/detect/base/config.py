"""Every detector's settings, and how views become batches."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated, Any, Literal, Self

import numpy as np
import torch
from pydantic import Field, model_validator

from synthgen.errors import SynthgenError
from synthgen.geometry import Points
from synthgen.recipe.types import Chance, Span, within
from synthgen.rng import Rng

from ...engine.mixture import Mixture
from ...engine.model import Batch, Config, Width
from .grids import STRIDE
from .spoiling import spoil
from .views import Level, TrainingView, views

Targets = dict[str, Points]
"""What one view should give, as arrays whose shapes depend only on its size."""
FLOOR_SHARE = 0.75  # of a threshold, where no floor is given

SMALL: dict[str, Any] = {
    "backbone": "resnet18.a1_in1k",
    "merges": (96, 48),
    "frozen": ("conv1", "bn1", "layer1"),
    "side": 256,
    "scales": (1, 0.5, 0.25),
    "calibrate": True,
    "batch_size": 8,
    "learning_rate": 2e-3,
}
QUICK: dict[str, Any] = SMALL | {
    "backbone": "mobilenetv4_conv_small.e2400_r224_in1k",
    "merges": (96, 48, 32),
    "neck": "summed",
    "frozen": ("conv_stem", "bn1", "*.dw_*.conv"),  # A CPU is slow to train depthwise weights.
    "zoom": (0.7, 2.2),
    "tilt": 20,
    "spoiled": 0.2,
    "average": 0.1,
    "learning_rate": 3e-3,
}
PAPER: dict[str, Any] = {
    "backbone": "resnet50.a1_in1k",
    "merges": (128, 64, 32),
    "side": 512,
    "calibrate": True,
    "batch_size": 24,
    "learning_rate": 5e-4,
}


class DetectorConfig(Config):
    backbone: Annotated[str, Field(pattern=r"^[\w.]+$")]
    """A timm model that gives features at 1/4, 1/8 and so on."""
    pretrained: bool = True
    """Start the backbone from its published weights."""
    merges: Annotated[tuple[Width, ...], Field(min_length=1, max_length=3)]
    """Channels of each step up to 1/4 size. Three steps start from 1/32, two from 1/16."""
    neck: Literal["joined", "summed"] = "joined"
    """How those steps take in the backbone's finer features."""
    frozen: tuple[str, ...] = ()
    """Parts of the backbone that do not learn, by name or pattern. Early ones save most time."""
    level: Level = "word"
    side: Annotated[int, Field(ge=64, le=2048, multiple_of=32)]
    """Of a training picture."""
    zoom: Annotated[Span, within(0.05, 20)] = (0.8, 2.4)
    """How much a scene is enlarged for it."""
    tilt: Annotated[float, Field(ge=0, le=180)] = 10
    """The most degrees that it is turned. Most turns are much less."""
    spoiled: Chance = 0
    """Chance that it is recoloured, and perhaps blurred or made grainy."""
    floor: Chance
    """The least score of a cell or an anchor that is decoded at all."""
    threshold: Chance
    """The least score of a word."""
    calibrate: bool = False
    """Whether training sets `threshold`. Giving one turns this off."""
    scales: Annotated[tuple[Annotated[float, Field(gt=0, le=4)], ...], Field(min_length=1)] = (1,)
    """The sizes at which a photo is searched, largest first, once it fits in `longest`."""
    longest: Annotated[int, Field(ge=64, le=8192)] = 1280

    @model_validator(mode="before")
    @classmethod
    def _with_floor(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Models of 0.2.0 and before have none."""
        return given if "floor" in given else given | {"floor": FLOOR_SHARE * given["threshold"]}

    def changed(self, changes: dict[str, Any]) -> Self:
        return super().changed(
            {"calibrate": False} | changes if "threshold" in changes else changes
        )

    def strides(self, finest: int) -> list[int]:
        """Pixels to a cell at each level of the neck, from `finest` up."""
        levels = (STRIDE * 2**step for step in range(len(self.merges) + 1))
        if strides := [stride for stride in levels if stride >= finest]:
            return strides
        raise SynthgenError(f"model.merges: needs more steps, to reach 1/{finest} size")

    @abstractmethod
    def targets(self, view: TrainingView) -> Targets: ...

    def views(
        self, mixture: Mixture, level: Level, rng: Rng, dropped: Counter[str]
    ) -> Iterator[TrainingView]:
        for view in views(mixture, level, self.side, self.zoom, self.tilt, rng, dropped):
            yield view._replace(image=spoil(view.image, rng)) if rng.chance(self.spoiled) else view

    def batches(self, mixture: Mixture, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        stream = self.views(mixture, self.level, rng, dropped)
        while True:
            yield self.batch(list(islice(stream, self.batch_size)))

    def batch(self, some: Sequence[TrainingView]) -> Batch:
        return stacked([self.targets(view) | {"images": view.image} for view in some])


def stacked(some: Sequence[Targets]) -> Batch:
    return {name: torch.from_numpy(np.stack([one[name] for one in some])) for name in some[0]}
