"""`synthgen score`: results on disk against the truth. It needs no torch."""

from pathlib import Path

from synthgen.datasets.formats.icdar import box_files, read_boxes
from synthgen.datasets.reading import read_truth
from synthgen.datasets.sources import open_source
from synthgen.errors import SynthgenError

from .metrics.boxes import score_boxes


def score(
    truth: str | Path,
    predictions: str | Path,
    protocol: str = "iou",
    end_to_end: bool = False,
    format: str | None = None,
) -> dict[str, float]:
    """Scenes in any `format` against ICDAR result files. No result file means no detections."""
    source, names = open_source(Path(predictions))
    if box_files(source, names) and box_files(source, names, "res_"):  # The truth would score 1.
        raise SynthgenError(
            f"{predictions}: holds gt_ files beside its res_ files; keep them apart"
        )
    wanted, found = read_truth(Path(truth), format), read_boxes(Path(predictions))
    if unknown := sorted(found.keys() - wanted.keys()):
        raise SynthgenError(f"{predictions}: has results for {unknown[0]}, which {truth} lacks")
    pairs = ((words, found.get(name, [])) for name, words in wanted.items())
    return score_boxes(pairs, protocol, end_to_end)
