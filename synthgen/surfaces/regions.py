"""Cuts a photo into connected flat regions where text may go."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.geometry import fill
from synthgen.surfaces.analysis import FIT_FOR_TEXT, FORBIDDEN, Floats
from synthgen.surfaces.camera import resampled, resized, slopes, unit

Mask = NDArray[np.bool_]

RISK = 0.15  # the highest chance of a forbidden class that text may sit on
MARGIN = 3  # pixels of the region map kept clear around such places
FLATNESS = np.cos(np.radians(18))  # between a cell's normal and its plane's
DEPTH_STEP = 4.5  # the unexplained slope of log depth, per radian, that ends a surface
STRONG_EDGE = 18  # a step in CIELAB, after blurring away bricks and boards
SMALLEST = 0.004  # of the photo's area
NARROWEST = 9  # pixels of the region map
REACH = 12  # pixels of the region map that a patch may spread to meet an edge
MOST_SEEDS = 60
CLIPPED = 250  # in every channel


def safe_area(chances: Floats, size: tuple[int, int]) -> Mask:
    """Where the class is fit for text, and nothing forbidden may be near."""
    risk = resized(chances[..., list(FORBIDDEN)].sum(axis=2), size)
    fitness = resized(chances[..., list(FIT_FOR_TEXT)].sum(axis=2), size)
    return _shrunk(risk < RISK, MARGIN) & (fitness > 0.5)


def glare(image: NDArray[np.uint8], size: tuple[int, int]) -> Mask:
    """Wide areas of clipped white, in which no model can tell sky from wall.

    White that fills half of the photo is spared: it is a backdrop, or a sky that models do know.
    """
    white = cv2.resize(image, size, interpolation=cv2.INTER_AREA).min(axis=2) >= CLIPPED
    found = np.zeros(white.shape, np.bool_)
    for piece in _components(_grown(_shrunk(white, 2), 2)):
        if piece.mean() < 0.5:
            found |= piece
    return found


def near_texts(texts: Floats, size: tuple[int, int]) -> Mask:
    covered = np.zeros(size[::-1], bool)
    for quad in texts:
        covered |= fill(size, quad * size) > 0
    return _grown(covered, MARGIN)


def depth_steps(depth: Floats, normals: Floats, rays: Floats) -> Mask:
    """Where depth changes much faster than a surface with these normals would."""
    facing = (normals * rays).sum(axis=2, keepdims=True).clip(max=-0.05)
    expected = -normals[..., :2] / facing
    surprise = np.linalg.norm(slopes(np.log(depth), rays) - expected, axis=2)
    return np.asarray(surprise > DEPTH_STEP + np.linalg.norm(expected, axis=2))


def flat_patches(normals: Floats, classes: NDArray[Any], usable: Mask) -> list[Mask]:
    """Grows connected patches of one direction and class, each from the widest flat area left."""
    # The mean of unit vectors is shorter the more they differ.
    smoothed = cv2.blur(normals, (5, 5))
    seedable = np.linalg.norm(smoothed, axis=2) > 0.99
    free, patches = usable.copy(), []
    for _ in range(MOST_SEEDS):
        room = _clearance(free & seedable)
        seed = np.unravel_index(room.argmax(), room.shape)
        if room[seed] < 2:
            break
        direction, patch = unit(smoothed[seed]), np.zeros_like(free)
        kin = free & (classes == classes[seed])
        for _ in range(3):
            alike = _shrunk(kin & (normals @ direction > FLATNESS), 1)  # parts narrow bridges
            if not alike[seed]:
                break
            labels = cv2.connectedComponents(alike.view(np.uint8), connectivity=4)[1]
            patch = _grown(labels == labels[seed], 1)
            direction = unit(normals[patch].sum(axis=0))
        seedable[seed] = False
        free &= ~patch
        if patch.mean() >= SMALLEST:
            patches.append(patch)
    return patches


def fit_to_photo(
    patches: list[Mask], limits: list[Mask], image: NDArray[np.uint8], size: tuple[int, int]
) -> Iterator[tuple[int, Mask]]:
    """Moves the patches' borders onto the photo's edges, and cuts them at its strong ones.

    Yields each piece with the index of its patch. Pieces and `limits` have the given size.
    """
    if not patches:
        return
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    owners = _flood([resampled(patch, size) for patch in patches], np.any(limits, axis=0), small)
    edges = _strong_edges(small)
    for index, limit in enumerate(limits):
        whole = _shrunk(owners == index + 1, 1) & limit
        pieces = list(_pieces(whole & ~edges))
        for piece in pieces:
            whole &= ~piece
        for piece in pieces:
            # An edge that parts nothing is only a mark on the surface.
            marks = whole & _shrunk(_grown(piece, 2), 2)
            whole &= ~marks
            yield index, next(_components(piece | marks))


def _flood(patches: list[Mask], allowed: Mask, image: NDArray[Any]) -> NDArray[np.int32]:
    """Which patch, from 1, reaches each pixel first without crossing an edge."""
    markers = np.zeros(image.shape[:2], np.int32)
    taken = np.zeros(image.shape[:2], bool)
    for number, patch in enumerate(patches, 1):
        markers[_shrunk(patch, 3)] = number
        taken |= patch
    markers[~_grown(taken, REACH) | _shrunk(~allowed, 3)] = len(patches) + 1
    # The watershed spends the outermost pixels on a border.
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)), mode="edge")
    return np.asarray(cv2.watershed(padded, np.pad(markers, 1)), np.int32)[1:-1, 1:-1]


def _strong_edges(image: NDArray[Any]) -> Mask:
    lab = cv2.cvtColor(cv2.medianBlur(image, 7).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    step = cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return np.asarray(np.linalg.norm(step, axis=2) > STRONG_EDGE)


def _pieces(area: Mask) -> Iterator[Mask]:
    for piece in _components(_grown(_shrunk(area, 2), 2)):
        if 2 * _clearance(piece).max() > NARROWEST:
            yield piece


def _components(area: Mask) -> Iterator[Mask]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(area.view(np.uint8), connectivity=4)
    for label in range(1, count):
        if stats[label, cv2.CC_STAT_AREA] >= SMALLEST * area.size:
            yield labels == label


def _clearance(mask: Mask) -> Floats:
    distances = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(distances, np.float32)[1:-1, 1:-1]


def _grown(mask: Mask, pixels: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0)


def _shrunk(mask: Mask, pixels: int) -> Mask:
    return ~_grown(~mask, pixels)
