"""From a photo's estimated geometry and classes to its `Surfaces`."""

import numpy as np
from numpy.typing import NDArray

from synthgen.surfaces.analysis import (
    FIT_FOR_TEXT,
    NO_TEXTS,
    Floats,
    Plane,
    SurfaceClass,
    Surfaces,
    Vector,
)
from synthgen.surfaces.camera import map_size, resampled, resized, size_of, unit, view_rays
from synthgen.surfaces.estimate import GRID_SIDE, Geometry
from synthgen.surfaces.lines import find_lines, find_up, refine_normal
from synthgen.surfaces.regions import (
    depth_steps,
    fit_to_photo,
    flat_patches,
    glare,
    near_texts,
    safe_area,
)

COARSE_SIDE = 64
REGION_SIDE = 320
EDGE_ON = np.cos(np.radians(82))  # between a plane's normal and the line of sight
ROUGHLY = np.cos(np.radians(40))  # estimated normals blur this much towards a surface's border


def find_surfaces(
    image: NDArray[np.uint8],
    focal: float,
    geometry: Geometry,
    chances: Floats,
    texts: Floats = NO_TEXTS,
    exact_classes: bool = False,
) -> Surfaces:
    """`chances` gives each cell's chance of each `SurfaceClass`. The maps may have any size.

    `exact_classes` are a user's own, and are believed even where the photo is blown out.
    """
    grid, fine = (map_size(size_of(image), side) for side in (GRID_SIDE, REGION_SIDE))
    rays = view_rays(grid, size_of(image), focal)
    depth = np.exp(resized(np.log(geometry.depth), grid))
    depth /= np.median(depth)
    normals = unit(resized(geometry.normals, grid))
    safe = safe_area(chances, fine) & resampled(geometry.known, fine)
    if not exact_classes:
        safe &= ~glare(image, fine)
    chances = resized(chances, grid)
    classes = chances.argmax(axis=2)

    smooth = ~depth_steps(depth, normals, rays)
    patches = flat_patches(normals, classes, resampled(safe, grid) & smooth)
    lines = find_lines(image, focal)
    on_planes = np.sum([np.zeros(depth.shape), *patches], axis=0) > 0
    up = find_up(normals[on_planes], classes[on_planes] == SurfaceClass.GROUND, lines)

    # Only now, since the surface under a text still tells of its plane.
    safe &= ~near_texts(texts, fine)
    planes, limits = [], []
    for patch in patches:
        seen = unit(np.median(normals[patch], axis=0))
        normal = seen if geometry.exact else refine_normal(seen, up, lines.on(patch))
        distance = np.median(-(rays[patch] @ normal) * depth[patch])
        planes.append(Plane(_vector(normal), float(distance), _kind(chances[patch])))
        could_be_on_it = smooth & (normals @ seen > ROUGHLY) & (-unit(rays) @ normal > EDGE_ON)
        limits.append(safe & resampled(could_be_on_it, fine))

    fitted = fit_to_photo(patches, limits, image, fine)
    pieces = [(index, piece) for index, piece in fitted if _takes_text(planes[index], up)]
    pieces = sorted(pieces, key=lambda pair: -pair[1].sum())[:255]
    regions = np.zeros(fine[::-1], np.uint8)
    for number, (_, piece) in enumerate(pieces, 1):
        regions[piece] = number

    coarse = map_size(size_of(image), COARSE_SIDE)
    return Surfaces(
        depth=resized(depth, coarse),
        normals=unit(resized(normals, coarse)),
        classes=resized(chances, coarse).argmax(axis=2).astype(np.uint8),
        up=_vector(up),
        regions=regions,
        planes=tuple(planes[index] for index, _ in pieces),
        texts=texts,
    )


def _takes_text(plane: Plane, up: Floats) -> bool:
    """Ceilings are often classed as walls, but they face down."""
    return plane.distance > 0 and float(np.dot(plane.normal, up)) > -0.5


def _kind(chances: Floats) -> SurfaceClass:
    return max(FIT_FOR_TEXT, key=lambda kind: chances[:, kind].sum())


def _vector(array: Floats) -> Vector:
    x, y, z = array.tolist()
    return x, y, z
