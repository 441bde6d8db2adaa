"""Parts a data set into training and validation samples."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import count

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.walking import walk
from synthgen.errors import SynthgenError
from synthgen.files import digest


def validation_rule(data: Dataset, fraction: float) -> Callable[[int], bool]:
    """Whether a sample is for validation. The scenes of one photo all fall on one side."""
    if not 0 < fraction < 1:
        raise SynthgenError(f"--val {fraction}: should be between 0 and 1, such as 0.1")
    if len(data) < 2:
        raise SynthgenError(f"{data.path}: too few samples to split")
    wanted = min(max(round(fraction * len(data)), 1), len(data) - 1)
    if data.kind == "scenes" and data.header:
        photos = _validation_photos(data, wanted)
        return lambda index: _photo(data, index) in photos
    # A golden-ratio stride shuffles the indices evenly, with no list of them.
    stride = next(n for n in count(round(0.618 * len(data))) if math.gcd(n, len(data)) == 1)
    return lambda index: (index + 1) * stride % len(data) < wanted


def _validation_photos(data: Dataset, wanted: int) -> set[str | int]:
    scenes = Counter(_photo(data, index) for index in walk(data, "Splitting"))
    if len(scenes) < 2:
        raise SynthgenError(f"{data.path}: every scene is of one photo, so it cannot be split")
    chosen = set()
    for photo in sorted(scenes, key=digest)[1:]:
        if scenes[photo] < 2 * wanted:  # It brings the count nearer.
            chosen.add(photo)
            wanted -= scenes[photo]
    return chosen or {min(scenes, key=scenes.__getitem__)}


def _photo(data: Dataset, index: int) -> str | int:
    try:
        background = data[index].background
    except SynthgenError:
        return index  # The export will count it.
    return background.file if background else index
