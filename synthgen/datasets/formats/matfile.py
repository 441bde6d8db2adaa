"""Streams cell arrays into a MATLAB 5 file. SciPy's writer would hold them all in memory."""

import shutil
import struct
from collections.abc import Sequence
from typing import IO

from synthgen.geometry import Points

HEADER = b"MATLAB 5.0 MAT-file, written by synthgen".ljust(116) + bytes(8) + b"\x00\x01IM"
LARGEST_VARIABLE = (1 << 31) - 1024
_INT8, _INT32, _UINT32, _DOUBLE, _MATRIX, _UTF8 = 1, 5, 6, 9, 14, 16
_CELL_CLASS, _CHAR_CLASS, _DOUBLE_CLASS = 1, 4, 6


def numbers(array: Points) -> bytes:
    values = _element(_DOUBLE, array.astype("<f8").tobytes("F"))
    return _element(_MATRIX, _heading(_DOUBLE_CLASS, array.shape) + values)


def strings(rows: Sequence[str]) -> bytes:
    """A matrix of characters: padded with spaces, and stored by column."""
    width = max(map(len, rows))
    columns = zip(*(row.ljust(width) for row in rows), strict=True)
    text = _element(_UTF8, "".join(map("".join, columns)).encode())
    return _element(_MATRIX, _heading(_CHAR_CLASS, (len(rows), width)) + text)


def write_cells(file: IO[bytes], name: str, count: int, cells: IO[bytes]) -> None:
    """Adds a 1 x `count` variable, from a file to which its cells have just been written."""
    heading = _heading(_CELL_CLASS, (1, count), name)
    file.write(struct.pack("<II", _MATRIX, len(heading) + cells.tell()) + heading)
    cells.seek(0)
    shutil.copyfileobj(cells, file)


def _heading(matrix_class: int, shape: Sequence[int], name: str = "") -> bytes:
    return (
        _element(_UINT32, struct.pack("<II", matrix_class, 0))
        + _element(_INT32, struct.pack(f"<{len(shape)}i", *shape))
        + _element(_INT8, name.encode())
    )


def _element(kind: int, content: bytes) -> bytes:
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)
