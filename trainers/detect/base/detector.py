"""What every detector does with its network: search, suppression, calibration and scoring."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from synthgen.errors import SynthgenError
from synthgen.geometry import Image, Points
from synthgen.sample import Kind, Sample, Word

from ...engine.model import Model, Prediction, Scores, Sets, Signature, noise
from ...engine.precision import has_bfloat16
from ...engine.ranks import over_ranks
from ...metrics.boxes import score_boxes
from .config import DetectorConfig
from .network import Network
from .outlines import Detection, level_first, rectangle, suppress
from .search import Window, in_batches, pyramid, round_crop
from .views import truths

OVERLAP = 0.2  # intersection over union, from which the weaker word is suppressed
_PICTURES_AT_ONCE = 16
_PIXELS_AT_ONCE = {"cpu": 2**18}  # More only spills out of a CPU's caches.
_THRESHOLDS, _HALVINGS = 16, 5  # that calibration tries, and then between two of them
_TOLERANCE = 0.01  # of F
Results = list[tuple[Sample, list[Detection]]]


class Detector(Model):
    """A method gives a head, `loss` and `decode`, and its config gives `targets`."""

    kind, headline, finds = "scenes", "f1", True
    outputs: tuple[str, ...] = ("outputs",)
    """The names of its maps."""
    config: DetectorConfig
    network: Network

    def __init__(self, config: DetectorConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self._first_stage: list[Detector] = []  # In a list, so that it is not saved.

    @abstractmethod
    def forward(self, images: Tensor) -> list[Tensor]:
        """RGB bytes (batch, height, width, 3) to maps (batch, row, column, value)."""

    @abstractmethod
    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        """One picture's words, whatever their scores. They may overlap."""

    def decode_batch(
        self, maps: list[Tensor], floor: float, threshold: float, lexicon: Sequence[str]
    ) -> list[list[Detection]]:
        arrays = [one.float().cpu().numpy() for one in maps]
        each = (self.decode(own, floor) for own in zip(*arrays, strict=True))
        return [suppress([one for one in own if one.score > threshold], OVERLAP) for own in each]

    def follow(self, first_stage: Model) -> None:
        if not (first_stage.proposes and isinstance(first_stage, Detector)):
            raise SynthgenError(f"--first-stage: should be an srpn model, not {first_stage.method}")
        self._first_stage = [first_stage]

    def propose(self, images: Sequence[Image], longest: int) -> list[list[Window]]:
        """As a first stage: where to look in each photo, once it fits in `longest`."""
        raise NotImplementedError

    @torch.inference_mode()
    def detect(
        self,
        images: Sequence[Image],
        kind: Kind = "scenes",
        lexicon: Sequence[str] = (),
        threshold: float | None = None,
        floor: float | None = None,
    ) -> list[list[Detection]]:
        threshold = self.config.threshold if threshold is None else threshold
        floor = self.config.floor if floor is None else floor
        if kind == "words":
            each = [[round_crop(image)] for image in images]
        elif self._first_stage:
            each = self._first_stage[0].propose(images, self.config.longest)
        else:
            each = [pyramid(image, self.config.scales, self.config.longest) for image in images]
        windows = [window for own in each for window in own]
        owners = [number for number, own in enumerate(each) for _ in own]
        found: list[list[Detection]] = [[] for _ in images]
        for numbers, pixels in in_batches(windows, _PIXELS_AT_ONCE.get(self.device.type, 2**23)):
            with torch.autocast(
                self.device.type, torch.bfloat16, enabled=self._is_quick_in_bfloat16()
            ):
                maps = self(torch.from_numpy(pixels).to(self.device))
            decoded = self.decode_batch(maps, floor, threshold, lexicon)
            for number, detections in zip(numbers, decoded, strict=True):
                found[owners[number]] += windows[number].in_photo(detections)
        return [suppress(own, OVERLAP) for own in found]

    def _is_quick_in_bfloat16(self) -> bool:
        return self.device.type in ("cpu", "cuda") and has_bfloat16(self.device.type == "cuda")

    def words(self, found: Sequence[Detection]) -> list[Prediction]:
        return [
            Prediction(text, level_first(polygon[None])[0], confidence=score)
            if len(polygon) == 4
            else Prediction(text, rectangle(polygon), polygon=polygon, confidence=score)
            for polygon, score, text, _ in found
        ]

    def find(
        self, images: Sequence[Image], kind: Kind = "scenes", lexicon: Sequence[str] = ()
    ) -> list[list[Prediction]]:
        return list(map(self.words, self.detect(images, kind, lexicon)))

    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        words: list[Word] = list(self.find([sample.image], kind)[0])
        return replace(sample, label="", lines=[], words=words)

    def evaluate(
        self,
        samples: Iterable[Sample],
        kind: Kind,
        protocol: str = "iou",
        lexicon: Sequence[str] = (),
    ) -> Scores:
        return self.score(list(self.results(samples, kind, lexicon)), kind, protocol)

    def results(
        self,
        samples: Iterable[Sample],
        kind: Kind,
        lexicon: Sequence[str] = (),
        threshold: float | None = None,
    ) -> Iterator[tuple[Sample, list[Detection]]]:
        """Each sample, without its picture, and what was detected in it."""

        def work(samples: Iterable[Sample]) -> Iterator[tuple[Sample, list[Detection]]]:
            samples = iter(samples)
            while some := list(islice(samples, _PICTURES_AT_ONCE)):
                found = self.detect([sample.image for sample in some], kind, lexicon, threshold)
                bare = (replace(sample, encoded=b"", mask=None) for sample in some)
                yield from zip(bare, found, strict=True)

        return over_ranks(work, samples)

    def score(self, results: Results, kind: Kind, protocol: str = "iou") -> Scores:
        level = self.config.level
        pairs = ((truths(sample, kind, level), self.words(found)) for sample, found in results)
        return score_boxes(pairs, protocol)

    def calibrate(self, sets: Sets) -> dict[str, Scores]:
        """Sets the threshold by the mean score of the sets. The network sees each picture once."""
        if not self.config.calibrate:
            return super().calibrate(sets)
        results = {name: list(self.results(*data, threshold=0)) for name, data in sets.items()}
        scores = [one.score for own in results.values() for _, found in own for one in found]

        def scored(threshold: float) -> dict[str, Scores]:
            return {
                name: self.score(above(results[name], threshold), kind)
                for name, (_, kind) in sets.items()
            }

        def merit(threshold: float) -> float:
            return fmean(own[self.headline] for own in scored(threshold).values())

        if scores:
            self.config = self.config.model_copy(update={"threshold": _strictest(scores, merit)})
        return scored(self.config.threshold)

    def signature(self) -> Signature:
        axes = {"images": {0: "batch", 1: "height", 2: "width"}}
        axes |= {name: {0: "batch", 1: f"{name}_row", 2: f"{name}_column"} for name in self.outputs}
        return Signature((noise(1, 64, 64, 3),), (noise(2, 96, 128, 3),), axes)


def _strictest(scores: list[float], merit: Callable[[float], float]) -> float:
    """The highest threshold that is about as good as any. On photos like those it trained on, a
    network finds so little that is false that all lower ones score alike; on others they do not."""
    tried = [0, *np.quantile(scores, np.arange(1, _THRESHOLDS + 1) / _THRESHOLDS).tolist()]
    merits = list(map(merit, tried[:-1]))
    enough = max(merits) - _TOLERANCE
    last = max(number for number, own in enumerate(merits) if own >= enough)
    low, high = tried[last : last + 2]
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if merit(middle) >= enough else (low, middle)
    return float(low)


def above(results: Results, threshold: float) -> Results:
    return [(sample, [one for one in found if one.score > threshold]) for sample, found in results]
