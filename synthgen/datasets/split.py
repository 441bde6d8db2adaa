"""Parts a data set into training and validation samples."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import count

from synthgen.datasets.copies import Likenesses
from synthgen.datasets.dataset import Dataset, walk
from synthgen.errors import SynthgenError
from synthgen.files import digest
from synthgen.sample import Sample

# Likenesses from which two scenes count as one photo. Under the first, a fixed camera's pictures
# or the copies of a form are all one, and then only a stricter one can split them.
_LIKENESSES = 0.5, 0.9, 0.995


def validation_rule(data: Dataset, fraction: float) -> Callable[[int], bool]:
    """Whether a sample is for validation. All that comes of one photo falls on one side."""
    if not 0 < fraction < 1:
        raise SynthgenError(f"--val {fraction}: should be between 0 and 1, such as 0.1")
    if len(data) < 2:
        raise SynthgenError(f"{data.path}: too few samples to split")
    wanted = min(max(round(fraction * len(data)), 1), len(data) - 1)
    if data.kind == "words" and data.header.get("recipe"):
        # Each was drawn by itself. A golden-ratio stride shuffles them, with no list of indices.
        stride = next(n for n in count(round(0.618 * len(data))) if math.gcd(n, len(data)) == 1)
        return lambda index: (index + 1) * stride % len(data) < wanted
    photos = _photos_of_crops(data) if data.kind == "words" else _photos_of_scenes(data, wanted)
    sizes = Counter(photos)
    if len(sizes) < 2:
        raise SynthgenError(f"{data.path}: every sample is of one photo, so it cannot be split")
    chosen = set()
    for photo in sorted(sizes, key=digest)[1:]:
        if sizes[photo] < 2 * wanted:  # It brings the count nearer.
            chosen.add(photo)
            wanted -= sizes[photo]
    chosen = chosen or {min(sizes, key=sizes.__getitem__)}
    return lambda index: photos[index] in chosen


def _photos_of_crops(data: Dataset) -> Sequence[Hashable]:
    """The photo that each was cut from, if it says, or else its own content."""
    photos: list[Hashable] = []
    for index in walk(data, "Splitting"):
        try:
            crop = data[index]
        except SynthgenError:
            photos.append(index)  # The export will count it.
        else:
            photos.append(crop.background.file if crop.background else _content(crop))
    return photos


def _content(crop: Sample) -> bytes:
    return hashlib.blake2b(crop.encoded, digest_size=12).digest()


def _photos_of_scenes(data: Dataset, wanted: int) -> Sequence[Hashable]:
    likenesses, photos = Likenesses(), []
    for index in walk(data, "Splitting"):
        try:
            photos.append(likenesses.add(data[index], index))
        except (SynthgenError, ValueError):
            photos.append(index)
    for least in _LIKENESSES:
        originals = likenesses.originals(least)
        groups = [originals.get(photo, photo) for photo in photos]
        if 2 * (len(groups) - max(Counter(groups).values())) >= min(wanted, len(groups) - wanted):
            break
    return groups
