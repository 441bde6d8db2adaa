"""Reads cell arrays of text and numbers from a MATLAB 5 file.

SciPy's reader crashes the process on some damaged files, and unpacks any amount.
"""

import struct
import zlib
from array import array
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthgen.datasets.formats.matfile import CELL_CLASS, CHAR_CLASS, HEADER, MATRIX, UTF8

DAMAGE = (ValueError, LookupError, struct.error, zlib.error)

_COMPRESSED, _DEFLATED_AT_ONCE = 15, 1 << 14
_NUMBER_CLASSES = range(6, 16)
_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8"}
_TYPES |= {13: "u8", 17: "u2", 18: "u4"}


class Cells:
    """One variable. Each cell is parsed when asked for, as rows of text or as numbers."""

    def __init__(self, matrix: memoryview) -> None:
        matrix_class, _, self.name, self._cells = _heading(matrix)
        self._rows = _value(matrix) if matrix_class == CHAR_CLASS else None
        inside = _elements(self._cells) if matrix_class == CELL_CLASS else ()
        self._starts = array("q", (start for start, _, _ in inside))

    def __len__(self) -> int:
        return len(self._starts if self._rows is None else self._rows)

    def __getitem__(self, index: int) -> Any:
        if self._rows is not None:
            return [self._rows[index].rstrip()]
        return _value(_element(self._cells, self._starts[index])[1])


def read_variables(file: bytes, unpacking: Callable[[int], None]) -> dict[str, Cells]:
    """Raises one of `DAMAGE`. `unpacking` is told how many bytes have been unpacked so far."""
    if file[124:128] != HEADER[124:]:
        raise ValueError("save it with MATLAB's -v7, or SciPy")
    variables, total = [], 0
    for _, kind, content in _elements(memoryview(file)[len(HEADER) :]):
        if kind == _COMPRESSED:
            unpacker, unpacked = zlib.decompressobj(), bytearray()
            for start in range(0, len(content), _DEFLATED_AT_ONCE):
                unpacked += unpacker.decompress(content[start : start + _DEFLATED_AT_ONCE])
                unpacking(total + len(unpacked))
            total += len(unpacked)
            kind, content, _ = _element(memoryview(unpacked), 0)
        if kind == MATRIX:
            variables.append(Cells(content))
    return {variable.name: variable for variable in variables}


def _element(data: memoryview, at: int) -> tuple[int, memoryview, int]:
    """Its type, its content and where the next one starts."""
    kind, size = struct.unpack_from("<II", data, at)
    if kind >> 16:  # Up to four bytes share eight with their tag.
        return kind & 0xFFFF, data[at + 4 : at + 4 + min(kind >> 16, 4)], at + 8
    if (end := at + 8 + size) > len(data):
        raise ValueError("it is cut short")
    return kind, data[at + 8 : end], end if kind == _COMPRESSED else end + -size % 8


def _elements(data: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    at = 0
    while at < len(data):
        kind, content, end = _element(data, at)
        if not kind:
            raise ValueError("it has a blank where data should be")
        yield at, kind, content
        at = end


def _heading(matrix: memoryview) -> tuple[int, list[int], str, memoryview]:
    """Its class, its shape, its name and all that follows."""
    _, flags, at = _element(matrix, 0)
    _, shape, at = _element(matrix, at)
    _, name, at = _element(matrix, at)
    return flags[0], np.frombuffer(shape, "<u4")[:32].tolist(), str(name, "latin-1"), matrix[at:]


def _value(matrix: memoryview) -> list[str] | NDArray[Any]:
    if not matrix:
        return np.zeros(0)
    matrix_class, shape, _, rest = _heading(matrix)
    kind, content, _ = _element(rest, 0)
    if matrix_class == CHAR_CLASS and kind == UTF8:
        values = np.frombuffer(str(content, "utf-8").encode("utf-32-le"), "<u4")
    else:
        values = np.frombuffer(content, "<" + _TYPES[kind])
    if matrix_class in _NUMBER_CLASSES:
        return values.reshape(shape, order="F")
    if matrix_class != CHAR_CLASS or values.dtype.kind == "f":
        raise ValueError("a cell holds neither text nor numbers")
    if not values.size:
        return []
    # MATLAB stores text as UTF-16 code units, and SciPy as code points.
    width, encoding = ("<u2", "utf-16-le") if values.itemsize == 2 else ("<u4", "utf-32-le")
    rows = values.reshape((*shape[:-1], -1), order="F").astype(width)
    texts = (row.tobytes().decode(encoding) for row in rows.reshape(-1, rows.shape[-1]))
    return [text.rstrip("\0") for text in texts]
