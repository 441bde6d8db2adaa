"""EAST (Zhou et al. 2017): every cell predicts whether it is text, and its whole box."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Literal

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from synthgen.geometry import Points

from ..engine.model import Batch
from .base.config import PAPER, QUICK, SMALL, DetectorConfig, Targets
from .base.detector import Detector
from .base.grids import STRIDE, cell_centres, paint_cells, pooled
from .base.losses import dice, evened, mined_entropy, weighted_mean
from .base.network import Network, as_map, dense_head
from .base.outlines import (
    Detection,
    iou,
    level_first,
    side_lengths,
    strongest_overlapping,
)
from .base.views import TrainingView

_SHRINK = 0.3  # of the shortest side
_UNIT = 16.0  # pixels; distances are predicted as multiples of this
_ANGLE_WEIGHT = 10
_MERGE = 0.35  # intersection over union
_MOST_CELLS = 20_000  # An untrained network calls everything text.


class EastConfig(DetectorConfig):
    geometry: Literal["rbox", "quad"] = "rbox"
    peaked: bool = False
    """Whether a box's score heeds its best cell and its size, or is only the mean of its cells."""

    def targets(self, view: TrainingView) -> Targets:
        return self.targets_of(view.quads, view.counted(STRIDE), np.ones(len(view.words)))

    def targets_of(self, quads: Points, weights: Points, belief: Points) -> Targets:
        """`weights` says how much each background cell counts, and `belief` each quad."""
        quads, owners = level_first(quads), np.full(weights.shape, -1, np.int32)
        lengths = side_lengths(quads)
        directions = (np.roll(quads, -1, axis=1) - quads) / (lengths[..., None] + 1e-6)
        inwards = directions - np.roll(directions, 1, axis=1)
        for number, core in enumerate(quads + _SHRINK * lengths.min(1)[:, None, None] * inwards):
            paint_cells(owners, core, number)
        text = owners >= 0
        own, centres = owners[text], cell_centres(text)
        geometry = np.ones((*text.shape, 5 if self.geometry == "rbox" else 8), np.float32)
        offsets = quads[own] - centres[:, None]
        geometry[text] = to_rbox(offsets) if self.geometry == "rbox" else offsets.reshape(-1, 8)
        shares, trust = np.zeros((2, *text.shape), np.float32)
        # Large boxes have many more cells, but should not count for many more.
        shares[text] = np.bincount(own)[own] ** -0.5
        whole = ((quads > -STRIDE) & (quads < STRIDE * (len(text) + 1))).all(axis=(1, 2))
        trust[text], weights[text] = (whole * belief)[own], belief[own]
        return {"shares": shares, "weights": weights, "geometry": geometry, "trust": trust}


