"""`synthgen eval`."""

from collections.abc import Iterator
from pathlib import Path

from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.reading import Dataset, open_data
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.sample import Sample

from .box_metrics import score_boxes
from .crnn.decoding import read_lexicon
from .crnn.model import Crnn
from .model import Detector, Scores
from .reader import Reader
from .registry import load_model


def evaluate(
    model: str | Path,
    data: str | Path,
    *,
    protocol: str = "iou",
    lexicon: str | Path | None = None,
    reader: str | Path | None = None,
    device: str = "auto",
) -> Scores:
    """Scores a model on any data set. With a CRNN as `reader`, a detector is scored end to end."""
    dataset = open_data(Path(data))
    samples = with_progress(dataset)
    if reader:
        if dataset.kind != "scenes":
            raise SynthgenError(f"{data}: holds crops, and --reader scores scenes")
        both = Reader(model, reader, lexicon=lexicon, device=device)
        return score_boxes(((s.words, both.read(s.image)) for s in samples), protocol, text=True)
    network = load_model(model, device)
    if isinstance(network, Detector):
        if lexicon:
            raise SynthgenError(f"--lexicon: {model} is a detector, so add --reader crnn")
        return network.evaluate(samples, dataset.kind, protocol)
    if protocol != "iou":
        raise SynthgenError(f"--protocol {protocol}: is for detectors, and {model} is not one")
    assert isinstance(network, Crnn)
    return network.evaluate(samples, dataset.kind, read_lexicon(lexicon))


def with_progress(data: Dataset) -> Iterator[Sample]:
    number, step = 0, 1 if data.kind == "scenes" else 256
    with progress("Reading samples", len(data)) as advance:
        for number, sample in enumerate(readable_samples(data), 1):
            yield sample
            if number % step == 0:
                advance(step)
    if not number:
        raise SynthgenError(f"{data.path}: holds no sample that can be read")
