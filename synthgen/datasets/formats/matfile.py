"""Streams cell arrays into a MATLAB 5 file. SciPy's writer would hold them all in memory."""

import shutil
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import IO

import numpy as np

from synthgen.geometry import Points

HEADER = b"MATLAB 5.0 MAT-file, written by synthgen".ljust(116) + bytes(8) + b"\x00\x01IM"
LARGEST_VARIABLE = (1 << 31) - 1024
_INT8, _INT32, _UINT32, _DOUBLE, MATRIX, UTF8 = 1, 5, 6, 9, 14, 16
CELL_CLASS, CHAR_CLASS, _DOUBLE_CLASS = 1, 4, 6


def quads(boxes: Sequence[Points]) -> bytes:
    """A 2 x 4 x N matrix."""
    values = _element(_DOUBLE, np.array(boxes, "<f8").tobytes())
    return _element(MATRIX, _heading(_DOUBLE_CLASS, (2, 4, len(boxes))) + values)


def strings(rows: Sequence[str]) -> bytes:
    """A matrix of characters: padded with spaces, and stored by column."""
    width, text = max(map(len, rows)), rows[0]
    if len(rows) > 1:
        text = "".join(map("".join, zip(*(row.ljust(width) for row in rows), strict=True)))
    values = _element(UTF8, text.encode())
    return _element(MATRIX, _heading(CHAR_CLASS, (len(rows), width)) + values)


def write_cells(file: IO[bytes], name: str, count: int, cells: IO[bytes]) -> None:
    """Adds a 1 x `count` variable, from a file to which its cells have just been written."""
    heading = _heading(CELL_CLASS, (1, count), name)
    file.write(struct.pack("<II", MATRIX, len(heading) + cells.tell()) + heading)
    cells.seek(0)
    shutil.copyfileobj(cells, file)


@lru_cache(maxsize=256)
def _heading(matrix_class: int, shape: tuple[int, ...], name: str = "") -> bytes:
    return (
        _element(_UINT32, struct.pack("<II", matrix_class, 0))
        + _element(_INT32, struct.pack(f"<{len(shape)}i", *shape))
        + _element(_INT8, name.encode())
    )


def _element(kind: int, content: bytes) -> bytes:
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)
