"""EAST's network on characters, warmed up on synthetic boxes and then taught by its own choices."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import ClassVar, Literal, Self

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor

from synthgen.errors import SynthgenError
from synthgen.geometry import Image, Points
from synthgen.recipe.types import Chance
from synthgen.rng import Rng
from synthgen.sample import Kind, Sample, Word

from ..box_metrics import score_boxes
from ..east.boxes import BACKGROUND, Found, Targets, make_targets, paint_cells
from ..east.config import EastConfig, stack_images, stack_targets
from ..east.loss import detection_loss
from ..east.model import East, truths
from ..east.network import Network
from ..east.views import views
from ..feed import Feed
from ..model import Batch, Scores
from .choosing import candidates_in, choose, fitted_to_word
from .grouping import group


class WordSupConfig(EastConfig):
    level: Literal["char"] = "char"
    rule: Literal["wordsup", "wetext-weak", "wetext-semi"] = "wordsup"
    """How characters are chosen in data that has none labelled."""
    warm_up: Chance = 0.4
    """The share of the run that uses character boxes alone."""
    rounds: PositiveInt = 1
    """How many times the rest of the run takes a new copy of the network to choose with."""
    candidate: Chance = 0.4
    """The least score of a character inside a word box."""
    confident: Chance = 0.8
    """The least score under wetext-semi, which uses no boxes at all."""

    def fitted_to(self, feed: Feed) -> Self:
        if not _split(feed)[0].sources:
            raise SynthgenError(
                "wordsup needs one DATA with character boxes, such as synthgen's own"
            )
        return self

    def batches(self, feed: Feed, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        """A batch with character boxes, and one with word boxes to take the place of half of it."""
        strong, weak = _split(feed)
        labelled = views(strong, "char", self.side, self.zoom, rng, dropped)
        unlabelled = views(weak, "word", self.side, self.zoom, rng, dropped)
        while True:
            known = list(islice(labelled, self.batch_size))
            others = list(islice(unlabelled, (self.batch_size + 1) // 2)) if weak.sources else []
            yield {
                "images": stack_images(known),
                "targets": [_tensors(targets) for targets in self.targets(known)],
                "weak_images": stack_images(others) if others else None,
                "weak_boxes": [_tensors((view.quads, view.ignored)) for view in others],
            }


def _tensors(arrays: Iterable[Points]) -> list[Tensor]:
    return list(map(torch.from_numpy, arrays))


def _arrays(tensors: Iterable[Tensor]) -> list[Points]:
    return [tensor.cpu().numpy() for tensor in tensors]


def _split(feed: Feed) -> tuple[Feed, Feed]:
    """The sources that have character boxes, and the rest."""
    parts: tuple[list[int], list[int]] = [], []
    for number, source in enumerate(feed.sources):
        some = islice(source.samples(Rng(0), Counter()), 16)
        parts[not any(word.chars for sample in some for word in sample.words)].append(number)
    strong, weak = (Feed([feed.sources[n] for n in p], [feed.weights[n] for n in p]) for p in parts)
    return strong, weak


class WordSup(East):
    method = "wordsup"
    presets: ClassVar = {
        "small": WordSupConfig(
            backbone="resnet18.a1_in1k",
            merges=(48,),
            frozen=("conv1", "bn1", "layer1"),
            side=192,
            zoom=(0.8, 2.2),
            threshold=0.6,
            scales=(1, 0.5, 0.25),
            batch_size=8,
            learning_rate=2e-3,
        ),
        "paper": WordSupConfig(
            backbone="vgg16_bn.tv_in1k",
            merges=(256, 128),
            side=256,
            batch_size=64,
            learning_rate=5e-4,
        ),
    }
    config: WordSupConfig

    def __init__(self, config: WordSupConfig, pretrained: bool = False) -> None:
        super().__init__(config, pretrained)
        self._teachers: dict[int, Network] = {}  # In a dict, so that it is not saved or trained.

    def loss(self, batch: Batch, progress: float) -> Tensor:
        images, targets = batch["images"], [Targets(*_arrays(own)) for own in batch["targets"]]
        if batch["weak_boxes"] and progress >= self.config.warm_up:
            known = len(images) - len(batch["weak_boxes"])
            images, targets = torch.cat((images[:known], batch["weak_images"])), targets[:known]
            with torch.no_grad():
                outputs = self._teacher(progress)(batch["weak_images"])
            for own, boxes in zip(outputs, batch["weak_boxes"], strict=True):
                found = self.decode(own, self.config.candidate)
                targets.append(self._bootstrap(found, *_arrays(boxes)))
        stacked = {name: value.to(self.device) for name, value in stack_targets(targets).items()}
        return detection_loss(self(images), stacked)

    def _teacher(self, progress: float) -> Network:
        """The network as this round found it. Labelling with the live one feeds its errors back."""
        config = self.config
        round_number = int(config.rounds * (progress - config.warm_up) / (1 - config.warm_up))
        if round_number not in self._teachers:
            self._teachers = {round_number: copy.deepcopy(self.network).eval()}
        return self._teachers[round_number]

    def _bootstrap(self, found: Found, words: Points, ignored: Points) -> Targets:
        """Targets for a picture with only word boxes, from the characters found in it."""
        config = self.config
        if config.rule == "wetext-semi":
            sure = found.scores > config.confident
            return make_targets(found.quads[sure], found.quads[~sure], config.side)
        if config.rule == "wetext-weak":
            inside = sorted({number for word in words for number in candidates_in(found, word)})
            return make_targets(found.quads[inside], ignored, config.side)

        choices = [choose(found, word) for word in words]
        chosen = [
            fitted_to_word(found.quads[choice.members], word)
            for word, choice in zip(words, choices, strict=True)
        ]
        quads = np.concatenate((np.zeros((0, 4, 2)), *chosen))
        targets = make_targets(quads, ignored, config.side)
        trust = np.array([choice.score for choice in choices for _ in choice.members], np.float32)
        for word, choice in zip(words, choices, strict=True):
            paint_cells(targets.weights, word, choice.score)
        text = targets.owners != BACKGROUND
        targets.weights[text] = trust[targets.owners[text]]
        return targets._replace(trust=targets.trust * trust)

    def find_words(self, image: Image, kind: Kind = "scenes") -> list[Word]:
        return group(self.detect(image, kind).quads)[1]

    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        lines, words = group(self.detect(sample.image, kind).quads)
        return replace(sample, label="", lines=lines, words=words)

    def evaluate(self, samples: Iterable[Sample], kind: Kind, protocol: str = "iou") -> Scores:
        """Of characters where the data has their boxes, with words beside them; else of words."""
        chars, words = [], []
        for sample in samples:
            found = self.annotate(sample, kind).words
            words.append((truths(sample, kind, "word"), found))
            quads = [Word("", char.quad) for word in found for char in word.chars]
            chars.append((truths(sample, kind, "char"), quads))
        of_chars, of_words = score_boxes(chars, protocol), score_boxes(words, protocol)
        if not of_chars["truths"]:
            return of_words
        return of_chars | {f"word_{name}": of_words[name] for name in ("precision", "recall", "f1")}
