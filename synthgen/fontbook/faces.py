"""Opening font files for HarfBuzz."""

import struct
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import uharfbuzz as hb

from synthgen.errors import SynthgenError
from synthgen.files import cache_folder, replacing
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
    except (OSError, hb.HarfBuzzError) as error:
        raise SynthgenError(f"{face.path}: the font can no longer be read") from error


def family_name(face: hb.Face) -> str:
    names = hb.OTNameIdPredefined
    return face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY) or "Unnamed"


def map_font(path: Path, content: str) -> hb.Blob:
    return hb.Blob.from_file_path(plain_file(path, content))


def plain_file(path: Path, content: str) -> Path:
    """HarfBuzz cannot read WOFF, so that is unpacked into the cache."""
    with path.open("rb") as file:
        header = file.read(20)
    if not header.startswith((b"wOFF", b"wOF2")):
        return path
    if int.from_bytes(header[16:]) > LARGEST_FILE:
        raise hb.HarfBuzzError(f"{path}: unpacks to too much")
    unpacked = cache_folder("fonts") / f"{content}.sfnt"
    if not unpacked.exists():
        _unpack(path, unpacked)
    return unpacked


def is_whole(path: Path, index: int) -> bool:
    """Whether the face has all its tables. HarfBuzz quietly makes do with part of a file."""
    from fontTools.ttLib import TTLibError, sfnt

    try:
        with path.open("rb") as file:
            tables = sfnt.SFNTReader(file, fontNumber=index).tables
    except (TTLibError, struct.error, AssertionError):
        return False
    size = path.stat().st_size
    return all(table.offset + table.length <= size for table in tables.values())


def _unpack(path: Path, target: Path) -> None:
    from fontTools.ttLib import TTFont  # slow to import, and idle once the cache is warm

    try:
        font = TTFont(path, recalcBBoxes=False, recalcTimestamp=False)
        font.flavor = font.flavorData = None
        with replacing(target) as scratch:
            font.save(scratch, reorderTables=None)
    except OSError:
        raise
    except Exception as error:  # fontTools has no one type for damaged input
        raise hb.HarfBuzzError(f"{path}: damaged WOFF") from error
