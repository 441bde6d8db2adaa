"""PixelLink (Deng et al. 2018): text cells, joined into words by links to their neighbours."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from scipy.special import expit
from torch import Tensor

from synthgen.geometry import Points, corners
from synthgen.recipe.types import Chance

from ..engine.model import Batch
from ..metrics.boxes import outline
from .base.config import PAPER, SMALL, DetectorConfig, Targets
from .base.detector import Detector
from .base.grids import (
    cell_centres,
    joined,
    linked_pairs,
    neighbours_of,
    numbered,
    owners_of,
    pooled,
)
from .base.losses import balanced_entropy, evened, mined_entropy
from .base.network import Network, as_map, dense_head
from .base.outlines import Detection, rectangle, thickness
from .base.views import TrainingView

_TEXT_WEIGHT = 2
_THINNEST, _LEAST_AREA = 6, 100  # pixels
_SPAN = 0.25  # of a cell, to each side of its centre. The outermost of many cells lie far out.


class PixelLinkConfig(DetectorConfig):
    stride: Literal[2, 4]
    """Pixels to a cell of the maps."""
    link: Chance = 0.8
    """The least score of a link."""

    def targets(self, view: TrainingView) -> Targets:
        owners = owners_of(list(map(outline, view.words)), len(view.image), self.stride)
        text = owners >= 0
        shares = np.zeros(owners.shape, np.float32)
        shares[text] = 1 / np.bincount(owners[text])[owners[text]]  # Every word weighs the same.
        return {
            "shares": shares,
            "weights": np.maximum(view.counted(self.stride), text),
            "links": neighbours_of(owners) == owners[..., None],
        }


class PixelLink(Detector):
    method = "pixellink"
    presets: ClassVar = {
        "small": PixelLinkConfig(**SMALL, stride=4, floor=0.6, threshold=0.85),
        "paper": PixelLinkConfig(**PAPER, stride=2, floor=0.7, threshold=0.85),
    }
    config: PixelLinkConfig

    def __init__(self, config: PixelLinkConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.network = Network(config, pretrained, dense_head(9, config.stride))

    def forward(self, images: Tensor) -> list[Tensor]:
        """The logits of text, and of the links to the eight neighbours, row by row."""
        return [as_map(self.network.head(self.network(images)[0]))]

    def loss(self, batch: Batch, progress: float) -> Tensor:
        (outputs,), text, shares = (
            self(batch["images"]),
            batch["shares"] > 0,
            evened(batch["shares"]),
        )
        links = balanced_entropy(outputs[..., 1:], batch["links"], (text * shares)[..., None])
        return (
            _TEXT_WEIGHT * mined_entropy(outputs[..., 0], text, batch["weights"] * shares) + links
        )

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        chances, stride, found = expit(maps[0]), self.config.stride, []
        text = chances[..., 0] > floor
        numbers, centres, scores = numbered(text), cell_centres(text, stride), chances[text, 0]
        pairs = linked_pairs(numbers, neighbours_of(numbers), chances[..., 1:] > self.config.link)
        square = stride * corners((-_SPAN, -_SPAN, _SPAN, _SPAN))
        for members in joined(len(centres), pairs):
            if len(members) * stride**2 >= _LEAST_AREA:
                quad = rectangle((centres[members, None] + square).reshape(-1, 2))
                if thickness(quad) >= _THINNEST:
                    found.append(Detection(quad, pooled(scores[members], stride)))
        return found
