"""Small pictures of all a font's characters, and the stand-ins that they give away."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

_PIXELS_PER_EM = 24
MOST_EMS = 40  # across one glyph; the Arabic basmala takes about 12
_RIGHTLY_BOXES = frozenset("0OoОоΟο０Ｏｏ口囗ロﾛㅁם")


class Picture(NamedTuple):
    extents: hb.RasterExtents
    pixels: bytes


def draw(font: hb.Font, characters: Iterable[str]) -> dict[str, Picture]:
    raster = _rasteriser(font)
    return {c: _picture(raster, font, font.get_nominal_glyph(ord(c)) or 0) for c in characters}


def placeholders(font: hb.Font, pictures: Mapping[str, Picture], trusted: bool) -> set[str]:
    """The characters drawn as .notdef or, unless `trusted`, as a box or like too many others."""
    sharers = defaultdict(list)
    for char, picture in pictures.items():
        sharers[picture].append(char)
    found = set(sharers.pop(_picture(_rasteriser(font), font, 0), ()))
    if trusted:
        return found
    for picture, chars in sharers.items():
        if len(chars) >= 4 and not _are_look_alikes(chars):
            found.update(chars)
        elif _is_box(picture) and any(map(str.isalnum, chars)):
            found.update(set(chars) - _RIGHTLY_BOXES)
    return found


def unaccented(pictures: Mapping[str, Picture]) -> set[str]:
    return {
        char
        for char, picture in pictures.items()
        if len(parts := unicodedata.normalize("NFD", char)) > 1
        and pictures.get(parts[0]) == picture
    }


def _rasteriser(font: hb.Font) -> hb.RasterDraw:
    raster = hb.RasterDraw()
    scale = _PIXELS_PER_EM / font.face.upem
    raster.transform = (scale, 0, 0, scale, 0, 0)
    return raster


def _picture(raster: hb.RasterDraw, font: hb.Font, glyph: int) -> Picture:
    raster.draw_glyph(font, glyph)
    image = raster.render()
    if image and max(image.extents.width, image.extents.height) > MOST_EMS * _PIXELS_PER_EM:
        raise hb.HarfBuzzError(f"corrupt: a glyph is over {MOST_EMS} ems across")
    return Picture(image.extents, image.buffer) if image else Picture(None, b"")


def _are_look_alikes(chars: list[str]) -> bool:
    """True look-alikes, such as A, Alpha and Cyrillic A, are few and lie in different blocks."""
    distinct = {unicodedata.normalize("NFKD", char).casefold()[0] for char in chars}
    blocks = Counter(ord(char) >> 7 for char in distinct if char.isalpha())
    return len(distinct) < 16 and max(blocks.values(), default=0) < 4


def _is_box(picture: Picture) -> bool:
    (_, _, width, height, stride), pixels = picture
    low, middle, high = (height * part // 6 * stride for part in (2, 3, 4))
    if min(width, height) < 6 or pixels[middle + width // 2]:
        return False
    if len({pixels[start : start + width] for start in (low, middle, high)}) > 1:
        return False
    ink = np.frombuffer(pixels, np.uint8).reshape(height, stride)[:, :width].astype(np.float32)
    across, down = ink[height // 2], ink[:, width // 2]
    if not all(side.any() for side in (across[:2], across[-2:], down[:2], down[-2:])):
        return False
    # One rectangle less another is a matrix of rank two; round corners raise the rank.
    strengths = np.linalg.svd(ink, compute_uv=False)
    return bool(strengths[2] < 0.01 * strengths[0])
