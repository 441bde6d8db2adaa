"""`synthgen score`: results on disk against the truth. It needs no torch."""

from pathlib import Path

from synthgen.datasets.formats.icdar import read_boxes
from synthgen.errors import SynthgenError

from .box_metrics import score_boxes


def score(
    truth: str | Path, predictions: str | Path, protocol: str = "iou", end_to_end: bool = False
) -> dict[str, float]:
    """Both are folders or zips of ICDAR text files. No result file means no detections."""
    wanted, found = read_boxes(Path(truth)), read_boxes(Path(predictions))
    if unknown := sorted(found.keys() - wanted.keys()):
        raise SynthgenError(f"{predictions}: has results for {unknown[0]}, which {truth} lacks")
    pairs = ((words, found.get(name, [])) for name, words in wanted.items())
    return score_boxes(pairs, protocol, end_to_end)
