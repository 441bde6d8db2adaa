"""A point on a plane, and the free room round it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.geometry import Box, Mask, Matrix, scale_and_shift

# The plane is surveyed on a grid of this many cells to each side, and to the em.
_ACROSS, _DOWN, _CELLS = 36, 20, 3
_FROM_SURVEY = scale_and_shift(
    1 / _CELLS, 1 / _CELLS, (0.5 - _ACROSS) / _CELLS, (0.5 - _DOWN) / _CELLS
)
_MOST_RECESSION = 0.3  # How much further away one end of a sign may be than its middle.


class Seed(NamedTuple):
    """A point on a plane, with the size that text should have there."""

    cell: int
    region: int
    matrix: Matrix
    """From ems about the point to pixels."""
    em: float
    """In pixels, the thinner way."""
    lying: bool


class Spot:
    """Lengths are in the seed's ems."""

    def __init__(self, seed: Seed, regions: Mask, to_cells: Matrix) -> None:
        """`to_cells` takes the picture's pixels to `regions`, which is 0 where there is no room."""
        self.seed = seed
        matrix = to_cells.dot(seed.matrix).dot(_FROM_SURVEY)
        size, flags = (2 * _ACROSS, 2 * _DOWN), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        free = cv2.warpPerspective(regions, matrix, size, flags=flags) == seed.region
        # Closing the survey's edges keeps a sign from receding too far, and ends every run.
        across, down = (
            _MOST_RECESSION * _CELLS / (abs(slope) + 1e-9) for slope in seed.matrix[2, :2].tolist()
        )
        x, y = max(_ACROSS - int(across), 1), max(_DOWN - int(down), 1)
        free[:y] = free[-y:] = free[:, :x] = free[:, -x:] = False
        runs = np.array(
            (free[_DOWN - 1 :: -1].argmin(axis=0), free[_DOWN:].argmin(axis=0)), np.int8
        )
        leftwards = np.minimum.accumulate(runs[:, _ACROSS - 1 :: -1], axis=1)
        rightwards = np.minimum.accumulate(runs[:, _ACROSS:], axis=1)
        # For a box of so many columns to each side, the free cells above and below the seed.
        self._above, self._below = np.minimum(leftwards[:, ::-1, None], rightwards[:, None])
        self._heights = self._above + self._below

    def room_for(self, width: float, height: float) -> Box | None:
        """The tallest free box of this width round the seed, if it is tall enough."""
        columns = max(math.ceil(width * _CELLS), 2)
        if columns >= 2 * _ACROSS:
            return None
        offset = columns - _ACROSS - 1  # Boxes of one width lie on one diagonal.
        heights = self._heights.diagonal(offset)
        best = int(heights.argmax())
        if heights.item(best) < height * _CELLS:
            return None
        at = best + max(-offset, 0), best + max(offset, 0)
        left, right = at[0] - _ACROSS, at[1] + 1
        return (
            left / _CELLS,
            -self._above.item(at) / _CELLS,
            right / _CELLS,
            self._below.item(at) / _CELLS,
        )
