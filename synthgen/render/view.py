"""One of the many views that a photo gives, with its camera and its surfaces."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from synthgen.geometry import (
    FROM_CENTRES,
    TO_CENTRES,
    Image,
    Mask,
    Matrix,
    Size,
    scale_and_shift,
    shift,
    viewpoint,
)
from synthgen.paint.coat import size_of
from synthgen.paint.letters import Finish
from synthgen.paint.light import recolour
from synthgen.photos import Photo, load_photo
from synthgen.recipe.kinds import SceneSettings
from synthgen.rng import Rng
from synthgen.surfaces.analysis import Surfaces, load_surfaces

_MAP_SIDE = 300
_SOFTEST = 1.1


class Backdrop:
    """A decoded photo and what is known of it."""

    def __init__(self, photo: Photo, analysis: Path) -> None:
        self.photo, self.surfaces = photo, load_surfaces(analysis)
        self._levels: list[Image] = [load_photo(photo)]
        self.finish = measure_finish(self._levels[0])
        self.shrink = size_of(self._levels[0])[0] / photo.size[0]

    def pixels(self, scale: float) -> Image:
        """The smallest copy that still has about the pixels for `scale` times the photo's size."""
        level = max(0, math.floor(math.log2(self.shrink / scale) + 0.3))
        while len(self._levels) <= level:
            half = [max(side // 2, 1) for side in size_of(self._levels[-1])]
            self._levels.append(cv2.resize(self._levels[-1], half, interpolation=cv2.INTER_AREA))
        return self._levels[level]


@dataclass(frozen=True)
class View:
    image: Image
    to_image: Matrix
    """From the photo's pixels."""
    camera: Matrix
    """From the photo's camera coordinates."""
    surfaces: Surfaces
    regions: Mask
    """As in `surfaces`, but over this view, on a coarse grid."""
    finish: Finish


def draw_view(backdrop: Backdrop, rng: Rng, settings: SceneSettings) -> View:
    (width, height), (full_width, full_height) = settings.size, backdrop.photo.size
    roll = math.radians(rng.around_zero(settings.roll))
    cos, sin = math.cos(roll), abs(math.sin(roll))
    reach_x, reach_y = width * cos + height * sin, height * cos + width * sin
    scale = max(reach_x / full_width, reach_y / full_height) * rng.low_within(settings.zoom)
    x = rng.within((reach_x / scale / 2, full_width - reach_x / scale / 2))
    y = rng.within((reach_y / scale / 2, full_height - reach_y / scale / 2))
    to_image = (
        scale_and_shift(scale, scale, width / 2, height / 2)
        @ viewpoint(0, 0, roll, 1)
        @ shift(-x, -y)
    ).round(8)

    def seen(source: Image, size: Size, method: int) -> Image:
        to_photo = scale_and_shift(
            full_width / source.shape[1], full_height / source.shape[0], 0, 0
        )
        to_size = scale_and_shift(size[0] / width, size[1] / height, 0, 0)
        matrix = TO_CENTRES @ to_size @ to_image @ to_photo @ FROM_CENTRES
        return cv2.warpAffine(
            source, matrix[:2], size, flags=method, borderMode=cv2.BORDER_REPLICATE
        )

    image = seen(backdrop.pixels(scale), settings.size, cv2.INTER_LINEAR)
    cell = max(width / _MAP_SIDE, height / _MAP_SIDE, 1)
    grid = math.ceil(width / cell), math.ceil(height / cell)
    focal = backdrop.photo.focal * max(full_width, full_height)
    zoom, (blur, noise) = scale / backdrop.shrink, backdrop.finish
    return View(
        recolour(image, rng, settings.recolour),
        to_image,
        to_image @ scale_and_shift(focal, focal, full_width / 2, full_height / 2),
        backdrop.surfaces,
        seen(backdrop.surfaces.regions, grid, cv2.INTER_NEAREST),
        Finish(min(blur * zoom, _SOFTEST), noise * min(zoom, 1 / zoom)),
    )


def measure_finish(photo: Image) -> Finish:
    """How soft the sharpest edges are, beyond one pixel's own width, and how grainy the rest is."""
    if min(size_of(photo)) < 16:
        return Finish()
    rows = cv2.cvtColor(photo[::6], cv2.COLOR_RGB2GRAY).astype(np.float32)
    # One more pixel of blur flattens a sharp edge much more than a soft one.
    steep = np.abs(np.diff(rows)).max(axis=1)
    flattened = np.abs(np.diff(cv2.GaussianBlur(rows, (7, 1), 1))).max(axis=1)
    ratio = float(np.median((steep + 1) / (flattened + 1)))
    variance = 1 / max(ratio**2 - 1, 0.1)
    # For pure noise the median second difference is 1.65 deviations; edges hardly move a median.
    noise = float(np.median(np.abs(np.diff(rows, 2)))) / 1.65
    return Finish(math.sqrt(max(variance - 0.25, 0)), min(noise, 5))
