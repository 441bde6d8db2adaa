"""A picture of what the analysis saw."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.geometry import sixteenths
from synthgen.surfaces.analysis import Plane, SurfaceClass, Surfaces
from synthgen.surfaces.camera import map_size, resampled, size_of, unit, view_rays

SIDE = 640
COLOURS = {
    SurfaceClass.UNKNOWN: (0, 0, 0),
    SurfaceClass.WALL: (225, 160, 90),
    SurfaceClass.GROUND: (125, 125, 125),
    SurfaceClass.VEHICLE: (150, 70, 200),
    SurfaceClass.OBJECT: (240, 225, 90),
    SurfaceClass.SKY: (150, 210, 255),
    SurfaceClass.PLANT: (50, 160, 60),
    SurfaceClass.WATER: (30, 70, 200),
    SurfaceClass.PERSON: (230, 40, 50),
    SurfaceClass.CEILING: (235, 235, 235),
}


def draw_analysis(image: NDArray[np.uint8], focal: float, surfaces: Surfaces) -> NDArray[np.uint8]:
    """The photo with a level grid on each region and its text boxed, above its three maps."""
    width, height = map_size(size_of(image), SIDE)
    canvas = np.array(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))
    rays = view_rays((width, height), size_of(image), focal)
    regions = resampled(surfaces.regions, (width, height))
    for number, plane in enumerate(surfaces.planes, 1):
        inside = regions == number
        tint = 128 + 127 * np.cos(2.4 * number + np.array([0, 2.1, 4.2]))
        canvas[inside] = 0.65 * canvas[inside] + 0.35 * tint
        canvas[_grid(plane, np.array(surfaces.up), rays, inside)] = tint
    quads = list(sixteenths(surfaces.texts * (width, height)))
    cv2.polylines(canvas, quads, True, (255, 0, 0), 2, cv2.LINE_AA, 4)
    nearness = 255 / (1 + surfaces.depth**2)
    maps = [
        np.dstack([nearness] * 3),
        127.5 + 127.5 * surfaces.normals * [1, -1, -1],
        np.array([COLOURS[kind] for kind in SurfaceClass])[surfaces.classes],
    ]
    strip = resampled(np.hstack(maps), (width, max(height // 3, 1)))
    return np.vstack([canvas, strip]).astype(np.uint8)


def _grid(plane: Plane, up: NDArray[Any], rays: NDArray[Any], inside: NDArray[Any]) -> NDArray[Any]:
    normal = np.array(plane.normal)
    across = unit(np.cross(up if abs(normal @ up) < 0.9 else np.array([0, 0, 1]), normal))
    points = rays[inside] / -(rays[inside] @ normal)[:, None]
    on_plane = points @ np.stack([across, np.cross(normal, across)], axis=1)
    squares = np.zeros((*inside.shape, 2))
    squares[inside] = on_plane // (np.median(points[:, 2]) * 20 * (rays[0, 1, 0] - rays[0, 0, 0]))
    changes = (squares != np.roll(squares, 1, 0)) | (squares != np.roll(squares, 1, 1))
    return np.asarray(changes.any(axis=2) & inside)
