"""EAST as a whole: training, and finding boxes in a picture."""

from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

import cv2
import numpy as np
import torch
from torch import Tensor

from synthgen.geometry import Image
from synthgen.sample import Kind, Sample, Word

from ..box_metrics import score_boxes
from ..model import Batch, Detector, Scores
from .boxes import Found, merge_neighbours, shortest_sides, suppress
from .config import EastConfig
from .loss import detection_loss
from .network import Network, cell_centres, to_quads
from .views import CROP_BORDER, CROP_HEIGHT, Level, boxes_of, framed

_MERGE, _SUPPRESS = 0.35, 0.2  # intersection over union
_MOST_CELLS = 20_000
# Pixels across. With several scales, each answers for the text that it sees at a good size.
_SMALLEST, _LARGEST = 20, 72


class East(Detector):
    method, kind, headline = "east", "scenes", "f1"
    presets: ClassVar = {
        "small": EastConfig(
            backbone="resnet18.a1_in1k",
            merges=(96, 48),
            frozen=("conv1", "bn1", "layer1"),
            side=256,
            threshold=0.9,
            scales=(1, 0.5, 0.25),
            batch_size=8,
            learning_rate=2e-3,
        ),
        "paper": EastConfig(
            backbone="resnet50.a1_in1k",
            merges=(128, 64, 32),
            side=512,
            batch_size=24,
            learning_rate=5e-4,
        ),
    }
    config: EastConfig

    def __init__(self, config: EastConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.network = Network(config, pretrained and config.pretrained)

    def forward(self, images: Tensor) -> Tensor:
        outputs: Tensor = self.network(images)
        return outputs

    def loss(self, batch: Batch, progress: float) -> Tensor:
        return detection_loss(self(batch["images"]), batch)

    def decode(self, outputs: Tensor, threshold: float) -> Found:
        """One picture's boxes."""
        scores = outputs[..., 0].sigmoid()
        # An untrained network calls everything text.
        floor = scores.flatten().topk(min(_MOST_CELLS, scores.numel())).values[-1].item()
        chosen = scores > max(0.75 * threshold, floor)
        centres = cell_centres(*chosen.nonzero().T)
        parts = to_quads(outputs[chosen][:, 1:], centres), scores[chosen], centres
        each, sureness, cells = (part.double().cpu().numpy() for part in parts)
        quads, means = merge_neighbours(each, sureness, cells, _MERGE)
        return suppress(Found(quads[means > threshold], means[means > threshold]), _SUPPRESS)

    @torch.inference_mode()
    def detect(self, image: Image, kind: Kind = "scenes", threshold: float | None = None) -> Found:
        threshold = threshold or self.config.threshold
        if kind == "words":
            tile, scale = framed(image, CROP_HEIGHT - 4, 4096)
            quads, scores = self._search(tile, threshold)
            return Found((quads - CROP_BORDER) / scale, scores)
        own = np.array(image.shape[1::-1])
        scales, parts = self.config.scales, []
        for factor in scales:
            size = np.maximum(own * factor * min(self.config.longest / own.max(), 1), 1).round()
            method = cv2.INTER_AREA if size[0] < own[0] else cv2.INTER_LINEAR
            resized = cv2.resize(image, size.astype(int).tolist(), interpolation=method)
            quads, scores = self._search(resized, threshold)
            across = shortest_sides(quads)
            kept = ((across > _SMALLEST) | (factor == scales[0])) & (
                (across < _LARGEST) | (factor == scales[-1])
            )
            parts.append((quads[kept] * own / size, scores[kept]))
        return suppress(Found(*map(np.concatenate, zip(*parts, strict=True))), _SUPPRESS)

    def _search(self, image: Image, threshold: float) -> Found:
        height, width = image.shape[:2]
        padded = cv2.copyMakeBorder(image, 0, -height % 32, 0, -width % 32, cv2.BORDER_REPLICATE)
        return self.decode(self(torch.from_numpy(padded)[None].to(self.device))[0], threshold)

    def find_words(self, image: Image, kind: Kind = "scenes") -> list[Word]:
        return [Word("", quad) for quad in self.detect(image, kind).quads]

    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        return replace(sample, label="", lines=[], words=self.find_words(sample.image, kind))

    def evaluate(self, samples: Iterable[Sample], kind: Kind, protocol: str = "iou") -> Scores:
        pairs = (
            (truths(s, kind, self.config.level), self.annotate(s, kind).words) for s in samples
        )
        return score_boxes(pairs, protocol)


def truths(sample: Sample, kind: Kind, level: Level) -> list[Word]:
    quads, ignored = boxes_of(sample, kind, level)
    return [Word("", quad) for quad in quads] + [Word("", quad, ignore=True) for quad in ignored]
