"""EAST's network on characters, warmed up on synthetic boxes and then taught by its own choices."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import loky
import torch
from torch import Tensor

from synthgen.sample import Kind, Sample, Word

from ..detect.base.config import Targets, stacked
from ..detect.base.detector import Results
from ..detect.base.outlines import Detection
from ..detect.base.views import truths
from ..detect.east import East
from ..engine.model import Batch, Prediction, Scores
from ..metrics.boxes import score_boxes
from .choosing import Candidates
from .config import WordSupConfig
from .grouping import group
from .teaching import teach


class WordSup(East):
    method, on_host = "wordsup", ("weak_boxes",)
    presets: ClassVar = {
        "small": WordSupConfig(
            backbone="resnet18.a1_in1k",
            merges=(48,),
            frozen=("conv1", "bn1", "layer1"),
            side=192,
            zoom=(0.8, 2.2),
            floor=0.45,
            threshold=0.6,
            scales=(1, 0.5, 0.25),
            batch_size=8,
            learning_rate=2e-3,
        ),
        "paper": WordSupConfig(
            backbone="vgg16_bn.tv_in1k",
            merges=(256, 128),
            side=256,
            floor=0.6,
            threshold=0.8,
            choosers=4,
            batch_size=64,
            learning_rate=5e-4,
        ),
    }
    config: WordSupConfig

    def __init__(self, config: WordSupConfig, pretrained: bool = False) -> None:
        super().__init__(config, pretrained)
        self._teachers: dict[int, WordSup] = {}  # In a dict, so that it is not trained.
        self._lessons: deque[tuple[Tensor, Callable[[], list[Targets]]]] = deque()

    def loss(self, batch: Batch, progress: float) -> Tensor:
        teaching = "weak_images" in batch and progress >= self.config.warm_up
        if teaching and (lesson := self._lesson(batch, progress)):
            known = len(batch["images"]) - len(lesson["images"])
            batch = {name: torch.cat((batch[name][:known], own)) for name, own in lesson.items()}
        return super().loss(batch, progress)

    def _lesson(self, batch: Batch, progress: float) -> Batch | None:
        """Hands this batch's word boxes to a chooser, and takes the oldest that was handed over."""
        config, images = self.config, batch["weak_images"]
        with torch.no_grad():
            outputs = self._teacher(progress)(images)[0].cpu().numpy()
        work = partial(teach, config, outputs, batch["weak_boxes"])
        pool = loky.get_reusable_executor(config.choosers) if config.choosers else None
        self._lessons.append((images, pool.submit(work).result if pool else work))
        if len(self._lessons) <= config.choosers:
            return None
        images, targets = self._lessons.popleft()
        moved = {name: value.to(self.device) for name, value in stacked(targets()).items()}
        return moved | {"images": images}

    def _teacher(self, progress: float) -> "WordSup":
        """The network as this round found it. Labelling with the live one feeds its errors back."""
        config = self.config
        round_number = int(config.rounds * (progress - config.warm_up) / (1 - config.warm_up))
        if round_number not in self._teachers:
            self._teachers = {round_number: self._copy()}
        teacher = self._teachers[round_number]
        return teacher if teacher.device == self.device else teacher.to(self.device)

    def _copy(self) -> "WordSup":
        without = {id(self._teachers): {}, id(self._lessons): deque[None]()}
        return copy.deepcopy(self, without).eval()

    def training_state(self) -> dict[str, Tensor]:
        return {
            f"{round_number}/{name}": value
            for round_number, teacher in self._teachers.items()
            for name, value in teacher.state_dict().items()
        }

    def restore_training_state(self, state: dict[str, Tensor]) -> None:
        for round_number in {name.partition("/")[0] for name in state}:
            teacher = self._teachers[int(round_number)] = self._copy()
            teacher.load_state_dict({name.partition("/")[2]: state[name] for name in state})

    def words(self, found: Sequence[Detection]) -> list[Prediction]:
        return group(Candidates.of(found))[1]

    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        lines, words = group(Candidates.of(self.detect([sample.image], kind)[0]))
        return replace(sample, label="", lines=lines, words=list(words))

    def score(self, results: Results, kind: Kind, protocol: str = "iou") -> Scores:
        """Of characters where the data has their boxes, with words beside them; else of words."""
        words = ((truths(sample, kind, "word"), self.words(found)) for sample, found in results)
        chars = (
            (truths(sample, kind, "char"), [Word("", one.polygon) for one in found])
            for sample, found in results
        )
        of_chars, of_words = score_boxes(chars, protocol), score_boxes(words, protocol)
        if not of_chars["truths"]:
            return of_words
        return of_chars | {f"word_{name}": of_words[name] for name in ("precision", "recall", "f1")}
