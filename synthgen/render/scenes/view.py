"""One of the many views that a photo gives, with its camera and its surfaces."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.geometry import (
    FROM_CENTRES,
    TO_CENTRES,
    Box,
    Image,
    Mask,
    Matrix,
    Points,
    Size,
    bounds,
    corners,
    grow,
    project,
    scale_and_shift,
    shift,
    viewpoint,
)
from synthgen.paint.coat import mean_colour
from synthgen.paint.colour import Colour
from synthgen.paint.light import plan_night, plan_recolouring
from synthgen.paint.painter import Finish
from synthgen.recipe.kinds import SceneSettings
from synthgen.render.scenes.backdrop import Backdrop
from synthgen.rng import Rng
from synthgen.surfaces.analysis import Surfaces

_MAP_SIDE = 300
_SOFTEST = 0.7
_CLOSE_UP = 2.2, 4.5
_AIMS = 2  # Of these, the view with most surface is taken.

Window = tuple[slice, slice]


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
    nearness: float
    """How many times larger than usual its text is."""
    night: bool
    texts: list[Points]
    """Quads round the text that the photo already had."""

    def window(self, matrix: Matrix, box: Box) -> tuple[Window, Matrix]:
        """The pixels round `box` of a plane, and the map from that plane to them."""
        left, top, right, bottom = map(int, grow(bounds(project(matrix, corners(box))), 3, 3))
        left, top = max(left, 0), max(top, 0)
        return (slice(top, bottom), slice(left, right)), shift(-left, -top).dot(matrix)

    def colour(self, matrix: Matrix, box: Box) -> Colour:
        return mean_colour(self.image[self.window(matrix, box)[0]])


def draw_view(backdrop: Backdrop, rng: Rng, settings: SceneSettings) -> View:
    (width, height), (full_width, full_height) = settings.size, backdrop.photo.size
    roll = math.radians(rng.around_zero(settings.roll))
    cos, sin = math.cos(roll), abs(math.sin(roll))
    reach_x, reach_y = width * cos + height * sin, height * cos + width * sin
    nearness = rng.log_within(_CLOSE_UP) if rng.chance(settings.close_up) else 1
    zooms = [nearness * rng.low_within(settings.zoom) for _ in range(round(_AIMS * nearness))]
    aims = [_aim(backdrop.photo.size, (reach_x, reach_y), zoom, rng) for zoom in zooms]
    left, top, right, bottom = max(aims, key=backdrop.surface_in)
    x, y, scale = (left + right) / 2, (top + bottom) / 2, reach_x / (right - left)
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
    zoom, finish = scale / backdrop.shrink, backdrop.finish
    regions = seen(backdrop.surfaces.regions, grid, cv2.INTER_NEAREST)
    texts = _in_frame(
        backdrop.surfaces.texts * np.array(backdrop.photo.size), to_image, settings.size
    )
    for quad in texts:
        cv2.fillConvexPoly(regions, np.rint(quad / cell).astype(np.int32), (0,))
    image = cv2.transform(image, plan_recolouring(rng, settings.recolour))
    night = rng.chance(settings.night)
    return View(
        cv2.LUT(image, plan_night(rng)) if night else image,
        to_image,
        to_image @ scale_and_shift(focal, focal, full_width / 2, full_height / 2),
        backdrop.surfaces,
        regions,
        Finish(min(finish.blur * zoom, _SOFTEST) / nearness, finish.noise * min(zoom, 1 / zoom)),
        nearness,
        night,
        texts,
    )


def _aim(photo: Size, reach: tuple[float, float], zoom: float, rng: Rng) -> Box:
    """A part of the photo with the proportions of `reach`."""
    scale = max(reach[0] / photo[0], reach[1] / photo[1]) * zoom
    width, height = reach[0] / scale, reach[1] / scale
    left, top = rng.within((0, photo[0] - width)), rng.within((0, photo[1] - height))
    return left, top, left + width, top + height


def _in_frame(quads: Points, to_image: Matrix, size: Size) -> list[Points]:
    """The quads that show. One that the frame cuts becomes the box round what is left of it."""
    frame, shown = corners((0, 0, *size)).astype(np.float32), []
    for quad in project(to_image, quads) if len(quads) else ():
        area, part = cv2.intersectConvexConvex(quad.astype(np.float32), frame)
        if area >= 4:
            whole = (quad >= 0).all() and (quad <= size).all()
            shown.append((quad if whole else corners(bounds(part))).round(1).clip(0, size))
    return shown
