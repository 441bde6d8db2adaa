"""`synthgen eval`."""

from collections.abc import Iterator
from pathlib import Path

from synthgen.datasets.reading import Dataset, open_data
from synthgen.datasets.sheet import readable_samples
from synthgen.progress import progress
from synthgen.sample import Sample
from synthgen.surfaces.hub import choose_device

from .box_metrics import score_boxes
from .crnn.model import Crnn
from .east.model import East
from .model import Scores
from .reader import Reader, read_lexicon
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
    dataset, network = open_data(Path(data)), load_model(model).to(choose_device(device))
    samples = with_progress(dataset)
    if isinstance(network, Crnn):
        return network.evaluate(samples, dataset.kind, read_lexicon(lexicon))
    if reader:
        both = Reader(model, reader, lexicon=lexicon, device=device)
        return score_boxes(((s.words, both.read(s.image)) for s in samples), protocol, text=True)
    assert isinstance(network, East)
    return network.evaluate(samples, dataset.kind, protocol)


def with_progress(data: Dataset) -> Iterator[Sample]:
    with progress("Reading samples", len(data)) as advance:
        for number, sample in enumerate(readable_samples(data), 1):
            yield sample
            if data.kind == "scenes" or number % 256 == 0:
                advance(1 if data.kind == "scenes" else 256)
