"""RARE (Shi et al. 2016): fiducial points, a thin-plate spline, and an attention decoder."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from synthgen.sample import Sample

from ..engine.model import Batch, Signature, Width, noise
from .attention import Decoder
from .config import HEIGHT, Example
from .crnn import Crnn, CrnnConfig, guidance, standardised
from .lexicon import Lexicon
from .reading_order import to_logical
from .spline import Straightener, straightened_places, text_outline

_EXPORTED_STEPS = 32
_SPELLINGS_AT_ONCE = 512
_PAST_THE_END = -100  # what cross_entropy ignores
_POINTS_WEIGHT, _KINK_WEIGHT, _ATTENTION_WEIGHT = 4, 0.25, 0.5


class RareConfig(CrnnConfig):
    locator: Annotated[tuple[Width, ...], Field(min_length=2, max_length=5)]
    """Channels of each convolution that looks for the fiducial points."""
    fiducials: Annotated[int, Field(ge=6, le=64, multiple_of=2)] = 20
    decoder: Width
    """Units of the decoder's state."""

    detail: ClassVar = 2
    spare_width: ClassVar = 64

    def example(self, sample: Sample) -> Example:
        example, outline = super().example(sample), text_outline(sample, self.fiducials // 2)
        if outline is None or self.is_turned(sample.width, sample.height):
            return example
        centres: list[float] = []
        if example.centres:
            quads = np.array([char.quad for word in sample.words for char in word.chars])
            centres = straightened_places(outline, quads.mean(axis=1)).tolist()
        outline = 2 * outline.reshape(-1, 2) / (sample.width, sample.height) - 1
        return example._replace(centres=centres, outline=outline)

    def collate(self, examples: list[Example]) -> Batch:
        points = np.full((len(examples), self.fiducials, 2), np.nan, np.float32)
        spelt = _spelt([example.classes for example in examples])
        centres = np.full(spelt.shape, np.nan, np.float32)
        for row, example in enumerate(examples):
            count = len(example.classes)  # With no boxes, even spacing is a fair first guess.
            centres[:count, row] = example.centres or (np.arange(count) + 0.5) / count
            if example.outline is not None:
                points[row] = example.outline
        known = {"points": torch.from_numpy(points), "centres": torch.from_numpy(centres)}
        return super().collate(examples) | known | {"spelt": spelt}


class Rare(Crnn):
    """CRNN's network encodes the straight crop. One output layer serves its CTC, which only helps
    to train, and the decoder."""

    method = "rare"
    presets: ClassVar = {
        "small": RareConfig(
            **Crnn.presets["small"].model_dump(), locator=(8, 16, 32, 64), fiducials=12, decoder=64
        ),
        "paper": RareConfig(
            **Crnn.presets["paper"].model_dump(), locator=(64, 128, 256, 512), decoder=256
        ),
    }
    config: RareConfig

    def __init__(self, config: RareConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.straightener = Straightener(config.locator, config.fiducials // 2)
        self.decoder = Decoder(self.head.in_features, config.decoder, self.head.out_features)

    def loss(self, batch: Batch, progress: float) -> Tensor:
        crops, guided = standardised(batch["images"]), guidance(progress)
        points = self.straightener.locate(crops)
        # Boxes, where the data has them, teach the points; at first they also stand in for them.
        known = batch["points"].isfinite()
        wanted = batch["points"].where(known, points.detach())
        columns = self.features(self.straightener(crops, points.lerp(wanted, guided)))
        # Elsewhere, a reader that knows nothing yet would crumple the crop.
        kinks = (points * ~known).unflatten(1, (2, -1)).diff(n=2, dim=2)
        misplaced = (wanted - points).abs().mean() + _KINK_WEIGHT * kinks.abs().mean()
        scores, weights = self._forced(columns, batch["spelt"])
        reading = functional.cross_entropy(scores.flatten(0, 1), batch["spelt"].flatten())
        # At first the attention is shown where each character is, too.
        places = (torch.arange(len(columns), device=self.device) + 0.5) / len(columns)
        away = ((places - batch["centres"][..., None]).abs() * len(columns) - 1).clamp(0, 3)
        straying = (weights * away.nan_to_num()).sum() / batch["lengths"].sum()
        helps = _POINTS_WEIGHT * misplaced + _ATTENTION_WEIGHT * guided * straying
        total: Tensor = reading + self.ctc_loss(columns, batch, progress) + helps
        return total

    def _encode(self, images: Tensor) -> Tensor:
        crops = standardised(images)
        return self.features(self.straightener(crops, self.straightener.locate(crops)))

    def _forced(self, columns: Tensor, spelt: Tensor) -> tuple[Tensor, Tensor]:
        """Scores (step, batch, class) and attention, with each step told the character before."""
        memory, state = self.decoder.start(columns)
        seen, weights = [], []
        for previous in self.decoder.embedding(functional.pad(spelt[:-1].clamp(0), (0, 0, 1, 0))):
            state = self.decoder(memory, state, previous)
            seen.append(torch.cat((state.glimpse, state.hidden), 1))
            weights.append(state.weights)
        return self.head(self.decoder.merge(torch.stack(seen))).float(), torch.stack(weights)

    def _greedy(self, columns: Tensor) -> Iterator[Tensor]:
        """Each step's log-probabilities, with the step told its own choice before."""
        memory, state = self.decoder.start(columns)
        chosen = torch.zeros_like(columns[0, :, 0], dtype=torch.long)
        while True:
            state = self.decoder(memory, state, self.decoder.embedding(chosen))
            seen = torch.cat((state.glimpse, state.hidden), 1)
            scores = self.head(self.decoder.merge(seen)).float().log_softmax(1)
            chosen = scores.argmax(1)
            yield scores

    def forward(self, images: Tensor) -> Tensor:
        """Grey levels (batch, 64, width) to log-probabilities (step, batch, class).

        Those after a text's end are 0: they mean nothing, and rounding errors would grow in them.
        """
        scores = torch.stack(list(islice(self._greedy(self._encode(images)), _EXPORTED_STEPS)))
        ends = (scores.argmax(2, keepdim=True) == 0).float()
        return scores * (ends.cumsum(0) == ends)

    def decode(self, images: Tensor, lexicon: Lexicon | None) -> list[tuple[str, float]]:
        columns = self._encode(images)
        if lexicon:
            return [self._likeliest(own, lexicon) for own in columns.split(1, 1)]
        steps, ended = [], torch.zeros(len(images), dtype=torch.bool, device=self.device)
        for scores in islice(self._greedy(columns), len(columns)):
            best, chosen = scores.max(1)
            steps.append((best * ~ended, chosen * ~ended))
            if (ended := ended | (chosen == 0)).all():
                break
        chances, paths = (torch.stack(part, 1) for part in zip(*steps, strict=True))
        texts = ("".join(self.config.charset[n - 1] for n in path if n) for path in paths.tolist())
        confidences = chances.sum(1).exp().tolist()
        return [(to_logical(t.strip()), c) for t, c in zip(texts, confidences, strict=True)]

    def _likeliest(self, columns: Tensor, lexicon: Lexicon) -> tuple[str, float]:
        costs = []
        for start in range(0, len(lexicon.spellings), _SPELLINGS_AT_ONCE):
            spelt = _spelt(lexicon.spellings[start : start + _SPELLINGS_AT_ONCE]).to(self.device)
            scores, _ = self._forced(columns.expand(-1, spelt.shape[1], -1), spelt)
            costs.append(functional.cross_entropy(scores.mT, spelt, reduction="none").sum(0))
        least, number = torch.cat(costs).min(0)
        return lexicon.words[int(number)], (-least).exp().item()

    def signature(self) -> Signature:
        axes = {"images": {0: "batch", 2: "width"}, "outputs": {1: "batch"}}
        return Signature((noise(2, 2 * HEIGHT, 192),), (noise(3, 2 * HEIGHT, 320),), axes)


def _spelt(spellings: list[list[int]]) -> Tensor:
    """(step, batch): each one's classes, and then the end."""
    each = [torch.tensor([*classes, 0]) for classes in spellings]
    return pad_sequence(each, padding_value=_PAST_THE_END)
