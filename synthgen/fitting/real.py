"""The real crops that a recipe is fitted to."""

import io
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image

from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.reading import open_data
from synthgen.errors import SynthgenError
from synthgen.geometry import Image
from synthgen.recipe.kinds import MAX_SIDE
from synthgen.sample import Sample
from synthgen.text.clean import clean
from synthgen.typeset.clusters import scripts_of

_STANDARD_TABLE = 3688  # the sum of JPEG's luminance table at quality 50


def read_crops(paths: Sequence[Path], most: int | None, format: str | None) -> Iterator[Sample]:
    """Up to `most` from all through each set."""
    for path in paths:
        data = open_data(path, format=format)
        if data.kind != "words":
            raise SynthgenError(f"{path}: holds scenes; cut crops with `synthgen export --crops`")
        yield from readable_samples(data, most)


def usable(crops: Sequence[Sample], alphabet: frozenset[str]) -> list[Sample]:
    """The crops with labels that the fonts can write. The labels are tidied."""
    kept, left_out = [], Counter[str]()
    for crop in crops:
        crop.label = "\n".join(filter(None, map(clean, crop.label.splitlines())))
        if crop.label in ("", "###"):
            left_out["have no label"] += 1
        elif not alphabet.issuperset(crop.label.replace("\n", "")):
            left_out["hold a character that no font draws"] += 1
        else:
            kept.append(crop)
    for reason, count in left_out.items():
        if count > len(crops) / 2:
            raise SynthgenError(f"{count} of {len(crops)} crops {reason}")
        logging.getLogger("synthgen").warning("left out %d crops that %s", count, reason)
    return kept


def is_vertical(crop: Sample) -> bool:
    tall = crop.height > 1.5 * crop.width and len(crop.label) > 1
    return tall and "\n" not in crop.label and "CJK" in scripts_of(crop.label)


def as_row(crop: Sample) -> Image:
    return (
        cv2.rotate(crop.image, cv2.ROTATE_90_COUNTERCLOCKWISE) if is_vertical(crop) else crop.image
    )


def fit_files(crops: Sequence[Sample]) -> dict[str, Any]:
    """What the files say outright: a fixed size, their compression, and lines and columns."""
    settings: dict[str, Any] = {}
    sides = np.array(
        [(c.height, c.width) if is_vertical(c) else (c.width, c.height) for c in crops]
    )
    for name, side in zip(("words.width", "words.height"), sides.T, strict=True):
        ((usual, count),) = Counter(side.tolist()).most_common(1)
        if count > 0.9 * len(crops) and usual <= MAX_SIDE:
            settings[name] = usual
    if qualities := [quality for crop in crops if (quality := _quality(crop.encoded))]:
        low, high = np.percentile(qualities, (10, 90))
        # Most crops were compressed before, as photos.
        settings["camera.quality"] = max(round(low) - 25, 1), round(high)
    if vertical := round(float(np.mean([is_vertical(crop) for crop in crops])), 2):
        settings["words.vertical"] = vertical
    lines = np.percentile([crop.label.count("\n") + 1 for crop in crops], (10, 90)).clip(1, 20)
    if lines[1] >= 2:
        settings["words.lines"] = tuple(lines.round().astype(int).tolist())
    return settings


def _quality(encoded: bytes) -> float | None:
    if not encoded.startswith(b"\xff\xd8"):
        return None
    tables = PIL.Image.open(io.BytesIO(encoded)).quantization  # type: ignore[attr-defined]
    scale = sum(tables[min(tables)]) / _STANDARD_TABLE
    return max(100 - 50 * scale if scale < 1 else 50 / scale, 1)
