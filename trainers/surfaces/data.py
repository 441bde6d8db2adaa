"""The four labelled sets: their split, and their labels in our terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from synthgen.errors import SynthgenError
from synthgen.surfaces.analysis import FORBIDDEN, Floats
from synthgen.surfaces.analysis import SurfaceClass as C
from synthgen.surfaces.camera import normals_from_depth, resampled, resized, size_of, unit

ANY = frozenset(C) - {C.UNKNOWN}
# What each set's label may stand for. A label that is not listed may be anything.
ALLOWED: dict[str, dict[int, set[C]]] = {
    "nyu": {
        0: set(ANY - {C.SKY, C.WATER, C.VEHICLE}),
        **{label: {C.OBJECT} for label in (1, 2, 4, 6, 8, 9, 10, 11)},
        3: {C.CEILING},
        5: {C.GROUND},
        7: {C.OBJECT, C.PERSON, C.PLANT},
        12: {C.WALL},
        13: {C.WALL},
    },
    "stanford": {
        0: {C.SKY},
        1: {C.PLANT},
        2: {C.GROUND},
        3: {C.PLANT},
        4: {C.WATER},
        5: {C.WALL},
        6: {C.PLANT},
        7: {C.VEHICLE, C.PERSON, C.OBJECT},
    },
    "people": {1: {C.PERSON}},
    "coco": {
        **{label: {C.OBJECT} for label in range(80)},
        **{label: {C.VEHICLE} for label in range(1, 9)},
        **{label: {C.PERSON} for label in (0, *range(14, 24))},
        58: {C.PLANT, C.OBJECT},  # a plant with its pot
        255: set(ANY - {C.PERSON, C.VEHICLE}),
    },
}
STANFORD_ROAD, STANFORD_BUILDING = 2, 5
NYU_SIZE, NYU_FOCAL, NYU_CENTRE = (448, 336), (415.1, 409.7), (227.7, 164.6)
# Neighbouring NYU numbers show one room, so runs are held out, and a gap on each side is unused.
NYU_PERIOD, NYU_HELD_OUT, NYU_GAP = 240, range(120, 150), 10


@dataclass(frozen=True)
class Example:
    source: str
    path: Path

    def map_path(self, name: str) -> Path:
        return self.path.with_suffix(f".{name}.png")

    def has(self, name: str) -> bool:
        return self.map_path(name).exists()

    def read(self, name: str) -> NDArray[np.uint8]:
        return np.array(Image.open(self.map_path(name)))

    def photo(self) -> NDArray[np.uint8]:
        return np.array(Image.open(self.path).convert("RGB"))


def split(root: Path) -> tuple[list[Example], list[Example]]:
    """The training photos and the held-out ones."""
    training, held_out = [], []
    for source in ALLOWED:
        paths = sorted((root / source).rglob("*.jpg"))
        if not paths:
            raise SynthgenError(f"{root / source}: no photos")
        for index, path in enumerate(paths):
            if source == "nyu":
                number = int(path.stem) % NYU_PERIOD
                held = number in NYU_HELD_OUT
                near = NYU_HELD_OUT.start - NYU_GAP <= number < NYU_HELD_OUT.stop + NYU_GAP
            else:
                held = near = index % 5 == 0
            if held:
                held_out.append(Example(source, path))
            elif not near:
                training.append(Example(source, path))
    return training, held_out


def allowed_classes(example: Example, size: tuple[int, int]) -> NDArray[np.bool_]:
    """Which classes each cell may be, as (row, column, `SurfaceClass`)."""
    labels = ALLOWED[example.source]
    table = np.array([[kind in labels.get(label, ANY) for kind in C] for label in range(256)])
    allowed: NDArray[np.bool_] = table[resampled(example.read("class"), size)]
    return allowed


def held_out_forbidden(root: Path) -> Iterator[tuple[Path, NDArray[np.bool_]]]:
    """Each held-out photo, and where its labels say sky, plant, water, person or animal.

    The mask has the photo's size. NYU has no label that means only these, so it is left out.
    """
    harmless = [kind for kind in C if kind not in FORBIDDEN]
    for example in split(root)[1]:
        if example.source != "nyu":
            allowed = allowed_classes(example, size_of(example.photo()))
            yield example.path, ~np.asarray(allowed[..., harmless].any(axis=2))


def nyu_geometry(example: Example, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Depth, and the normals of the full depth map, each averaged down to `size`."""
    depth = example.read("depth").astype(np.float32).clip(1)
    x, y = (
        ((np.arange(cells) + 0.5) * side / cells - centre) / focal
        for cells, side, centre, focal in zip(
            size_of(depth), NYU_SIZE, NYU_CENTRE, NYU_FOCAL, strict=True
        )
    )
    rays = np.stack(np.broadcast_arrays(x[None], y[:, None], 1), axis=2).astype(np.float32)
    return resized(depth, size), unit(resized(normals_from_depth(depth, rays), size))


def stanford_horizon(example: Example) -> float:
    """How far down the photo the horizon is, from 0 to 1."""
    return _horizons(example.path.parent)[example.path.stem]


@cache
def _horizons(folder: Path) -> dict[str, float]:
    rows = map(str.split, (folder / "horizons.txt").read_text().splitlines())
    return {name: float(row) / float(height) for name, _, height, row in rows}
