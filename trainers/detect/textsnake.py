"""TextSnake (Long et al. 2018): a word is a row of discs along its centre line."""

import math
from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
import shapely
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from synthgen.geometry import Points
from synthgen.sample import Word

from ..engine.model import Batch
from ..metrics.boxes import outline
from .base.config import PAPER, SMALL, DetectorConfig, Targets
from .base.detector import Detector
from .base.grids import blobs, distances_to, owners_of, patch_round, pooled
from .base.losses import dice, entropy, evened, mined_entropy, weighted_mean
from .base.network import Network, as_map, dense_head
from .base.outlines import Detection, area, doubled, halved, lengthwise, rectangle
from .base.views import TrainingView

# In radii: how far the centre line reaches to each side, how far short of each end it stops, and
# a step along it.
_REACH, _SHORT, _STEP = 0.4, 0.6, 0.7
_UNIT = 12.0  # pixels; a radius is predicted as a multiple of this
_STRAIGHT = 0.85  # A word that fills this much of its rectangle is given as one.
_MOST_STEPS = 200


class TextSnakeConfig(DetectorConfig):
    stride: Literal[1, 2, 4]
    """Pixels to a cell of the maps."""

    def targets(self, view: TrainingView) -> Targets:
        side, stride = len(view.image), self.stride
        region = owners_of(list(map(outline, view.words)), side, stride) >= 0
        shares = np.zeros(region.shape, np.float32)
        discs = np.ones((*region.shape, 3), np.float32)
        for word in view.words:
            path, radii, along = _spine(word)
            patch, centres = patch_round(outline(word), 0, side, stride)
            distances = distances_to(path, centres)
            nearest = distances.argmin(axis=2)
            line = distances.min(axis=2) < np.maximum(_REACH * radii[nearest], 0.6 * stride)
            line &= ((centres - path[0]) @ along[0] > 0) | (nearest > 0)
            line &= ((centres - path[-1]) @ along[-1] < 0) | (nearest < len(along) - 1)
            shares[patch][line] = max(line.sum(), 1) ** -0.5
            discs[patch][line] = np.column_stack((radii, doubled(along)))[nearest[line]]
        region |= shares > 0
        weights = np.maximum(view.counted(stride), region)
        return {"region": region, "shares": shares, "discs": discs, "weights": weights}


def _spine(word: Word) -> tuple[Points, Points, Points]:
    """The centre line without its ends, and the radius and direction of each stretch of it."""
    ribbon = word.polygon
    if ribbon is None or len(ribbon) % 2 or len(ribbon) < 6:
        ribbon = lengthwise(word.quad)
    top, bottom = np.split(ribbon, 2)
    middle = shapely.LineString((top + bottom[::-1]) / 2)
    short = min(_SHORT * area(ribbon) / middle.length / 2, 0.3 * middle.length)
    places = np.linspace(short, middle.length - short, len(top))
    path = shapely.get_coordinates(shapely.line_interpolate_point(middle, places))
    middles, along = (path[1:] + path[:-1]) / 2, np.diff(path, axis=0)
    radii = (distances_to(top, middles).min(axis=1) + distances_to(bottom, middles).min(axis=1)) / 2
    return path, radii.clip(min=1), along / np.linalg.norm(along, axis=1, keepdims=True)


