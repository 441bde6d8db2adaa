"""The CRNN network and its loss."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import ClassVar

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.datasets.crops import cut_words
from synthgen.geometry import Mask
from synthgen.sample import Kind, Sample, decode

from ..model import Batch, Model, Scores
from ..text_metrics import score_texts
from .config import LARGE_CHARSET, CrnnConfig
from .decoding import Lexicon, best_path

_ANCHORED = 0.5  # share of the run
_NEGATIVES = 768
_COLUMNS_AT_ONCE = 16_384  # pixels; bounds the memory that reading long lines takes


class Crnn(Model):
    method, kind, headline = "crnn", "words", "word_accuracy"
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
        self.context = nn.LSTM(features, config.hidden, config.layers, bidirectional=True)
        self.merge = nn.Linear(2 * config.hidden, features)
        self.head = nn.Linear(features, len(config.charset) + 1)

    def features(self, images: Tensor) -> Tensor:
        x = images.float()[:, None]
        x = x - x.mean((2, 3), keepdim=True)
        x = x / (x.square().mean((2, 3), keepdim=True).sqrt() + 4)
        columns: Tensor = self.convolutions(x).squeeze(2).permute(2, 0, 1)
        context: Tensor = self.merge(self.context(columns)[0])
        return columns + context

    def forward(self, images: Tensor) -> Tensor:
        """Grey levels (batch, 32, width) to log-probabilities (step, batch, class)."""
        scores: Tensor = self.head(self.features(images))
        return scores.float().log_softmax(2)

    def loss(self, batch: Batch, progress: float) -> Tensor:
        classes, (steps, rows, anchored) = batch["classes"], batch["anchors"].T
        if len(self.config.charset) < LARGE_CHARSET:
            scores = self(batch["images"])
        else:
            scores, renumbered = self._sampled_scores(self.features(batch["images"]), classes)
            classes, anchored = renumbered[classes], renumbered[anchored]
        lengths = batch["lengths"]
        frames = torch.full_like(lengths, len(scores))
        loss = functional.ctc_loss(
            scores, classes, frames, lengths, reduction="sum", zero_infinity=True
        )
        # Character boxes say where each class is, which spares CTC its long search.
        loss = loss - max(1 - progress / _ANCHORED, 0) * scores[steps, rows, anchored].sum()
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

    def start_from(self, other: Model) -> None:
        super().start_from(other)
        if isinstance(other, Crnn) and other.head.in_features == self.head.in_features:
            shared = [char for char in other.config.charset if char in self.config.classes]
            ours, theirs = ([0, *map(m.config.classes.get, shared)] for m in (self, other))
            with torch.no_grad():
                self.head.weight[ours] = other.head.weight[theirs]
                self.head.bias[ours] = other.head.bias[theirs]

    @torch.inference_mode()
    def read(self, crops: Sequence[Mask], lexicon: Sequence[str] = ()) -> list[tuple[str, float]]:
        """Each grey crop's text and confidence: the best path, or the likeliest of `lexicon`."""
        greedy = partial(best_path, charset=self.config.charset)
        decoder = Lexicon(lexicon, self.config.classes).likeliest if lexicon else greedy
        fitted = [self.config.fit(crop) for crop in crops]
        by_width = defaultdict(list)
        for number, pixels in enumerate(fitted):
            by_width[pixels.shape[1]].append(number)
        found: dict[int, tuple[str, float]] = {}
        for width, numbers in by_width.items():
            size = _COLUMNS_AT_ONCE // width
            for some in (numbers[at : at + size] for at in range(0, len(numbers), size)):
                images = torch.from_numpy(np.stack([fitted[number] for number in some]))
                scores = self(images.to(self.device)).cpu().unbind(1)
                found.update(zip(some, map(decoder, scores), strict=True))
        return [found[number] for number in range(len(crops))]

    def evaluate(
        self, samples: Iterable[Sample], kind: Kind, lexicon: Sequence[str] = ()
    ) -> Scores:
        if kind == "scenes":
            samples = (crop for scene in samples for crop in cut_words(scene, 0.1, Counter()))
        return score_texts(self._pairs(iter(samples), lexicon))

    def _pairs(
        self, samples: Iterator[Sample], lexicon: Sequence[str]
    ) -> Iterator[tuple[str, str]]:
        while some := list(islice(samples, 256)):
            crops = [decode(sample.encoded, cv2.IMREAD_GRAYSCALE) for sample in some]
            for sample, (text, _) in zip(some, self.read(crops, lexicon), strict=True):
                yield sample.label, text

    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        ((_, text),) = self._pairs(iter([sample]), ())
        return replace(sample, label=text, lines=[], words=[])
