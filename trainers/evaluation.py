"""`synthgen eval`."""

from collections.abc import Iterator
from pathlib import Path

import torch

from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.reading import Dataset, open_data
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.sample import Sample

from .engine.devices import device_name
from .engine.model import Scores
from .metrics.boxes import score_boxes
from .reader import Reader, in_groups
from .recognise.lexicon import read_lexicon
from .registry import load_model


def evaluate(
    model: str | Path,
    data: str | Path,
    *,
    protocol: str = "iou",
    lexicon: str | Path | None = None,
    reader: str | Path | None = None,
    first_stage: str | Path | None = None,
    device: str = "auto",
    format: str | None = None,
) -> Scores:
    """Scores a model on any data set. With a `reader`, a detector is scored end to end."""
    dataset = open_data(Path(data), format=format)
    if reader:
        if dataset.kind != "scenes":
            raise SynthgenError(f"{data}: holds crops, and --reader scores scenes")
        both = Reader(model, reader, lexicon=lexicon, first_stage=first_stage, device=device)
        groups = in_groups(with_progress(dataset, both.device), lambda s: s.width * s.height)
        pairs = (
            (sample.words, found)
            for some in groups
            for sample, found in zip(some, both.read_all([s.image for s in some]), strict=True)
        )
        return score_boxes(pairs, protocol, text=True)
    network = load_model(model, device)
    if first_stage:
        network.follow(load_model(first_stage, device))
    if lexicon and not (network.reads_crops or network.spots):
        raise SynthgenError(f"--lexicon: {model} is a detector, so add --reader crnn")
    if protocol != "iou" and not network.finds:
        raise SynthgenError(f"--protocol {protocol}: is for detectors, and {model} is not one")
    words = read_lexicon(lexicon, network.config.charset) if lexicon else []
    return network.evaluate(with_progress(dataset, network.device), dataset.kind, protocol, words)


def with_progress(data: Dataset, device: torch.device | None = None) -> Iterator[Sample]:
    number, step = 0, 1 if data.kind == "scenes" else 256
    where = f" on {device_name(device)}" if device else ""
    with progress(f"Reading samples{where}", len(data)) as advance:
        for number, sample in enumerate(readable_samples(data), 1):
            yield sample
            if number % step == 0:
                advance(step)
    if not number:
        raise SynthgenError(f"{data.path}: holds no sample that can be read")
