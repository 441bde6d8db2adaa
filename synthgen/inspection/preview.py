"""`synthgen preview`."""

from pathlib import Path

from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.reading import open_dataset
from synthgen.errors import SynthgenError
from synthgen.inspection.report.page import write_report
from synthgen.inspection.sheet import contact_sheet, save_picture


def preview(
    data: str | Path,
    out: str | Path,
    n: int | None = None,
    *,
    boxes: bool = True,
    real: str | Path | None = None,
    format: str | None = None,
) -> None:
    """Shows `n` samples from all through `data`: a .png or .jpg sheet, or an .html report."""
    if Path(out).suffix.lower() in (".html", ".htm"):
        return write_report(data, out, real, n, format)
    if real:
        raise SynthgenError("--real goes with an .html report")
    if n is not None and not 1 <= n <= 1000:
        raise SynthgenError(f"-n {n}: should be from 1 to 1000")
    dataset = open_dataset(data, format)
    is_scenes = dataset.kind == "scenes"
    samples = list(readable_samples(dataset, n or (9 if is_scenes else 100)))
    if not samples:
        raise SynthgenError(f"{data}: holds no samples")
    save_picture(contact_sheet(samples, is_scenes, boxes), Path(out))
