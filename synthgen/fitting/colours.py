"""The colours of real crops, and a palette that sums them up."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from synthgen.fitting.strokes import HEIGHT, Strokes, middle
from synthgen.recipe.ink import Swatch

Rgb = NDArray[np.float64]

_CROPS_PER_SWATCH = 4
_LEAST_SPREAD = 5
# An outline lies this many levels off every mixture of ink and ground. Halos and blur do not.
_OUTLINE_APART = 45


class Colours(NamedTuple):
    ground: Rgb
    ink: Rgb
    outline: Rgb | None
    purity: float
    """From 0 to 1: how little blur has mixed the ground into the cores of the strokes."""


def measure_colours(strokes: Strokes, source_height: int) -> Colours | None:
    """None for a crop of one colour."""
    image, inkiness, mask = map(middle, strokes)
    if mask.min() == mask.max():
        return None
    depth = middle(cv2.distanceTransform(strokes.mask, cv2.DIST_L2, 3))
    away = middle(cv2.distanceTransform(1 - strokes.mask, cv2.DIST_L2, 3))
    ridge = (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    core = ridge & (inkiness >= np.median(inkiness[ridge]))
    clear = away >= np.median(away[away > 0])
    ink, ground = np.median(image[core], axis=0), np.median(image[clear], axis=0)

    # Sharp ink is as strong beside a stroke's core as on it.
    low, high = np.median(inkiness[clear]), np.median(inkiness[core])
    purity = (np.median(inkiness[mask > 0]) - low) / max(high - low, 1)
    outline = None
    ring = (away > 1) & (away < 3)
    if source_height >= 0.7 * HEIGHT and ring.any():
        around = np.median(image[ring], axis=0)
        if _off_the_line(around, ground, ink) > _OUTLINE_APART:
            outline = around
    return Colours(ground, ink, outline, float(np.clip(purity, 0.1, 1)))


def _off_the_line(colour: Rgb, start: Rgb, end: Rgb) -> float:
    line = end - start
    along = np.clip((colour - start) @ line / max(float(line @ line), 1), 0, 1)
    return float(np.linalg.norm(colour - start - along * line))


def fit_palette(colours: Sequence[Colours], most: int) -> list[Swatch]:
    """Up to `most` swatches, commonest first. Sharp crops count for more."""
    count = max(min(most, len(colours) // _CROPS_PER_SWATCH), 1)
    plain = [crop for crop in colours if crop.outline is None]
    outlined = [crop for crop in colours if crop.outline is not None]
    # Outlines are rare, and would get too few swatches in proportion.
    for_outlines = min(len(outlined) // _CROPS_PER_SWATCH, count // 5)
    swatches = _swatches(outlined, for_outlines) if for_outlines else []
    if not for_outlines:
        plain = [crop._replace(outline=None) for crop in colours]
    if plain:
        swatches += _swatches(plain, count - for_outlines)
    return sorted(swatches, key=lambda swatch: -swatch.weight)


def _swatches(colours: Sequence[Colours], count: int) -> list[Swatch]:
    points = np.array([np.hstack([c for c in crop[:3] if c is not None]) for crop in colours])
    weights = np.array([crop.purity**4 for crop in colours])
    weights /= weights.mean()
    swatches = []
    for members in _clusters(points, count):
        centre = np.average(points[members], axis=0, weights=weights[members])
        ground, ink, *outline = (
            f"#{part.tobytes().hex()}" for part in centre.round().astype(np.uint8).reshape(-1, 3)
        )
        swatches.append(
            Swatch(
                ground=ground,
                ink=ink,
                outline=outline[0] if outline else None,
                weight=max(round(weights[members].sum()), 1),
                spread=round(max(np.sqrt(((points[members] - centre) ** 2).mean()), _LEAST_SPREAD)),
            )
        )
    return swatches


def _clusters(points: Rgb, count: int) -> list[NDArray[np.intp]]:
    """Halves the most scattered group again and again, which needs no random start."""

    def scatter(members: NDArray[np.intp]) -> float:
        return float(points[members].var(axis=0).sum() * len(members))

    groups = [np.arange(len(points))]
    while len(groups) < count and scatter(groups[-1]) > 1:
        members = groups.pop()
        centred = points[members] - points[members].mean(axis=0)
        beyond = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
        groups = sorted([*groups, members[beyond], members[~beyond]], key=scatter)
    return groups
