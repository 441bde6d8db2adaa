"""The instruments. Real crops and drawn ones pass through the same, so their faults cancel."""

from typing import NamedTuple

import cv2
import numpy as np

from synthgen.fitting.colours import Colours, measure_colours
from synthgen.fitting.pose import Pose, find_pose
from synthgen.fitting.strokes import HEIGHT, Floats, find_strokes, middle
from synthgen.geometry import Image
from synthgen.paint.colour import LUMA

_LAPLACIAN = np.outer((1, -2, 1), (1, -2, 1)) / 6  # leaves white noise as strong as it was


class Figures(NamedTuple):
    height: float
    """In pixels."""
    stretch: float
    """The crop's width for each character, in heights of the text."""
    margin: float
    """The share of the crop's height that the text leaves free."""
    ends: float
    """The same of its width."""
    tilt: float
    lean: float
    blur: float
    """The width of a stroke's edge, in heights of the text."""
    noise: float
    """In grey levels."""
    contrast: float
    """In grey levels."""
    boldness: float
    """The share of the text's rows that is ink."""
    clutter: float
    """How much the ground varies, in contrasts."""
    rules: float
    """How many of the text's upper and lower sides have a line or an edge along them."""


class Measured(NamedTuple):
    label: str
    figures: Figures
    colours: Colours
    strip: Floats
    """The rows of the text, levelled: 0 for ground and 1 for ink."""


def measure(image: Image, label: str) -> Measured | None:
    """None for a crop in which no ink shows."""
    strokes = find_strokes(image)
    colours = measure_colours(strokes, len(image))
    if colours is None:
        return None
    contrast = max(abs(float((colours.ink - colours.ground) @ LUMA)), 1)
    pose = find_pose(strokes)
    band = pose.level[pose.top : pose.bottom]
    ground, ink = np.percentile(band, (20, 96))
    span = max(ink - ground, 1)
    strip = ((band - ground) / span).clip(0, 1).astype(np.float32)
    steepest = np.percentile(np.abs(cv2.Sobel(band, cv2.CV_32F, 1, 0)), 97) / 8
    grain = np.abs(cv2.filter2D(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.CV_32F, _LAPLACIAN))
    bare = middle(strokes.inkiness)[middle(cv2.dilate(strokes.mask, np.ones((5, 5)))) == 0]
    figures = Figures(
        height=len(image),
        stretch=image.shape[1] / len(image) * HEIGHT / len(band) / len(label),
        margin=1 - len(band) / HEIGHT,
        ends=_free_ends(band),
        tilt=pose.tilt,
        lean=pose.lean,
        blur=span / max(steepest, 0.5) / len(band),
        noise=float(grain[grain <= np.median(grain)].mean()) / 0.32,
        contrast=contrast,
        boldness=float((strip > 0.5).mean()),
        clutter=min(float(bare.std()) / contrast, 0.5) if bare.size else 0,
        rules=_rules(pose, span),
    )
    return Measured(label, figures, colours, strip)


def _free_ends(band: Floats) -> float:
    edges = np.abs(cv2.Sobel(band, cv2.CV_32F, 1, 0)).mean(axis=0)
    first, last = np.flatnonzero(edges >= 0.35 * np.percentile(edges, 95))[[0, -1]]
    return float(1 - (last - first) / len(edges))


def _rules(pose: Pose, span: float) -> int:
    rows = np.median(pose.level, axis=1)
    sides = rows[: max(pose.top - 1, 0)], rows[pose.bottom + 1 :]
    return sum(bool(side.size and np.ptp(side) > 0.25 * span) for side in sides)
