"""Where in a photo a detector looks, and at what size."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Image, Points

from .outlines import Detection, thickness
from .views import CROP_BORDER, CROP_HEIGHT, framed

# Pixels across. With several scales, each answers for the text that it sees at a good size.
SMALLEST, LARGEST = 20, 72
_MULTIPLE = 32


class Window(NamedTuple):
    """A part of a photo, resized. A point in it is at `point / scale + origin` in the photo."""

    pixels: Image
    scale: Points
    origin: Points
    sizes: tuple[float, float] = 0, math.inf
    """The thickness of the text that it answers for, in its own pixels."""
    core: tuple[Points | float, Points | float] = -math.inf, math.inf
    """The corners of the part of the photo that it answers for. Text beyond it may be cut."""

    def in_photo(self, found: Sequence[Detection]) -> list[Detection]:
        """Those that it answers for, in the photo's pixels."""
        (smallest, largest), (low, high), kept = self.sizes, self.core, []
        for one in found:
            polygon = one.polygon / self.scale + self.origin
            centre = polygon.mean(axis=0)
            if (
                smallest < thickness(one.polygon) < largest
                and ((low < centre) & (centre < high)).all()
            ):
                kept.append(one._replace(polygon=polygon))
        return kept


def window(image: Image, factor: float) -> Window:
    own = np.array(image.shape[1::-1])
    size = np.maximum(own * factor, 1).round()
    method = cv2.INTER_AREA if size[0] < own[0] else cv2.INTER_LINEAR
    pixels = cv2.resize(image, size.astype(int).tolist(), interpolation=method)
    return Window(pixels, size / own, np.zeros(2))


def fitting(image: Image, longest: int) -> float:
    """The factor that fits a photo in `longest` pixels. A small one is left as it is."""
    return float(min(longest / max(image.shape[:2]), 1))


def pyramid(image: Image, scales: Sequence[float], longest: int) -> list[Window]:
    return [
        window(image, factor * fitting(image, longest))._replace(
            sizes=(
                0 if factor == scales[0] else SMALLEST,
                math.inf if factor == scales[-1] else LARGEST,
            )
        )
        for factor in scales
    ]


def round_crop(crop: Image) -> Window:
    tile, scale = framed(crop, CROP_HEIGHT - 4, 4096)
    return Window(tile, scale, -CROP_BORDER / scale)


def in_batches(windows: Sequence[Window], most_pixels: int) -> Iterator[tuple[list[int], Image]]:
    """The numbers of windows that pad to one size, and their pixels."""
    by_size = defaultdict(list)
    for number, one in enumerate(windows):
        height, width = one.pixels.shape[:2]
        by_size[height + -height % _MULTIPLE, width + -width % _MULTIPLE].append(number)
    for (height, width), numbers in by_size.items():
        count = max(most_pixels // (height * width), 1)
        for some in (numbers[at : at + count] for at in range(0, len(numbers), count)):
            yield some, np.stack([_padded(windows[number].pixels) for number in some])


def _padded(image: Image) -> Image:
    below, right = (-side % _MULTIPLE for side in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
