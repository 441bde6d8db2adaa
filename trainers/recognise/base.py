"""What every recogniser shares: reading crops in batches, and scoring."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from synthgen.datasets.crops import cut_words
from synthgen.geometry import Mask
from synthgen.sample import Kind, Sample, decode

from ..engine.model import Model, Scores
from ..engine.ranks import over_ranks
from ..metrics.texts import score_texts
from .config import RecogniserConfig
from .lexicon import Lexicon

_COLUMNS_AT_ONCE = {"cpu": 2**14}  # pixels; bounds the memory that reading long lines takes
_CROPS_AT_ONCE = 2048


class Recogniser(Model):
    """A method gives its network, `loss`, `decode` and `signature`."""

    kind, headline, reads_crops = "words", "word_accuracy", True
    config: RecogniserConfig
    head: nn.Linear
    """One output for the blank or the end, then one for each character of the charset."""

    @abstractmethod
    def decode(self, images: Tensor, lexicon: Lexicon | None) -> list[tuple[str, float]]:
        """Fitted crops (batch, row, column) to each one's text in logical order, and confidence."""

    def start_from(self, other: Model) -> None:
        super().start_from(other)
        if isinstance(other, Recogniser) and other.head.in_features == self.head.in_features:
            shared = [char for char in other.config.charset if char in self.config.classes]
            ours, theirs = ([0, *map(m.config.classes.get, shared)] for m in (self, other))
            with torch.no_grad():
                self.head.weight[ours] = other.head.weight[theirs]
                self.head.bias[ours] = other.head.bias[theirs]

    @torch.inference_mode()
    def read(self, crops: Sequence[Mask], lexicon: Sequence[str] = ()) -> list[tuple[str, float]]:
        allowed = Lexicon(lexicon, self.config.classes) if lexicon else None
        fitted = [self.config.fit(crop) for crop in crops]
        by_width = defaultdict(list)
        for number, pixels in enumerate(fitted):
            by_width[pixels.shape[1]].append(number)
        found: dict[int, tuple[str, float]] = {}
        for width, numbers in by_width.items():
            size = _COLUMNS_AT_ONCE.get(self.device.type, 2**18) // width
            for some in (numbers[at : at + size] for at in range(0, len(numbers), size)):
                images = torch.from_numpy(np.stack([fitted[number] for number in some]))
                found.update(zip(some, self.decode(images.to(self.device), allowed), strict=True))
        return [found[number] for number in range(len(crops))]

    def evaluate(
        self,
        samples: Iterable[Sample],
        kind: Kind,
        protocol: str = "iou",
        lexicon: Sequence[str] = (),
    ) -> Scores:
        return score_texts(over_ranks(partial(self._pairs, kind, lexicon), samples))

    def _pairs(
        self, kind: Kind, lexicon: Sequence[str], samples: Iterable[Sample]
    ) -> Iterator[tuple[str, str]]:
        if kind == "scenes":
            samples = (crop for scene in samples for crop in cut_words(scene, 0.1, Counter()))
        # A crop that cannot be split still counts, as a whole.
        samples = (line for crop in samples for line in self.config.lines(crop) or [crop])
        while some := list(islice(samples, _CROPS_AT_ONCE)):
            crops = [decode(sample.encoded, cv2.IMREAD_GRAYSCALE) for sample in some]
            for sample, (text, _) in zip(some, self.read(crops, lexicon), strict=True):
                yield sample.label, text

    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        text = "\n".join(text for _, text in self._pairs("words", (), [sample]))
        return replace(sample, label=text, lines=[], words=[])