class East(Detector):
    method = "east"
    presets: ClassVar = {
        "small": EastConfig(**SMALL, peaked=True, floor=0.6, threshold=0.9),
        "quick": EastConfig(**QUICK, peaked=True, floor=0.6, threshold=0.9),
        "paper": EastConfig(**PAPER, peaked=True, floor=0.6, threshold=0.8),
    }
    config: EastConfig

    def __init__(self, config: EastConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        values = 6 if config.geometry == "rbox" else 9
        self.network = Network(config, pretrained, dense_head(values, STRIDE))

    def forward(self, images: Tensor) -> list[Tensor]:
        return [self.boxes(self.network(images)[0])]

    def boxes(self, features: Tensor) -> Tensor:
        """The score's logit, then pixels to the top, right, bottom and left and the angle, or for
        QUAD the offsets to the corners."""
        raw = as_map(self.network.head(features))
        logit = raw[..., :1] - 2
        if self.config.geometry == "rbox":
            return torch.cat((logit, _UNIT * raw[..., 1:5].clamp(max=5).exp(), raw[..., 5:] / 4), 3)
        return torch.cat((logit, _UNIT * raw[..., 1:].clamp(-5, 5).sinh()), 3)

    def loss(self, batch: Batch, progress: float) -> Tensor:
        return box_loss(self(batch["images"])[0], batch)

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        return decode_boxes(maps[0], floor, self.config.peaked)


def box_loss(outputs: Tensor, batch: Batch) -> Tensor:
    logits, found, wanted = outputs[..., 0], outputs[..., 1:], batch["geometry"]
    text, shares, weights = batch["shares"] > 0, evened(batch["shares"]), batch["weights"]
    if found.shape[3] == 8:
        quads = wanted.unflatten(3, (4, 2))
        shortest = (quads - quads.roll(1, 3)).norm(dim=4).amin(3, keepdim=True).clamp(min=4)
        errors = (
            functional.smooth_l1_loss(
                found / shortest, wanted / shortest, reduction="none", beta=0.1
            ).mean(3)
            * 2
        )
    else:
        shared = _area(torch.minimum(found, wanted))
        overlap = (shared + 1) / (_area(found) + _area(wanted) - shared + 1)
        errors = -overlap.log() + _ANGLE_WEIGHT * (1 - (found[..., 4] - wanted[..., 4]).cos())
    score = 2 * mined_entropy(logits, text, weights * shares) + dice(
        logits.sigmoid(), text, weights
    )
    return score + weighted_mean(errors, shares * batch["trust"])


def _area(sides: Tensor) -> Tensor:
    return (sides[..., 0] + sides[..., 2]) * (sides[..., 1] + sides[..., 3])


def _axes(angles: Points) -> Points:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack((cos, sin, -sin, cos), 1).reshape(-1, 2, 2)


def to_rbox(offsets: Points) -> Points:
    """From a cell's offsets to a quad's corners: the rectangle round it, along its longer edges."""
    a, b, c, d = offsets.transpose(1, 2, 0)
    along, down = b - a + c - d, d - a + c - b
    level = np.hypot(*along) >= np.hypot(*down)
    angles = np.where(level, np.arctan2(along[1], along[0]), np.arctan2(-down[0], down[1]))
    xs, ys = (offsets @ _axes(angles).mT).T
    sides = np.stack((-ys.min(0), xs.max(0), ys.max(0), -xs.min(0)), 1).clip(min=0.5)
    return np.column_stack((sides, angles))


def to_offsets(geometry: Points) -> Points:
    if geometry.shape[1] == 8:
        return geometry.reshape(-1, 4, 2)
    level = geometry[:, [[3, 0], [1, 0], [1, 2], [3, 2]]] * ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return np.asarray(level @ _axes(geometry[:, 4]))


def decode_boxes(outputs: Points, floor: float, peaked: bool) -> list[Detection]:
    """Locality-aware NMS, first half: one averaged quad for each group of cells that agree."""
    chances = expit(outputs[..., 0].astype(float))
    if (chances > floor).sum() > _MOST_CELLS:
        floor = np.sort(chances, axis=None)[-_MOST_CELLS]
    if not (chosen := chances > floor).any():
        return []
    cells, scores = cell_centres(chosen), chances[chosen]
    quads = cells[:, None] + to_offsets(outputs[chosen][:, 1:])
    # Along the rows first, where one comparison a cell is enough; then the rows with each other.
    runs = np.cumsum([0, *(iou(a, b) < _MERGE for a, b in pairwise(quads.astype(np.float32)))])
    rows = _means(quads, np.broadcast_to(scores[:, None], quads.shape[:2]), runs)
    owners = strongest_overlapping(list(rows), np.bincount(runs, scores), _MERGE)
    groups = np.unique(owners, return_inverse=True)[1][runs]

    # No cell sees both ends of a long word, so each corner is taken from the cells nearest to it.
    rough = _means(quads, np.ones(quads.shape[:2]), groups)
    outwards = rough - rough.mean(axis=1, keepdims=True)
    outwards /= np.linalg.norm(outwards, axis=2, keepdims=True) + 1e-6
    reach = (outwards[groups] * cells[:, None]).sum(axis=2)
    furthest = np.full(rough.shape[:2], -np.inf)
    np.maximum.at(furthest, groups, reach)
    spread = 0.5 * side_lengths(rough).min(axis=1)[groups, None] + 1
    merged = _means(quads, scores[:, None] * np.exp((reach - furthest[groups]) / spread), groups)
    each = np.split(scores[groups.argsort()], np.bincount(groups).cumsum()[:-1])
    return [
        Detection(quad, pooled(own, STRIDE) if peaked else float(own.mean()))
        for quad, own in zip(merged, each, strict=True)
    ]


def _means(quads: Points, weights: Points, groups: Points) -> Points:
    """Each group's mean quad, with a weight for every corner."""
    sums = np.zeros((groups.max() + 1, 4, 3))
    np.add.at(sums, groups, np.dstack((quads * weights[..., None], weights)))
    return sums[..., :2] / sums[..., 2:]
