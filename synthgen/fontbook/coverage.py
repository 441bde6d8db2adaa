"""Which of many faces draw which characters."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_CODE_POINTS = 0x110000
_FACE_SPAN = np.array([0, _CODE_POINTS + 1])


def mask_of(members: ArrayLike) -> int:
    """The faces for which `members` is true."""
    return int.from_bytes(np.packbits(np.asarray(members), bitorder="little"), "little")


class Coverage:
    """Built from each face's runs of code points. Bit n of a mask stands for face n."""

    def __init__(self, runs: Sequence[list[int]], always: Iterable[str]) -> None:
        # With the faces laid end to end on one axis, one search answers for all of them.
        self._origins = np.arange(len(runs)) * (_CODE_POINTS + 1)
        self._edges = np.concatenate(
            [origin + np.cumsum(face) for origin, face in zip(self._origins, runs, strict=True)]
        )
        self._everyone = (1 << len(runs)) - 1
        self._masks = dict.fromkeys(always, self._everyone)

    def faces_drawing(self, text: str) -> int:
        mask, masks = self._everyone, self._masks
        try:
            for char in text:
                mask &= masks[char]
        except KeyError:
            for char in {char for char in text if char not in masks}:
                inside = np.searchsorted(self._edges, self._origins + ord(char), "right") & 1
                masks[char] = mask_of(inside)
            return self.faces_drawing(text)
        return mask

    def of_face(self, number: int) -> frozenset[str]:
        start, stop = np.searchsorted(self._edges, self._origins[number] + _FACE_SPAN)
        return _characters(self._edges[start:stop])

    def of_any_face(self) -> frozenset[str]:
        return _characters(self._edges)


def _characters(edges: NDArray[np.int64]) -> frozenset[str]:
    codes = edges % (_CODE_POINTS + 1)
    size = int(codes.max()) + 1
    steps = np.bincount(codes[::2], minlength=size) - np.bincount(codes[1::2], minlength=size)
    return frozenset(map(chr, np.flatnonzero(np.cumsum(steps)).tolist()))
