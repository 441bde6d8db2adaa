"""Scores heads on the held-out photos: `python -m synthgen.trainers.surfaces.evaluate DATA`."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer
from numpy.typing import NDArray

from synthgen.photos import DEFAULT_FOCAL
from synthgen.surfaces.analysis import Floats, SurfaceClass, Surfaces
from synthgen.surfaces.camera import resampled, resized, size_of, unit
from synthgen.surfaces.estimate import Geometry
from synthgen.surfaces.estimator import HEADS
from synthgen.surfaces.heads import load_heads
from synthgen.surfaces.planes import find_surfaces

from . import data
from .data import Example
from .features import features_of

GRID = (44, 32)
NYU_FOCAL = data.NYU_FOCAL[0] / data.NYU_SIZE[0]

Figures = dict[str, NDArray[Any]]


def evaluate(root: Path, heads: Path = HEADS) -> None:
    """Prints the mean and median of each measure, over all cells or pixels of all photos."""
    network = load_heads(heads)
    training, held_out = data.split(root)
    rooms = [example for example in training if example.source == "nyu"]
    average_normals = unit(np.mean([data.nyu_geometry(room, GRID)[1] for room in rooms], axis=0))
    forbidden = dict(data.held_out_forbidden(root))
    values = defaultdict(list)
    for example in held_out:
        geometry, chances = network.estimate(features_of(example).float().permute(2, 0, 1)[None])[0]
        figures = _class_figures(example, chances) if example.has("class") else {}
        if example.source == "nyu":
            figures |= _room_figures(example, geometry, chances, average_normals)
        else:
            surfaces = find_surfaces(example.photo(), DEFAULT_FOCAL, geometry, chances)
            figures |= _region_figures(surfaces, forbidden[example.path])
        for name, value in figures.items():
            values[f"{example.source}: {name}"].append(value.ravel())
    print(f"{'':58}photos    mean  median")
    for name, parts in values.items():
        if (pooled := np.concatenate(parts).astype(float)).size:
            print(f"{name:58}{len(parts):6}{pooled.mean():8.4f}{np.median(pooled):8.3f}")


def _class_figures(example: Example, chances: Floats) -> Figures:
    allowed = data.allowed_classes(example, GRID)
    predicted = resized(chances, GRID).argmax(axis=2)
    right = np.take_along_axis(allowed, predicted[..., None], axis=2)[..., 0]
    choices = allowed.sum(axis=2)
    figures = {"class is one that the label allows": right[choices <= 3]}
    for kind in SurfaceClass:
        if (certain := (choices == 1) & allowed[..., kind]).any():
            figures[f"recall of {kind.name.lower()}"] = right[certain]
    return figures


def _room_figures(
    example: Example, geometry: Geometry, chances: Floats, average: Floats
) -> Figures:
    depth, normals = data.nyu_geometry(example, GRID)
    ratio = geometry.depth * np.median(depth) / np.median(geometry.depth) / depth
    figures = {
        "normal error, degrees": _degrees(geometry.normals, normals),
        "normal error, smoothed truth": _degrees(geometry.normals, _smoothed(normals)),
        "the average map's error": _degrees(average, normals),
        "the average map's error, smoothed truth": _degrees(_smoothed(average), _smoothed(normals)),
        "depth AbsRel, median-scaled": np.abs(ratio - 1),
    }
    for name, exact in (("plane error", False), ("plane error without lines", True)):
        surfaces = find_surfaces(
            example.photo(), NYU_FOCAL, replace(geometry, exact=exact), chances
        )
        truth = resized(normals, size_of(surfaces.regions))
        errors = [np.zeros(0)]
        for number, plane in enumerate(surfaces.planes, 1):
            inside = truth[surfaces.regions == number]
            error = _degrees(np.array(plane.normal), unit(np.median(inside, axis=0)))
            errors.append(np.full(len(inside), error))
        figures[f"{name}, degrees, by area"] = np.concatenate(errors)
    return figures | {"share of the photo in regions": surfaces.regions > 0}


def _region_figures(surfaces: Surfaces, forbidden: NDArray[np.bool_]) -> Figures:
    regions = resampled(surfaces.regions, size_of(forbidden)) > 0
    return {
        "share of the photo in regions": regions,
        "share of the photo that is forbidden": forbidden,
        "share of the regions that is forbidden": forbidden[regions],
    }


def _smoothed(normals: Floats) -> Floats:
    return unit(cv2.GaussianBlur(normals, (0, 0), 0.5))


def _degrees(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.degrees(np.arccos((first * second).sum(axis=-1).clip(-1, 1))))


if __name__ == "__main__":
    typer.run(evaluate)
