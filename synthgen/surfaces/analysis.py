"""What is known of a photo's surfaces, and the file that keeps it.

Camera coordinates have x to the right, y down and z forward. Every map covers the whole photo.
"""

import struct
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from synthgen.errors import SynthgenError
from synthgen.files import replacing

Vector = tuple[float, float, float]
Floats = NDArray[np.float32]
NO_TEXTS: Floats = np.zeros((0, 4, 2), np.float32)


class SurfaceClass(IntEnum):
    """The numbers are those of users' own masks."""

    UNKNOWN = 0
    WALL = 1  # with buildings, doors and windows
    GROUND = 2  # floors and roads
    VEHICLE = 3
    OBJECT = 4
    SKY = 5
    PLANT = 6  # with grass and hillsides
    WATER = 7
    PERSON = 8  # or animal
    CEILING = 9


FIT_FOR_TEXT = (SurfaceClass.WALL, SurfaceClass.GROUND, SurfaceClass.VEHICLE, SurfaceClass.OBJECT)
FORBIDDEN = (SurfaceClass.SKY, SurfaceClass.PLANT, SurfaceClass.WATER, SurfaceClass.PERSON)


@dataclass(frozen=True)
class Plane:
    """The points X with `normal`·X = -`distance`."""

    normal: Vector
    """A unit vector that points towards the camera."""
    distance: float
    """In units of the photo's median depth."""
    kind: SurfaceClass


@dataclass(frozen=True, eq=False)
class Surfaces:
    depth: Floats
    """Coarse depth along the optical axis, with a median of 1."""
    normals: Floats
    """Coarse unit normals, as (row, column, xyz)."""
    classes: NDArray[np.uint8]
    """Coarse `SurfaceClass` numbers."""
    up: Vector
    """The world's up, as a unit vector."""
    regions: NDArray[np.uint8]
    """0 where no text may go, and k on `planes[k - 1]`. The longer side is 320."""
    planes: tuple[Plane, ...]
    """The largest region first."""
    texts: Floats = field(default_factory=NO_TEXTS.copy)
    """Quads that cover the photo's own text, clockwise, as shares of its width and height."""


SUFFIX = ".surfaces"
FORMAT = 1
_MAGIC = b"SGSF"
# Magic, format, the coarse maps' rows and columns, the regions' rows and columns, planes, up.
_HEADER = struct.Struct("<4s6H3f")
_PLANE = struct.Struct("<4fB")
_STEPS_PER_DOUBLING = 16


def save_surfaces(surfaces: Surfaces, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(encode_surfaces(surfaces))


def encode_surfaces(surfaces: Surfaces) -> bytes:
    """The header, then the planes, byte-valued maps and texts as one zlib stream."""
    depth = (np.log2(surfaces.depth) * _STEPS_PER_DOUBLING).round().clip(-127, 127)
    parts = [_PLANE.pack(*plane.normal, plane.distance, plane.kind) for plane in surfaces.planes]
    parts += [
        depth.astype(np.int8).tobytes(),
        (surfaces.normals * 127).round().astype(np.int8).tobytes(),
        surfaces.classes.tobytes(),
        surfaces.regions.tobytes(),
        surfaces.texts.astype("<f4").tobytes(),
    ]
    shapes = (*surfaces.depth.shape, *surfaces.regions.shape)
    header = _HEADER.pack(_MAGIC, FORMAT, *shapes, len(surfaces.planes), *surfaces.up)
    return header + zlib.compress(b"".join(parts))


def load_surfaces(path: Path) -> Surfaces:
    try:
        return _parse(path.read_bytes())
    except (OSError, ValueError, struct.error, zlib.error) as error:
        raise SynthgenError(
            f"{path}: not a readable analysis ({error}); run again to have it made anew"
        ) from error


def _parse(data: bytes) -> Surfaces:
    magic, version, rows, columns, height, width, count, *up = _HEADER.unpack_from(data)
    if (magic, version) != (_MAGIC, FORMAT):
        raise ValueError(f"not in format {FORMAT}")
    body = np.frombuffer(zlib.decompress(data[_HEADER.size :]), np.uint8)
    cells = rows * columns
    ends = np.cumsum([count * _PLANE.size, cells, 3 * cells, cells, height * width])
    planes, depth, directions, classes, regions, texts = np.split(body, ends)
    normals = directions.view(np.int8).reshape(rows, columns, 3).astype(np.float32)
    log_depth = depth.view(np.int8).reshape(rows, columns).astype(np.float32)
    return Surfaces(
        depth=np.exp2(log_depth / _STEPS_PER_DOUBLING),
        normals=normals / np.linalg.norm(normals, axis=2, keepdims=True).clip(1),
        classes=classes.reshape(rows, columns),
        up=(up[0], up[1], up[2]),
        regions=regions.reshape(height, width),
        planes=tuple(
            Plane((x, y, z), distance, SurfaceClass(kind))
            for x, y, z, distance, kind in _PLANE.iter_unpack(planes.tobytes())
        ),
        texts=np.frombuffer(texts.tobytes(), "<f4").reshape(-1, 4, 2),
    )
