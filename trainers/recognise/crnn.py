"""CRNN (Shi et al. 2015): convolutions, a bidirectional LSTM and CTC."""

import math
from typing import Annotated, ClassVar, Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from ..engine.model import Batch, Signature, Width, noise
from ..engine.precision import Lstm
from .base import Recogniser
from .config import HEIGHT, RecogniserConfig
from .ctc import decode_ctc, steps_needed
from .lexicon import Lexicon

LARGE_CHARSET = 1000
_ANCHORED = 0.5  # share of the run
_NEGATIVES = 768


def guidance(progress: float) -> float:
    """How far the data's boxes steer the network: wholly at first, and not at all from halfway."""
    return max(1 - progress / _ANCHORED, 0)


def standardised(images: Tensor) -> Tensor:
    """Grey levels (batch, row, column) as (batch, 1, row, column), each of one mean and spread."""
    x = images.float()[:, None]
    x = x - x.mean((2, 3), keepdim=True)
    return x / (x.square().mean((2, 3), keepdim=True).sqrt() + 4)


class CrnnConfig(RecogniserConfig):
    channels: Annotated[tuple[Width, ...], Field(min_length=6, max_length=12)]
    """Of each convolution. The last one folds the remaining height away."""
    hidden: Width
    """Units in each direction of an LSTM layer."""
    layers: Annotated[int, Field(ge=1, le=16)]
    stride: Literal[4, 8] = 4
    """Pixels of width for each step of the sequence."""

    def least_width(self, text: str) -> int:
        return self.stride * steps_needed(text)


class Crnn(Recogniser):
    method = "crnn"
    on_host = ("lengths",)
    presets: ClassVar = {
        "small": CrnnConfig(
            channels=(16, 32, 64, 80, 128, 192),
            hidden=96,
            layers=1,
            batch_size=48,
            learning_rate=4e-3,
        ),
        "small-cjk": CrnnConfig(
            channels=(16, 40, 64, 96, 192, 256),
            hidden=64,
            layers=1,
            stride=8,
            batch_size=32,
            learning_rate=4e-3,
        ),
        "paper": CrnnConfig(
            channels=(64, 128, 256, 256, 512, 512, 512),
            hidden=256,
            layers=2,
            batch_size=256,
            learning_rate=1e-3,
        ),
    }
    config: CrnnConfig

    def __init__(self, config: CrnnConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        *widths, features = config.channels
        pools = {0: (2, 2), 1: (2, 2), 3: (2, config.stride // 4), len(widths) - 1: (2, 1)}
        layers: list[nn.Module] = []
        for number, (before, after) in enumerate(zip((1, *widths), widths, strict=False)):
            layers.append(nn.Conv2d(before, after, 3, padding=1, bias=False))
            # Pooling first leaves the normalisation a quarter of the work.
            layers += [nn.MaxPool2d(pools[number])] if number in pools else []
            layers += [nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
        layers.append(nn.Conv2d(widths[-1], features, (2, 3), padding=(0, 1), bias=False))
        self.convolutions = nn.Sequential(*layers, nn.BatchNorm2d(features), nn.ReLU(inplace=True))
        self.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.context = Lstm(features, config.hidden, config.layers, bidirectional=True)
        self.merge = nn.Linear(2 * config.hidden, features)
        self.head = nn.Linear(features, len(config.charset) + 1)

    def features(self, crops: Tensor) -> Tensor:
        """Standardised crops to (step, batch, feature)."""
        columns: Tensor = self.convolutions(crops).squeeze(2).permute(2, 0, 1)
        context: Tensor = self.merge(self.context(columns)[0])
        return columns + context

    def forward(self, images: Tensor) -> Tensor:
        """Grey levels (batch, 32, width) to log-probabilities (step, batch, class)."""
        scores: Tensor = self.head(self.features(standardised(images)))
        return scores.float().log_softmax(2)

    def loss(self, batch: Batch, progress: float) -> Tensor:
        return self.ctc_loss(self.features(standardised(batch["images"])), batch, progress)

    def ctc_loss(self, features: Tensor, batch: Batch, progress: float) -> Tensor:
        classes, (columns, rows, anchored) = batch["classes"], batch["anchors"].T
        steps = columns // self.config.stride
        if len(self.config.charset) < LARGE_CHARSET:
            scores = self.head(features).float().log_softmax(2)
        else:
            scores, renumbered = self._sampled_scores(features, classes)
            classes, anchored = renumbered[classes], renumbered[anchored]
        lengths = batch["lengths"]
        frames = torch.full_like(lengths, len(scores))
        loss = functional.ctc_loss(
            scores, classes, frames, lengths, reduction="sum", zero_infinity=True
        )
        # Character boxes say where each class is, which spares CTC its long search.
        loss = loss - guidance(progress) * scores[steps, rows, anchored].sum()
        per_character: Tensor = loss / lengths.sum()
        return per_character

    def _sampled_scores(self, features: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """A softmax over the batch's classes and a sample of the rest, and their new numbers."""
        total = self.head.out_features
        present = torch.zeros(total, dtype=torch.bool, device=classes.device)
        present[classes] = present[0] = True
        absent = (~present).nonzero()[:, 0]
        negatives = absent[torch.randperm(len(absent), device=absent.device)[:_NEGATIVES]]
        chosen = torch.cat((present.nonzero()[:, 0], negatives))
        # Each negative stands for several.
        boost = math.log(max(len(absent) / _NEGATIVES, 1)) * ~present[chosen]
        scores = functional.linear(
            features, self.head.weight[chosen], self.head.bias[chosen] + boost
        )
        return scores.float().log_softmax(2), present.cumsum(0) - 1

    def decode(self, images: Tensor, lexicon: Lexicon | None) -> list[tuple[str, float]]:
        return decode_ctc(self(images), self.config.charset, lexicon)

    def signature(self) -> Signature:
        axes = {"images": {0: "batch", 2: "width"}, "outputs": {0: "step", 1: "batch"}}
        return Signature((noise(1, HEIGHT, 96),), (noise(3, HEIGHT, 160),), axes)
