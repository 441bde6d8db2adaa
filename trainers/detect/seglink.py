"""SegLink (Shi et al. 2017): short oriented segments at several sizes, and links that join them."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from synthgen.geometry import Points, corners
from synthgen.recipe.types import Chance

from ..engine.model import Batch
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
from .base.losses import balanced_entropy, mined_entropy, weighted_mean
from .base.network import LEVELS, Levels, Network
from .base.outlines import Detection, area, doubled, halved, lengthwise
from .base.views import Level, TrainingView

_SIZE = 2  # cells: the side of a default box
_RATIO = 1.5  # A map answers for text that is within this factor of its default box.
_SEGMENT, _WITHIN, _ACROSS = slice(1, 7), slice(7, 15), slice(15, 19)
_LONG = 3  # heights, from which a line's segments give its angle better than they each predict it


class SegLinkConfig(DetectorConfig):
    level: Level = "line"
    link: Chance = 0.6
    """The least score of a link."""

    def targets(self, view: TrainingView) -> Targets:
        quads = np.array([lengthwise(quad) for quad in view.quads]).reshape(-1, 4, 2)
        axes = (quads[:, 1] + quads[:, 2] - quads[:, 0] - quads[:, 3]) / 2
        lengths = np.linalg.norm(axes, axis=1)
        heights, ways = np.array(list(map(area, quads))) / lengths, axes / lengths[:, None]
        levels, finer = [], None
        for stride in LEVELS:
            size = _SIZE * stride
            ratios = heights.clip(_SIZE * LEVELS[0], _SIZE * LEVELS[-1]) / size
            owners = owners_of(list(quads), len(view.image), stride)
            owners[~np.append((ratios < _RATIO) & (ratios > 1 / _RATIO), False)[owners]] = -1
            text = owners >= 0
            own, centres = owners[text], cell_centres(text, stride)
            # The part of the line that is within half a default box of the cell, along it.
            middles = quads[own].mean(axis=1)
            places, half = ((centres - middles) * ways[own]).sum(axis=1), lengths[own] / 2
            start, end = ((places + reach).clip(-half, half) for reach in (-size / 2, size / 2))
            shifts = middles + ways[own] * (start + end)[:, None] / 2 - centres
            sides = np.column_stack((end - start, heights[own])).clip(min=1)
            segments = np.zeros((*text.shape, 6), np.float32)
            segments[text] = np.hstack((shifts / stride, np.log(sides / size), doubled(ways[own])))
            others = np.dstack((neighbours_of(owners), _children(finer, owners)))
            levels.append(
                {
                    "text": text,
                    "weights": np.maximum(view.counted(stride), text),
                    "segments": segments,
                    "links": others == owners[..., None],
                }
            )
            finer = owners
        return {
            name: np.concatenate([np.concatenate(own[name]) for own in levels])
            for name in levels[0]
        }


def _children(finer: Points | None, grid: Points) -> Points:
    """For each cell of `grid`, the four of the finer map that it covers; -1 on the finest."""
    if finer is None:
        return np.full((*grid.shape, 4), -1)
    return np.dstack([finer[down::2, right::2] for down in (0, 1) for right in (0, 1)])


class SegLink(Detector):
    method = "seglink"
    outputs = tuple(f"outputs_{stride}" for stride in LEVELS)
    presets: ClassVar = {
        "small": SegLinkConfig(**SMALL, floor=0.5, threshold=0.75),
        "paper": SegLinkConfig(**PAPER, floor=0.5, threshold=0.75),
    }
    config: SegLinkConfig

    def __init__(self, config: SegLinkConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.network = Network(config, pretrained, None, LEVELS[0])
        self.levels = Levels(self.network.channels, _ACROSS.stop, (3, 3))

    def forward(self, images: Tensor) -> list[Tensor]:
        """A segment's logit, shift, size and doubled angle, then the logits of 8 + 4 links."""
        return list(self.levels(self.network(images)))

    def loss(self, batch: Batch, progress: float) -> Tensor:
        outputs, text = (
            torch.cat([m.flatten(1, 2) for m in self(batch["images"])], 1),
            batch["text"],
        )
        errors = functional.smooth_l1_loss(
            outputs[..., _SEGMENT], batch["segments"], reduction="none", beta=0.1
        )
        return (
            4 * mined_entropy(outputs[..., 0], text, batch["weights"])
            + weighted_mean(errors.sum(2), text)
            + balanced_entropy(outputs[..., _WITHIN.start :], batch["links"], text[..., None])
        )

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        parts, pairs, finer, count = [], [], None, 0
        for outputs, stride in zip(maps, LEVELS, strict=True):
            text = expit(outputs[..., 0]) > floor
            numbers, own = numbered(text, count), outputs[text].astype(float)
            others = np.dstack((neighbours_of(numbers), _children(finer, numbers)))
            linked = expit(outputs[..., _WITHIN.start :]) > self.config.link
            pairs.append(linked_pairs(numbers, others, linked))
            centres = cell_centres(text, stride) + stride * own[:, 1:3]
            sides = _SIZE * stride * np.exp(own[:, 3:5].clip(max=4))
            parts.append(np.hstack((centres, sides, own[:, 5:7], expit(own[:, :1]))))
            finer, count = numbers, count + len(own)
        segments = np.concatenate(parts)
        return [_combined(segments[members]) for members in joined(count, np.hstack(pairs))]


def _combined(segments: Points) -> Detection:
    """From rows of x, y, width, height, the doubled angle's cosine and sine, and the score."""
    means = segments.mean(axis=0)
    offsets, height, way = segments[:, :2] - means[:2], means[3], halved(means[4:6])
    if np.ptp(offsets @ way) > _LONG * height:
        way = np.linalg.eigh(offsets.T @ offsets)[1][:, 1]
    places, halves = offsets @ way, segments[:, 2] / 2
    level = corners(((places - halves).min(), -height / 2, (places + halves).max(), height / 2))
    return Detection(
        means[:2] + level @ (way, way[::-1] * (-1, 1)), pooled(segments[:, 6], LEVELS[0])
    )
