"""Users' own depth maps and masks, found by the photo's relative name."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from PIL import Image

from synthgen.errors import SynthgenError
from synthgen.photos import FORMATS, Photo
from synthgen.surfaces.analysis import Floats, SurfaceClass
from synthgen.surfaces.camera import map_size, resized, size_of
from synthgen.surfaces.estimate import GRID_SIDE, Geometry, from_depth, from_inverse_depth

MOST_CELLS = 178_000_000  # as for photos


def find_map(folder: str, photo: Photo) -> Path:
    candidates = [Path(folder, photo.name).with_suffix(suffix) for suffix in (".png", ".npy")]
    for path in candidates:
        if path.is_file():
            return path
    raise SynthgenError(f"{candidates[0]}: no such map (nor .npy) for the photo {photo.name}")


def read_depth(path: Path, photo: Photo, inverse: bool) -> Geometry:
    with np.errstate(over="ignore"):
        values = _read(path, photo).astype(np.float32)
    values[np.isinf(values)] = np.nan
    size = min(size_of(values), map_size(photo.size, GRID_SIDE))
    if inverse:
        return from_inverse_depth(resized(values, size), photo)
    # NaN spreads, so that no cell is an average of known and unknown depth.
    depth = resized(np.where(values > 0, values, np.nan), size)
    return from_depth(depth, photo, exact=True)


def read_mask(path: Path, photo: Photo) -> Floats:
    """The share of each cell that each `SurfaceClass` covers."""
    mask = _read(path, photo)
    if (unknown := ~np.isin(mask, list(SurfaceClass))).any():
        raise SynthgenError(
            f"{path}: {mask[unknown][0]} is not a class; masks hold "
            + ", ".join(f"{kind.value} {kind.name.lower()}" for kind in SurfaceClass)
        )
    size = map_size(photo.size, 2 * GRID_SIDE)
    return np.dstack([resized((mask == kind).astype(np.float32), size) for kind in SurfaceClass])


def _read(path: Path, photo: Photo) -> NDArray[Any]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's, on large pictures
            if path.suffix == ".npy":
                values = np.asarray(open_memmap(path, "r"))  # reads nothing yet
            else:
                values = np.asarray(Image.open(path, formats=FORMATS))
    except Exception as error:  # both parsers raise many kinds on damaged files
        raise SynthgenError(f"{path}: cannot be read ({error})") from error
    if values.size > MOST_CELLS:
        raise SynthgenError(f"{path}: has over {MOST_CELLS:,} values")
    if values.ndim != 2 or min(values.shape) < 2 or values.dtype.kind not in "buif":
        raise SynthgenError(
            f"{path}: should be one channel of numbers, not {values.dtype} of shape {values.shape}"
        )
    (width, height), (photo_width, photo_height) = size_of(values), photo.size
    if not 0.9 < (width / height) / (photo_width / photo_height) < 1.1:
        raise SynthgenError(
            f"{path}: {width}x{height} does not have the proportions of the upright photo, "
            f"{photo_width}x{photo_height}"
        )
    return values
