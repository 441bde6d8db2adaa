"""Opening font files for HarfBuzz."""

import io
import struct
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import uharfbuzz as hb

from synthgen.errors import SynthgenError
from synthgen.files import bytes_digest, cache_folder, cached_bytes
from synthgen.recipe.faces import FaceStyle

SUFFIXES = frozenset({".ttf", ".otf", ".ttc", ".otc", ".otb", ".woff", ".woff2"})
LARGEST_FILE = 1 << 31

# Tag, minimum, default, maximum.
Axis = tuple[str, float, float, float]


@dataclass(frozen=True, slots=True)
class Face:
    """One face of a font file. A variable face's `weight` is that of its default, maybe Thin."""

    name: str
    family: str
    path: Path
    index: int  # within a collection
    content: str  # digest of the file
    weight: int
    italic: bool
    axes: tuple[Axis, ...]
    scripts: tuple[str, ...]  # those it was made for
    notes: tuple[str, ...] = field(repr=False)
    style: FaceStyle = "other"

    def __hash__(self) -> int:
        return hash(self.content) + self.index


@lru_cache(maxsize=2048)
def open_face(face: Face) -> hb.Face:
    try:
        return hb.Face(map_font(face.path, face.content), face.index)
    except OSError as error:
        raise SynthgenError(f"{error.filename or face.path}: {error.strerror}") from error


def family_name(face: hb.Face) -> str:
    names = hb.OTNameIdPredefined
    return face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY) or "Unnamed"


def map_font(path: Path, content: str) -> hb.Blob:
    """Maps a copy in the cache, which processes share: the file itself may be overwritten."""
    copy = cache_folder("fonts") / f"{content}.sfnt"
    cached_bytes(copy, lambda: read_font(path, content))
    return hb.Blob.from_file_path(copy)


def read_font(path: Path, content: str) -> bytes:
    """The file whose digest is `content`, unpacked if it is WOFF, which HarfBuzz cannot read."""
    data = path.read_bytes()
    if bytes_digest(data) != content:
        raise SynthgenError(f"{path}: changed during the run")
    if not data.startswith((b"wOFF", b"wOF2")):
        return data
    if int.from_bytes(data[16:20]) > LARGEST_FILE:
        raise hb.HarfBuzzError(f"{path}: unpacks to too much")
    from fontTools.ttLib import TTFont  # slow to import, and idle once the cache is warm

    try:
        font = TTFont(io.BytesIO(data), recalcBBoxes=False, recalcTimestamp=False)
        font.flavor = font.flavorData = None
        font.save(unpacked := io.BytesIO(), reorderTables=None)
    except Exception as error:  # fontTools has no one type for damaged input
        raise hb.HarfBuzzError(f"{path}: damaged WOFF") from error
    return unpacked.getvalue()


def is_whole(data: bytes, index: int) -> bool:
    """Whether the face has all its tables. HarfBuzz quietly makes do with part of a file."""
    from fontTools.ttLib import TTLibError, sfnt

    try:
        tables = sfnt.SFNTReader(io.BytesIO(data), fontNumber=index).tables
    except (TTLibError, struct.error, AssertionError):
        return False
    return all(table.offset + table.length <= len(data) for table in tables.values())
