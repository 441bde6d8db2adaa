"""FOTS (Liu et al. 2018): EAST's boxes, and CTC on turned strips of the same features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated, ClassVar, Self

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from synthgen.rng import Rng
from synthgen.sample import Kind, Word

from ..engine.mixture import Mixture
from ..engine.model import Batch, Scores, Signature, Width, noise
from ..engine.precision import Lstm
from ..metrics.boxes import score_boxes
from ..recognise.ctc import decode_ctc, steps_needed
from ..recognise.lexicon import Lexicon
from ..recognise.reading_order import to_visual
from .base.config import PAPER, SMALL
from .base.detector import Results
from .base.grids import STRIDE
from .base.network import convolution
from .base.outlines import Detection, level_first, side_lengths, thickness
from .base.views import truths
from .east import East, EastConfig, box_loss

_ROWS = 8  # of a strip
_MARGIN = 0.06  # of a strip's height, all round; a little less at the ends
_JITTER = 0.06  # of a word's thickness: found boxes are not true ones
_LEGIBLE = 10  # pixels thick
_WORDS_PER_VIEW = 6


class FotsConfig(EastConfig):
    charset: str = ""
    """The characters that it reads. Empty: all those of the data."""
    columns: Annotated[int, Field(ge=8, le=512)]
    """Of a strip, to which every word is stretched. A letter needs one or two."""
    reading: tuple[Width, Width, Width]
    """Channels of the convolutions that read a strip."""
    hidden: Width
    """Units in each direction of the LSTM."""

    @property
    def classes(self) -> dict[str, int]:
        return {char: number for number, char in enumerate(self.charset, 1)}

    def fitted_to(self, mixture: Mixture) -> Self:
        seen = self.charset or sorted(
            {char for label in mixture.labels() for char in label} - {"\n"}
        )
        return self.changed({"charset": "".join(seen)})

    def batches(self, mixture: Mixture, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        stream, classes = self.views(mixture, self.level, rng, dropped), self.classes
        jitter = np.random.default_rng(rng.getrandbits(32))
        while True:
            some, words = list(islice(stream, self.batch_size)), []
            for number, view in enumerate(some):
                for word in filter(self._is_legible, view.words):
                    text = to_visual(word.text)
                    if not classes.keys() >= set(text):
                        dropped["a word is only found: a character is not in the charset"] += 1
                    elif steps_needed(text) > self.columns:
                        dropped["a word is only found: it needs more model.columns"] += 1
                    else:
                        quad = word.quad + jitter.normal(0, _JITTER * thickness(word.quad), (4, 2))
                        words.append((number, quad, [classes[char] for char in text]))
            words = rng.sample(words, min(len(words), _WORDS_PER_VIEW * len(some)))
            yield self.batch(some) | {
                "pictures": torch.tensor([number for number, _, _ in words]),
                "quads": torch.tensor(np.array([quad for _, quad, _ in words])).float(),
                "classes": torch.tensor([number for *_, own in words for number in own]),
                "lengths": torch.tensor([len(own) for *_, own in words]),
            }

    def _is_legible(self, word: Word) -> bool:
        """Whole, large enough, and not running downwards."""
        across, down = side_lengths(word.quad)[:2]
        whole = ((word.quad > 0) & (word.quad < self.side)).all()
        return bool(
            word.text and whole and down > _LEGIBLE and (len(word.text) < 3 or down < 1.5 * across)
        )


class _Strips(nn.Module):
    """RoIRotate, then convolutions, an LSTM and each column's log-probabilities."""

    def __init__(self, channels: int, config: FotsConfig) -> None:
        super().__init__()
        across = torch.linspace(-_MARGIN / 2, 1 + _MARGIN / 2, config.columns)
        x, y = torch.meshgrid(across, torch.linspace(-_MARGIN, 1 + _MARGIN, _ROWS), indexing="xy")
        blend = torch.stack(((1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y), 2)
        self.register_buffer("blend", blend.flatten(0, 1), persistent=False)
        layers: list[nn.Module] = []
        for after in config.reading:
            layers += [convolution(channels, after, 3), nn.MaxPool2d((2, 1))]
            channels = after
        self.convolutions = nn.Sequential(*layers)
        self.context = Lstm(channels, config.hidden, bidirectional=True)
        self.head = nn.Linear(channels + 2 * config.hidden, len(config.charset) + 1)

    def forward(self, features: Tensor, quads: Tensor, pictures: Tensor) -> Tensor:
        batch, channels, rows, columns = features.shape
        with torch.autocast(features.device.type, enabled=False):
            # With the pictures one under another, one call cuts every strip.
            xs, ys = (self.get_buffer("blend") @ quads / STRIDE).unbind(2)
            ys = (ys.clamp(0.5, rows - 0.5) + rows * pictures[:, None]) / (rows * batch)
            grid = 2 * torch.stack((xs / columns, ys), 2)[None] - 1
            tall = features.float().transpose(0, 1).flatten(1, 2)[None]
            strips = functional.grid_sample(tall, grid, align_corners=False)[0].transpose(0, 1)
        strips = strips.reshape(-1, channels, _ROWS, len(self.get_buffer("blend")) // _ROWS)
        steps = self.convolutions(strips)[:, :, 0].permute(2, 0, 1)
        steps = torch.cat((steps, self.context(steps)[0].to(steps)), 2)
        scores: Tensor = self.head(steps).float().log_softmax(2)
        return scores


class Fots(East):
    method, spots, on_host = "fots", True, ("lengths",)
    presets: ClassVar = {
        "small": FotsConfig(
            **SMALL,
            peaked=True,
            columns=32,
            reading=(48, 96, 128),
            hidden=48,
            floor=0.6,
            threshold=0.9,
        ),
        "paper": FotsConfig(
            **PAPER,
            peaked=True,
            columns=64,
            reading=(64, 128, 256),
            hidden=256,
            floor=0.6,
            threshold=0.8,
        ),
    }
    config: FotsConfig

    def __init__(self, config: FotsConfig, pretrained: bool = False) -> None:
        super().__init__(config, pretrained)
        self.strips = _Strips(self.network.channels[0], config)

    def forward(
        self, images: Tensor, quads: Tensor | None = None, pictures: Tensor | None = None
    ) -> list[Tensor]:
        """EAST's map, then the features; or, given quads and their pictures, their text."""
        features = self.network(images)[0]
        return [
            self.boxes(features),
            features if quads is None else self.strips(features, quads, pictures),
        ]

    def loss(self, batch: Batch, progress: float) -> Tensor:
        boxes, features = self(batch["images"])
        if not len(lengths := batch["lengths"]):
            return box_loss(boxes, batch)
        scores = self.strips(features, batch["quads"], batch["pictures"])
        steps = torch.full_like(lengths, len(scores))
        reading = functional.ctc_loss(scores, batch["classes"], steps, lengths, reduction="sum")
        return box_loss(boxes, batch) + reading / len(batch["classes"])

    def decode_batch(
        self, maps: list[Tensor], floor: float, threshold: float, lexicon: Sequence[str]
    ) -> list[list[Detection]]:
        found = super().decode_batch(maps[:1], floor, threshold, lexicon)
        if not (pictures := [number for number, own in enumerate(found) for _ in own]):
            return found
        quads = level_first(np.array([one.polygon for own in found for one in own], np.float32))
        scores = self.strips(
            maps[1], *(torch.as_tensor(a, device=self.device) for a in (quads, pictures))
        )
        allowed = Lexicon(lexicon, self.config.classes) if lexicon else None
        texts = iter(decode_ctc(scores, self.config.charset, allowed))
        return [[one._replace(text=next(texts)[0]) for one in own] for own in found]

    def score(self, results: Results, kind: Kind, protocol: str = "iou") -> Scores:
        pairs = (
            (truths(sample, kind, self.config.level), [w for w in self.words(found) if w.text])
            for sample, found in results
        )
        read = score_boxes(pairs, text=True)
        both = {f"end_to_end_{name}": read[name] for name in ("precision", "recall", "f1")}
        return super().score(results, kind, protocol) | both

    def signature(self) -> Signature:
        traced, checked, axes = super().signature()
        words = {"quads": {0: "word"}, "pictures": {0: "word"}}
        return Signature(
            (*traced, noise(1, 4, 2) / 4, torch.tensor([0])),
            (*checked, noise(3, 4, 2) / 3, torch.tensor([0, 1, 1])),
            {"images": axes["images"], **words, "outputs": axes["outputs"], "texts": {1: "word"}},
        )
