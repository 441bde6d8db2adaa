"""Which drawn crops the real ones are like, by the nearest neighbours of small patches."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from synthgen.geometry import Floats, Image

_HEIGHT, _PITCH = 36, 22  # pixels, and pixels for each character
_PATCHES = 24  # of each crop
_NEIGHBOURS = 3
_ANGLES = np.arange(6, dtype=np.float32) * (np.pi / 3)

Describer = Callable[[Floats], Floats]


class Likeness(NamedTuple):
    lifts: dict[str, float]
    """For each kind, how many times its fair share of the nearest neighbours it has."""
    distance: float
    """To the nearest, from 0 for the same patches."""


def normalised(image: Image, label: str) -> Floats:
    """In grey, with about the same pixels for a character of any crop."""
    grey, size = (
        cv2.cvtColor(image, cv2.COLOR_RGB2GRAY),
        (_PITCH * (min(len(label), 12) + 1), _HEIGHT),
    )
    grey = grey[:, : round(grey.shape[1] * min(12 / len(label), 1))]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.float32)


def surfaces(grey: Floats) -> Floats:
    """Patches of a stroke or two, in which paint, relief and glow differ."""
    patches = sliding_window_view(grey[4:-4], (12, 12))[::4, ::4].reshape(-1, 144)
    return _strongest(patches - patches.mean(axis=1, keepdims=True))


def shapes(grey: Floats) -> Floats:
    """Which way the edges run in patches of half a character, whether light or dark."""
    steepness, angle = cv2.cartToPolar(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1))
    edges = steepness[..., None] * np.cos(2 * angle[..., None] - _ANGLES).clip(0) ** 2
    cells = np.sqrt(cv2.blur(edges, (4, 4))[2::4, 2::4].clip(0))
    patches = sliding_window_view(cells, (5, 5), axis=(0, 1)).reshape(-1, 25 * len(_ANGLES))
    return _strongest(patches - patches.mean(axis=1, keepdims=True))


def _strongest(patches: Floats) -> Floats:
    """Unit vectors, evenly from the third that has most contrast."""
    strengths = np.linalg.norm(patches, axis=1)
    order = np.argsort(-strengths, kind="stable")
    chosen = order[np.linspace(0, len(order) // 3, _PATCHES).astype(int)]
    return np.asarray(patches[chosen] / (strengths[chosen, None] + 1), np.float32)


def compare(
    real: Sequence[Floats], drawn: Sequence[Floats], kinds: Sequence[str], describe: Describer
) -> Likeness:
    """`real` and `drawn` are `normalised` crops, and `kinds` says what each drawn one is."""
    pool, votes, nearest = np.concatenate(list(map(describe, drawn))), Counter[str](), []
    for start in range(0, len(real), 16):
        alike = np.concatenate(list(map(describe, real[start : start + 16]))) @ pool.T
        nearest += alike.max(axis=1).tolist()
        for _ in range(_NEIGHBOURS):
            best = alike.argmax(axis=1)
            votes.update(kinds[at] for at in (best // _PATCHES).tolist())
            alike[np.arange(len(best)), best] = -1
    shares = {kind: count / len(kinds) for kind, count in Counter(kinds).items()}
    lifts = {kind: votes[kind] / votes.total() / share for kind, share in sorted(shares.items())}
    return Likeness(lifts, 1 - float(np.median(nearest)))