class TextSnake(Detector):
    method = "textsnake"
    presets: ClassVar = {
        "small": TextSnakeConfig(**SMALL, stride=4, floor=0.5, threshold=0.75),
        "paper": TextSnakeConfig(**PAPER, stride=1, floor=0.5, threshold=0.7),
    }
    config: TextSnakeConfig

    def __init__(self, config: TextSnakeConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.network = Network(config, pretrained, dense_head(5, config.stride))

    def forward(self, images: Tensor) -> list[Tensor]:
        """The logits of the region and the centre line, the radius, and the cosine and sine of
        twice the angle."""
        raw = as_map(self.network.head(self.network(images)[0]))
        radii = _UNIT * raw[..., 2:3].clamp(max=5).exp()
        return [torch.cat((raw[..., :2] - 1, radii, raw[..., 3:]), 3)]

    def loss(self, batch: Batch, progress: float) -> Tensor:
        (outputs,), region, weights = self(batch["images"]), batch["region"], batch["weights"]
        line, shares, wanted = batch["shares"] > 0, evened(batch["shares"]), batch["discs"]
        errors = torch.cat(
            (outputs[..., 2:3] / wanted[..., :1] - 1, outputs[..., 3:] - wanted[..., 1:]), 3
        )
        discs = functional.smooth_l1_loss(errors, 0 * errors, reduction="none", beta=0.1).sum(3)
        both = outputs[..., :2].sigmoid().prod(3)
        return (
            2 * mined_entropy(outputs[..., 0], region, weights)
            + 2 * weighted_mean(entropy(outputs[..., 1], line), region * shares)
            + dice(both, line, weights * shares)
            + weighted_mean(discs, line * shares)
        )

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        (outputs,), stride, found = maps, self.config.stride, []
        chances = expit(outputs[..., :2]).prod(axis=2)
        for patch, own in blobs(chances > floor):
            if own.sum() * stride**2 >= 32:
                polygon = _Snake(own, outputs[patch][..., 2:] / (stride, 1, 1)).outline()
                polygon = (polygon + (patch[1].start, patch[0].start) + 0.5) * stride
                box = rectangle(polygon)
                straight = len(polygon) == 4 or area(polygon) > _STRAIGHT * area(box)
                found.append(
                    Detection(box if straight else polygon, pooled(chances[patch][own], stride))
                )
        return found


class _Snake:
    """One centre line, in cells, with whole numbers at their centres."""

    def __init__(self, own: Points, discs: Points) -> None:
        self._cells, self._discs = np.argwhere(own)[:, ::-1].astype(float), discs[own]

    def outline(self) -> Points:
        """Strides from a cell near the middle to each end, and joins the sides of the discs."""
        start = self._cells[np.square(self._cells - self._cells.mean(axis=0)).sum(axis=1).argmin()]
        along = self._disc(start)[1]
        back = [(at, radius, -way) for at, radius, way in self._walk(start, -along)[:0:-1]]
        centres, radii, ways = map(np.array, zip(*back, *self._walk(start, along), strict=True))
        sideways = radii[:, None] * ways[:, ::-1] * (1, -1)
        return np.vstack((centres + sideways, (centres - sideways)[::-1]))

    def _disc(self, point: Points) -> tuple[float, Points]:
        squares = np.square(self._cells - point).sum(axis=1)
        near = squares <= squares.min() + self._discs[squares.argmin(), 0] ** 2 / 2
        radius, *angle = self._discs[near].mean(axis=0)
        return max(float(radius), 0.5), halved(np.array(angle))

    def _walk(self, point: Points, heading: Points) -> list[tuple[Points, float, Points]]:
        """Discs from `point` on. The last one stands at the very end of the word."""
        discs, unseen = [], np.ones(len(self._cells), bool)
        for _ in range(_MOST_STEPS):
            radius, way = self._disc(point)
            heading = way * math.copysign(1, way @ heading)
            normal, step = heading[::-1] * (1, -1), max(_STEP * radius, 1.5)
            ahead, aside = (self._cells - point) @ heading, (self._cells - point) @ normal
            beside = np.abs(aside) < max(radius, 1.5)
            if (here := beside & (np.abs(ahead) < step)).any():
                point = point + aside[here].mean() * normal
            discs.append((point, radius, heading))
            unseen &= ~(here & (ahead < 0))  # A ring would go round for ever.
            further = ahead[beside & unseen & (ahead < 2 * step)].max(initial=0)
            if further < step:
                break
            point = point + step * heading
        return [*discs, (point + (further + 0.5 + _SHORT * radius) * heading, radius, heading)]
