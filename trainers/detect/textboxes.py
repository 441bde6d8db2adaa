"""TextBoxes++ (Liao et al. 2018): quads regressed from long default boxes at several sizes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
import torch
from pydantic import Field
from scipy.special import expit
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_iou  # type: ignore[import-untyped]

from synthgen.geometry import Points, corners

from ..engine.model import Batch
from .base.config import PAPER, SMALL, DetectorConfig, Targets
from .base.detector import Detector
from .base.grids import cell_centres
from .base.losses import mined_entropy, weighted_mean
from .base.network import LEVELS, Levels, Network
from .base.outlines import Detection, level_first, strongest_overlapping
from .base.views import TrainingView

_SIZE = 3  # cells: the side of a square default box
_MATCH, _NEAR = 0.5, 0.4  # intersection over union: a word's own, and neither that nor background
_LEAST_MATCHES = 3  # for each word, however ill they fit
_UPRIGHT_OVERLAP = 0.5
_VALUES = 13  # the score, an upright box and a quad
_SCALE = 5  # Offsets are predicted in fifths of the default box.
_MOST_CANDIDATES = 3000
_CORNERS = corners((-0.5, -0.5, 0.5, 0.5))


class TextBoxesConfig(DetectorConfig):
    aspects: Annotated[
        tuple[Annotated[float, Field(ge=0.05, le=20)], ...], Field(min_length=1, max_length=16)
    ]
    """Width over height of the default boxes. Each comes twice, half a cell apart."""

    def targets(self, view: TrainingView) -> Targets:
        side = len(view.image)
        boxes = np.concatenate(
            [default_boxes(side // s, side // s, s, self.aspects) for s in LEVELS]
        )
        weights = np.concatenate([view.counted(s).repeat(2 * len(self.aspects)) for s in LEVELS])
        text = trust = np.zeros(len(boxes), bool)
        offsets = np.zeros((len(boxes), _VALUES - 1), np.float32)
        if view.words:
            quads = level_first(view.quads)
            ends = np.hstack((quads.min(axis=1), quads.max(axis=1))).astype(np.float32)
            spans = np.hstack((boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2))
            overlaps = box_iou(torch.from_numpy(ends.clip(0, side)), torch.from_numpy(spans))
            best = overlaps.topk(_LEAST_MATCHES)
            overlaps.scatter_add_(1, best.indices, (best.values > _NEAR / 2).float())
            overlap, owners = (part.numpy() for part in overlaps.max(0))
            text = overlap > _MATCH
            weights = np.where(overlap > _NEAR, text, weights)
            offsets[text] = encode(quads[owners[text]], boxes[text])
            whole = np.asarray(((ends > -LEVELS[0]) & (ends < side + LEVELS[0])).all(axis=1))
            trust = text & whole[owners]
        return {"text": text, "weights": weights, "offsets": offsets, "trust": trust}


@lru_cache(maxsize=16)
def default_boxes(rows: int, columns: int, stride: int, aspects: tuple[float, ...]) -> Points:
    """(x, y, width, height), cell by cell. Long boxes leave gaps between rows, so come twice."""
    own = [
        (*((0, shift) if aspect >= 1 else (shift, 0)), _SIZE * aspect**0.5, _SIZE / aspect**0.5)
        for aspect in aspects
        for shift in (-0.25, 0.25)
    ]
    centres = np.pad(cell_centres(np.ones((rows, columns)), stride), ((0, 0), (0, 2)))
    return np.asarray(centres[:, None] + stride * np.array(own), np.float32).reshape(-1, 4)


def encode(quads: Points, boxes: Points) -> Points:
    """As seen from default boxes: the upright box round each quad, then its corners."""
    own = (quads - boxes[:, None, :2]) / boxes[:, None, 2:]
    low, high = own.min(axis=1), own.max(axis=1)
    parts = (low + high) / 2, np.log(high - low), (own - _CORNERS).reshape(-1, 8)
    return np.asarray(_SCALE * np.hstack(parts))


class TextBoxes(Detector):
    method = "textboxes"
    outputs = tuple(f"outputs_{stride}" for stride in LEVELS)
    presets: ClassVar = {
        "small": TextBoxesConfig(**SMALL, aspects=(1, 2, 3.5, 6, 0.3), floor=0.3, threshold=0.6),
        "paper": TextBoxesConfig(
            **PAPER, aspects=(1, 2, 3, 5, 1 / 2, 1 / 3, 1 / 5), floor=0.3, threshold=0.6
        ),
    }
    config: TextBoxesConfig

    def __init__(self, config: TextBoxesConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.network = Network(config, pretrained, None, LEVELS[0])
        self.levels = Levels(self.network.channels, 2 * len(config.aspects) * _VALUES, (3, 5))

    def forward(self, images: Tensor) -> list[Tensor]:
        """For each default box of a cell in turn, its logit and what `encode` gives."""
        return list(self.levels(self.network(images)))

    def loss(self, batch: Batch, progress: float) -> Tensor:
        outputs = torch.cat(
            [one.reshape(len(one), -1, _VALUES) for one in self(batch["images"])], 1
        )
        errors = functional.smooth_l1_loss(
            outputs[..., 1:], batch["offsets"], reduction="none", beta=0.3
        )
        score = mined_entropy(outputs[..., 0], batch["text"], batch["weights"])
        return 4 * score + weighted_mean(errors.sum(2), batch["trust"]) / 4

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        """The first stage of the cascade, on upright boxes. The second is every detector's."""
        levels = zip(maps, LEVELS, strict=True)
        boxes = np.concatenate(
            [default_boxes(*m.shape[:2], s, self.config.aspects) for m, s in levels]
        )
        outputs = np.concatenate([one.reshape(-1, _VALUES) for one in maps])
        chosen = np.flatnonzero(expit(outputs[:, 0]) > floor)
        chosen = chosen[np.argsort(-outputs[chosen, 0])[:_MOST_CANDIDATES]]
        scores, offsets = expit(outputs[chosen, 0].astype(float)), outputs[chosen, 1:] / _SCALE
        upright = offsets[:, None, :2] + _CORNERS * np.exp(offsets[:, None, 2:4].clip(max=4))
        upright, quads = (
            boxes[chosen, None, :2] + boxes[chosen, None, 2:] * own
            for own in (upright, _CORNERS + offsets[:, 4:].reshape(-1, 4, 2))
        )
        owners = strongest_overlapping(list(upright), scores, _UPRIGHT_OVERLAP)
        return [
            Detection(
                np.average(quads[owners == best], 0, scores[owners == best]), float(scores[best])
            )
            for best in np.unique(owners)
        ]
