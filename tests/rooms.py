"""A rendered room with known planes, written as a user's photo, depth map and mask."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from synthgen.photos import DEFAULT_FOCAL
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analysis import SurfaceClass

# Inward normal, metres from the camera, class and colour, in the world's frame (y points down).
FACES = [
    ((0, 0, -1), 5.0, SurfaceClass.WALL, (205, 195, 175)),
    ((1, 0, 0), 2.2, SurfaceClass.WALL, (150, 170, 190)),
    ((-1, 0, 0), 2.4, SurfaceClass.WALL, (185, 150, 140)),
    ((0, -1, 0), 1.5, SurfaceClass.GROUND, (125, 105, 85)),
    ((0, 1, 0), 1.4, SurfaceClass.CEILING, (235, 235, 230)),
]


@dataclass
class Room:
    photo: np.ndarray
    depth: np.ndarray  # metres along the optical axis
    mask: np.ndarray  # SurfaceClass numbers
    faces: np.ndarray  # each pixel's index into FACES, `normals` and `distances`
    normals: np.ndarray  # in camera coordinates
    distances: np.ndarray  # metres
    up: np.ndarray

    def write(self, folder: Path, name: str = "room") -> SurfaceSettings:
        """Writes into `photos`, `depth` and `masks`, and returns the settings that read them."""
        millimetres = (self.depth * 1000).round().astype(np.uint16)
        for kind, pixels in (("photos", self.photo), ("depth", millimetres), ("masks", self.mask)):
            path = folder / kind / f"{name}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(path)
        return SurfaceSettings(depth_maps=str(folder / "depth"), masks=str(folder / "masks"))


def render_room(yaw=20.0, pitch=10.0, roll=0.0, size=(640, 480), person=False) -> Room:
    """The camera turns right by `yaw` and down by `pitch` degrees, with the default focal length.

    With `person`, a dark red oval stands in the middle of the picture.
    """
    to_camera = _turn(0, 1, roll) @ _turn(1, 2, pitch) @ _turn(0, 2, yaw)
    normals = np.array([face[0] for face in FACES]) @ to_camera.T
    distances = np.array([face[1] for face in FACES])
    x, y = np.meshgrid(*((np.arange(n) + 0.5 - n / 2) / (DEFAULT_FOCAL * max(size)) for n in size))
    rays = np.dstack([x, y, np.ones_like(x)])
    nearness = -(rays @ normals.T) / distances
    faces, depth = nearness.argmax(axis=2), 1 / nearness.max(axis=2)
    world = (rays * depth[..., None]) @ to_camera
    tiles = np.floor(world / 0.8 + 0.37).sum(axis=2) % 2
    photo = np.array([face[3] for face in FACES])[faces] * (1 - 0.07 * tiles[..., None])
    mask = np.array([face[2] for face in FACES], np.uint8)[faces]
    if person:
        oval = (x / 0.07) ** 2 + (y / 0.25) ** 2 < 1
        photo[oval], depth[oval], mask[oval] = (120, 30, 40), 2.0, SurfaceClass.PERSON
    photo += np.random.default_rng(0).normal(0, 1.5, photo.shape)
    return Room(photo.astype(np.uint8), depth, mask, faces, normals, distances, normals[3])


def _turn(first, second, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(3)
    matrix[np.ix_([first, second], [first, second])] = [[cos, -sin], [sin, cos]]
    return matrix
