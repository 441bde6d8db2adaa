"""DB (Liao et al. 2020): a shrunk region and a threshold map, joined by a steep sigmoid."""

import math
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import cv2
import numpy as np
import shapely
from pydantic import Field
from scipy.special import expit
from torch import Tensor

from synthgen.geometry import Points

from ..engine.model import Batch
from ..metrics.boxes import outline
from .base.config import PAPER, SMALL, DetectorConfig, Targets
from .base.detector import Detector
from .base.grids import blobs, distances_to, inside, paint_cells, patch_round, pooled
from .base.losses import dice, evened, mined_entropy, weighted_mean
from .base.network import Network, as_map, dense_head
from .base.outlines import Detection, area, rectangle, side_lengths
from .base.views import TrainingView

_STEEPNESS = 50
_LOW, _HIGH = 0.3, 0.7  # of the threshold map: far from a word's edge, and on it
_PROBABILITY_WEIGHT, _THRESHOLD_WEIGHT = 5, 10
_STRAIGHT = 0.7  # A region that fills this much of its rectangle is taken for one.
_LEAST_AREA = 12  # pixels of a shrunk region


class DbConfig(DetectorConfig):
    stride: Literal[1, 2, 4]
    """Pixels to a cell of the maps."""
    shrink: Annotated[float, Field(gt=0, lt=1)]
    """The paper's r: a word's edge moves in by its area times 1 - r * r, over its perimeter."""

    def targets(self, view: TrainingView) -> Targets:
        weights = view.counted(self.stride)
        shares, nearness = np.zeros((2, *weights.shape), np.float32)
        for polygon in map(outline, view.words):
            inset = area(polygon) * (1 - self.shrink**2) / side_lengths(polygon).sum()
            patch, centres = patch_round(polygon, inset, len(view.image), self.stride)
            depth = distances_to(np.vstack((polygon, polygon[:1])), centres).min(axis=2) / inset
            core = (depth > 1) & inside(polygon, centres)
            if core.any():
                shares[patch][core], weights[patch][core] = core.sum() ** -0.5, 1
            else:
                paint_cells(weights, polygon, 0, self.stride)
            nearness[patch] = np.maximum(nearness[patch], 1 - depth)
        return {"shares": shares, "weights": weights, "nearness": nearness}


class Db(Detector):
    method = "db"
    presets: ClassVar = {
        "small": DbConfig(**SMALL, stride=2, shrink=0.6, floor=0.5, threshold=0.8),
        "paper": DbConfig(**PAPER, stride=1, shrink=0.4, floor=0.3, threshold=0.6),
    }
    config: DbConfig

    def __init__(self, config: DbConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.network = Network(config, pretrained, dense_head(2, config.stride))

    def forward(self, images: Tensor) -> list[Tensor]:
        """The logits of the shrunk region and of the threshold."""
        return [as_map(self.network.head(self.network(images)[0])) - 1]

    def loss(self, batch: Batch, progress: float) -> Tensor:
        (outputs,), weights, nearness = self(batch["images"]), batch["weights"], batch["nearness"]
        (chances, thresholds), text = outputs.sigmoid().unbind(3), batch["shares"] > 0
        binary = (_STEEPNESS * (chances - thresholds)).sigmoid()
        errors = (thresholds - _LOW - (_HIGH - _LOW) * nearness).abs()
        shares = weights * evened(batch["shares"])
        return (
            _PROBABILITY_WEIGHT * mined_entropy(outputs[..., 0], text, shares)
            + dice(binary, text, shares)
            + _THRESHOLD_WEIGHT * weighted_mean(errors, weights * (text | (nearness > 0)))
        )

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        stride = self.config.stride
        chances = cv2.resize(expit(maps[0][..., 0]), None, fx=stride, fy=stride)
        return [
            Detection(
                self._grown(own) + (patch[1].start, patch[0].start),
                pooled(chances[patch][own], 1),
            )
            for patch, own in blobs(chances > floor)
            if own.sum() >= _LEAST_AREA
        ]

    def _grown(self, region: Points) -> Points:
        """Undoes the shrinking. The paper's fixed ratio would leave long words too thin."""
        contours, _ = cv2.findContours(
            region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        edge = shapely.LineString(np.vstack((contours[0][:, 0], contours[0][0])) + 0.5)
        core = shapely.Polygon(edge.buffer(0.5, quad_segs=1).exterior).simplify(1)
        box, size = shapely.Polygon(rectangle(shapely.get_coordinates(core))), int(region.sum())
        straight = size > _STRAIGHT * box.area
        core = box if straight else core
        # The inset d of a rectangle solves d (length + 8d) = kept (size + length d + 4dd).
        kept = 1 - self.config.shrink**2
        a, b = 8 - 4 * kept, (1 - kept) * core.length
        inset = (math.sqrt(b * b + 4 * a * kept * size) - b) / (2 * a)
        # The rectangle is a little larger than the region in it.
        grown = core.buffer(
            inset - (core.area - size) / core.length, join_style="mitre", mitre_limit=2
        )
        points = shapely.get_coordinates(grown.exterior)[:-1]
        return rectangle(points) if straight or len(points) <= 4 else np.asarray(points)
