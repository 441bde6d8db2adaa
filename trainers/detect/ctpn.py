"""CTPN (Tian et al. 2016): narrow slices of a line, seen by an LSTM along each row, and chained."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
import torch
from pydantic import Field
from scipy.special import expit
from torch import Tensor, nn
from torch.nn import functional

from synthgen.geometry import Points

from ..engine.model import Batch, Width
from ..engine.precision import Lstm
from .base.config import PAPER, SMALL, DetectorConfig, Targets
from .base.detector import Detector
from .base.grids import joined, pooled
from .base.losses import mined_entropy, weighted_mean
from .base.network import Network, as_map, convolution
from .base.outlines import Detection, level_first
from .base.views import Level, TrainingView

_LOWEST, _GROWTH = 11, 1 / 0.7  # pixels high, and from one anchor to the next
# Vertical intersection over union.
_MATCH, _NEAR = 0.7, 0.5  # a slice's own anchor, and one that is neither that nor background
_SAME, _CHAINED = 0.3, 0.6  # two proposals of one slice, and of neighbouring slices
_VALUES = 5  # the score, the centre and height, and the line's left and right ends
_END = 1.5  # columns from a line's end, within which a slice says where that is
_MOST_IN_A_COLUMN = 200


class CtpnConfig(DetectorConfig):
    level: Level = "line"
    stride: Literal[8, 16]
    """The width of a slice, in pixels."""
    anchors: Annotated[int, Field(ge=1, le=16)]
    """How many heights there are, from 11 pixels up."""
    hidden: Width
    """Units in each direction of the LSTM."""
    gap: Annotated[int, Field(ge=1, le=16)] = 2
    """How many columns away the next slice of a line may be."""

    def spans(self, rows: int) -> Points:
        """(row, anchor, top and bottom)."""
        halves = _LOWEST / 2 * _GROWTH ** np.arange(self.anchors)[:, None] * (-1, 1)
        return np.asarray((np.arange(rows)[:, None, None] + 0.5) * self.stride + halves)

    def targets(self, view: TrainingView) -> Targets:
        counted, stride = view.counted(self.stride), self.stride
        spans, xs = self.spans(len(counted)), (np.arange(len(counted)) + 0.5) * stride
        best = np.zeros((*counted.shape, self.anchors), np.float32)
        offsets, trust = np.zeros((2, *best.shape, _VALUES - 1), np.float32)
        for quad in level_first(view.quads):
            left, right = quad[[0, 3], 0].mean(), quad[[1, 2], 0].mean()
            columns = np.flatnonzero((xs > left) & (xs < right))
            edges = [np.interp(xs[columns], *quad[ends].T) for ends in ([0, 1], [3, 2])]
            slices = np.column_stack(edges)
            overlaps = _overlap(spans[:, None], slices[:, None])
            # Each slice keeps its best anchor, however ill that fits.
            overlaps += (overlaps == overlaps.max(axis=(0, 2), keepdims=True)) * (overlaps > 0.2)
            rows, at, anchors = (overlaps > np.maximum(best[:, columns], _NEAR)).nonzero()
            cells, own = (rows, columns[at], anchors), spans[rows, anchors]
            heights, ends = own[:, 1] - own[:, 0], ((left, right) - xs[columns[at], None]) / stride
            shifts = (slices[at] - own).mean(axis=1) / heights
            growth = np.log((slices[at, 1] - slices[at, 0]) / heights)
            best[cells], offsets[cells] = (
                overlaps[rows, at, anchors],
                np.column_stack((shifts, growth, ends)),
            )
            trust[cells] = np.column_stack((np.ones((len(at), 2)), np.abs(ends) < _END))
        text = best > _MATCH
        weights = np.where(best > _NEAR, text, counted[..., None])
        return {"text": text, "weights": weights, "offsets": offsets, "trust": trust}


def _overlap(first: Points, second: Points) -> Points:
    inner, outer = np.maximum(first, second), np.minimum(first, second)
    return np.asarray((outer[..., 1] - inner[..., 0]).clip(min=0) / (inner[..., 1] - outer[..., 0]))


class _Rows(nn.Module):
    """A window on the features, and what an LSTM along the row makes of it."""

    def __init__(self, channels: int, config: CtpnConfig) -> None:
        super().__init__()
        width = 2 * config.hidden
        self.window = convolution(channels, width, 3)
        self.context = Lstm(width, config.hidden, batch_first=True, bidirectional=True)
        self.merge = convolution(2 * width, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        seen = self.window(features)
        rows = seen.permute(0, 2, 3, 1)
        context = self.context(rows.flatten(0, 1))[0].reshape_as(rows)
        merged: Tensor = self.merge(torch.cat((seen, context.permute(0, 3, 1, 2).to(seen)), 1))
        return merged


class Ctpn(Detector):
    method = "ctpn"
    presets: ClassVar = {
        "small": CtpnConfig(**SMALL, stride=8, anchors=7, hidden=24, floor=0.5, threshold=0.75),
        "paper": CtpnConfig(
            **PAPER, stride=16, anchors=10, hidden=128, gap=3, floor=0.7, threshold=0.8
        ),
    }
    config: CtpnConfig

    def __init__(self, config: CtpnConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        head = nn.Conv2d(2 * config.hidden, config.anchors * _VALUES, 1)
        self.network = Network(config, pretrained, lambda _: head, config.stride)
        self.rows = _Rows(self.network.channels[0], config)

    def forward(self, images: Tensor) -> list[Tensor]:
        """For each anchor of a cell in turn: its logit, its shift in heights, the logarithm of its
        growth, and the columns to the line's left and right ends."""
        return [as_map(self.network.head(self.rows(self.network(images)[0])))]

    def loss(self, batch: Batch, progress: float) -> Tensor:
        outputs = self(batch["images"])[0].unflatten(3, (-1, _VALUES))
        errors = functional.smooth_l1_loss(
            outputs[..., 1:], batch["offsets"], reduction="none", beta=0.1
        )
        return (
            2 * mined_entropy(outputs[..., 0], batch["text"], batch["weights"])
            + 4 * weighted_mean(errors[..., :2], batch["trust"][..., :2])
            + weighted_mean(errors[..., 2:], batch["trust"][..., 2:]) / 2
        )

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        outputs, config = maps[0].reshape(*maps[0].shape[:2], -1, _VALUES), self.config
        rows, columns, anchors = (expit(outputs[..., 0]) > floor).nonzero()
        own, spans = (
            outputs[rows, columns, anchors].astype(float),
            config.spans(len(outputs))[rows, anchors],
        )
        heights = spans[:, 1:] - spans[:, :1]
        halves = np.exp(own[:, 2:3].clip(-2, 2)) * (-0.5, 0.5)
        slices = spans.mean(axis=1, keepdims=True) + heights * (own[:, 1:2] + halves)
        kept = _best_in_each_column(columns, slices, own[:, 0])
        own, slices, columns = own[kept], slices[kept], columns[kept]

        pairs = [np.zeros((2, 0), int)]
        for column in np.unique(columns):
            first, second, end = columns.searchsorted((column, column + 1, column + 1 + config.gap))
            near = _overlap(slices[first:second, None], slices[second:end]) > _CHAINED
            pairs.append(np.stack(near.nonzero()) + [[first], [second]])
        return [
            self._line(columns[members] + 0.5, slices[members], own[members])
            for members in joined(len(own), np.hstack(pairs))
            if np.ptp(columns[members])
        ]

    def _line(self, columns: Points, slices: Points, own: Points) -> Detection:
        ends = columns[[0, -1]] + own[[0, -1], [3, 4]].clip((-_END, 0), (0, _END))
        slopes, heights = np.polyfit(columns, slices, 1)
        top, bottom = slopes[:, None] * ends + heights[:, None]
        xs = self.config.stride * ends[[0, 1, 1, 0]]
        return Detection(
            np.column_stack((xs, [*top, *bottom[::-1]])),
            pooled(expit(own[:, 0]), self.config.stride),
        )


def _best_in_each_column(columns: Points, slices: Points, logits: Points) -> list[int]:
    """The proposals that no better one overlaps, from the left."""
    kept: list[int] = []
    for column in np.unique(columns):
        own = np.flatnonzero(columns == column)
        own = own[np.argsort(-logits[own])[:_MOST_IN_A_COLUMN]]
        beaten = np.triu(_overlap(slices[own, None], slices[own]) > _SAME, 1).any(axis=0)
        kept += own[~beaten].tolist()
    return kept
