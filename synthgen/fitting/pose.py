"""How the text lies in a crop."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.fitting.strokes import HEIGHT, Floats, Strokes

_TILTS = np.tan(np.radians(sorted(np.arange(-24, 24.1, 1.5), key=abs)))
_LEANS = np.tan(np.radians(sorted(range(-30, 31, 3), key=abs)))


class Pose(NamedTuple):
    tilt: float
    """Degrees clockwise."""
    lean: float
    """Degrees that upright strokes lean to the right, beyond what the tilt explains."""
    level: Floats
    """The crop's inkiness with both undone."""
    top: int
    bottom: int
    """The rows of `level` that the text fills."""


def find_pose(strokes: Strokes) -> Pose:
    inkiness = strokes.inkiness
    # Letters are full of upright edges, which rules and frames lack.
    edges = _upright_edges(inkiness)
    slope = _sharpest(edges.T, _TILTS)
    level = _sheared(inkiness, 0, slope)
    rows = cv2.blur(_upright_edges(level).mean(axis=1, keepdims=True), (1, 3))[:, 0]
    top, bottom = _longest_run(rows > 0.4 * np.percentile(rows, 85))
    lean = _sharpest(_upright_edges(level)[top:bottom] ** 2, _LEANS)
    tilt = math.degrees(math.atan(slope))
    return Pose(tilt, -math.degrees(math.atan(lean)) - tilt, _sheared(level, lean, 0), top, bottom)


def _upright_edges(pixels: Floats) -> Floats:
    edges = np.abs(cv2.Sobel(pixels, cv2.CV_32F, 1, 0))
    return np.asarray(np.maximum(edges - edges.mean() / 2, 0), np.float32)


def _sharpest(edges: Floats, slopes: Floats) -> float:
    """The slope, in columns to a row, along which `edges` pile up most."""
    rows, columns = np.nonzero(edges > edges.mean())
    weights, rows = edges[rows, columns], rows - len(edges) // 2

    def piling(slope: float) -> float:
        places = columns + len(edges) - np.rint(slope * rows).astype(np.intp)
        return float((np.bincount(places, weights) ** 2).sum())

    return float(max(slopes, key=piling))


def _sheared(pixels: Floats, across: float, down: float) -> Floats:
    width = pixels.shape[1]
    source = np.array(((1, across, -across * HEIGHT / 2), (down, 1, -down * width / 2)))
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    sheared = cv2.warpAffine(
        pixels, source, (width, HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(sheared, np.float32)


def _longest_run(flags: np.typing.NDArray[np.bool_]) -> tuple[int, int]:
    ends = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    top, bottom = max(ends, key=lambda run: run[1] - run[0], default=(0, 0))
    return (top, bottom) if bottom - top >= HEIGHT // 6 else (0, HEIGHT)
