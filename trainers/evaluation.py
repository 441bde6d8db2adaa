"""`synthgen eval`."""

from collections.abc import Iterator
from pathlib import Path

from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.reading import Dataset, open_data
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.sample import Sample

from .engine.model import Scores
from .metrics.boxes import score_boxes
from .reader import Reader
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
) -> Scores:
    """Scores a model on any data set. With a `reader`, a detector is scored end to end."""
    dataset = open_data(Path(data))
    samples = with_progress(dataset)
    if reader:
        if dataset.kind != "scenes":
            raise SynthgenError(f"{data}: holds crops, and --reader scores scenes")
        both = Reader(model, reader, lexicon=lexicon, first_stage=first_stage, device=device)
        return score_boxes(((s.words, both.read(s.image)) for s in samples), protocol, text=True)
    network = load_model(model, device)
    if first_stage:
        network.follow(load_model(first_stage, device))
    if lexicon and not (network.reads_crops or network.spots):
        raise SynthgenError(f"--lexicon: {model} is a detector, so add --reader crnn")
    if protocol != "iou" and not network.finds:
        raise SynthgenError(f"--protocol {protocol}: is for detectors, and {model} is not one")
    return network.evaluate(samples, dataset.kind, protocol, read_lexicon(lexicon))


def with_progress(data: Dataset) -> Iterator[Sample]:
    number, step = 0, 1 if data.kind == "scenes" else 256
    with progress("Reading samples", len(data)) as advance:
        for number, sample in enumerate(readable_samples(data), 1):
            yield sample
            if number % step == 0:
                advance(step)
    if not number:
        raise SynthgenError(f"{data.path}: holds no sample that can be read")
