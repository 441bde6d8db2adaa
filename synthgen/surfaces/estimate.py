"""What a model, or a user's own map, says of one photo."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from synthgen.photos import Photo
from synthgen.surfaces.analysis import Floats
from synthgen.surfaces.camera import normals_from_depth, size_of, tangent_planes, unit, view_rays

GRID_SIDE = 160  # planes are found on maps with this longer side


@dataclass(frozen=True, eq=False)
class Geometry:
    depth: Floats
    normals: Floats
    known: NDArray[np.bool_]
    exact: bool = False
    """Measured rather than estimated, so the photo's lines are not asked to correct it."""


def from_depth(depth: Floats, photo: Photo, exact: bool = False) -> Geometry:
    """Geometry from depth in any unit. Cells that are not positive numbers are unknown."""
    known = np.isfinite(depth) & (depth > 0)
    depth = np.where(known, depth, depth[known].max() if known.any() else 1)
    rays = view_rays(size_of(depth), photo.size, photo.focal)
    return Geometry(depth, normals_from_depth(depth, rays), known, exact)


def from_inverse_depth(inverse: Floats, photo: Photo) -> Geometry:
    """Geometry from inverse depth with an unknown scale and offset.

    Any offset keeps planes flat but turns them, so take the one that gives the most right angles.
    Where there are none, the farthest parts are put about three times as far as the nearest.
    """
    known = np.isfinite(inverse)
    far, near = np.percentile(inverse[known], [2, 98]) if known.any() else (0, 0)
    nearness = np.where(known, (inverse - far) / ((near - far) or 1), 0).astype(np.float32)
    planes = tangent_planes(nearness, view_rays(size_of(inverse), photo.size, photo.focal))
    pairs = np.random.default_rng(0).choice(planes.reshape(-1, 3), (2, 3000))

    def merit(offset: float) -> float:
        first, second = unit(pairs + np.array([0, 0, offset], np.float32))
        right_angles = np.exp(-(((first * second).sum(axis=1) / 0.1) ** 2)).mean()
        return float(right_angles - 0.002 * np.log(offset / 0.5) ** 2)

    offset = max(np.geomspace(0.01, 10, 140).tolist(), key=merit)
    depth = np.where(known, 1 / (nearness + offset).clip(offset / 2), 0)
    return from_depth(depth, photo)
