"""A face at one weight and width, with the measures that setting text asks for again and again."""

from copy import copy
from functools import lru_cache

import cv2
import numpy as np
import uharfbuzz as hb

from synthgen.fontbook.catalogue import Face, open_face
from synthgen.geometry import Box

CAP_HEIGHT = 0.7
_BOLD = 650
_INTRICATE = ("inline", "pixel", "blackletter", "decorative")  # Thickened, they would fill in.
_THINNEST = 0.03  # ems. A finer stroke vanishes in small text, and leaves a 4 looking like a 1.
_THINNEST_PEN = 0.05  # ems, at the sides of a handwritten o
_LEAST_X_HEIGHT = 0.4  # of a script face, whose capitals tower over the rest
_SPACE, _SEGMENT_SPACE = 0.26, 0.7  # at least. A segment 1 has most of a cell blank before it.
# Variable fonts are used at steps along their axes, so that their measures can be kept.
_WEIGHT_STEP, _AXIS_STEPS = 50, 4


class Font:
    __slots__ = ("cursive", "face", "inks", "shaper", "space", "swell", "unit")

    def __init__(self, face: Face, weight: float, axis: float = 0.5, embolden: float = 0) -> None:
        """`axis` runs from 0 to 1 along a variable font's widths and optical sizes."""
        place = _place(face, weight, axis) if face.axes else ()
        self.face, self.inks = face, _inks(face, place)
        self.unit, self.cursive = self.inks.unit, self.inks.cursive
        self.shaper = _shaper(face, place)
        self.space = _SEGMENT_SPACE if face.style == "segment" else _SPACE
        self.swell = 0
        """What emboldening adds to the top and right of each of `inks`."""
        if embolden and (face.style in _INTRICATE or dict(place).get("wght", face.weight) >= _BOLD):
            embolden = 0
        if embolden := max(embolden, self.inks.lack):
            self.shaper.synthetic_bold = (embolden, embolden, False)
            self.swell = round(embolden * self.inks.em)

    def enlarged(self, by: float) -> "Font":
        larger = copy(self)
        larger.unit *= by
        return larger


Place = tuple[tuple[str, float], ...]


def _place(face: Face, weight: float, axis: float) -> Place:
    place = []
    for tag, lowest, _, highest in face.axes:
        if tag == "wght":
            place.append(
                (tag, min(max(round(weight / _WEIGHT_STEP) * _WEIGHT_STEP, lowest), highest))
            )
        elif tag in ("wdth", "opsz"):
            place.append(
                (tag, lowest + (highest - lowest) * round(axis * _AXIS_STEPS) / _AXIS_STEPS)
            )
    return tuple(place)


def _shaper(face: Face, place: Place) -> hb.Font:
    shaper = hb.Font(open_face(face))
    if place:
        shaper.set_variations(dict(place))
    return shaper


class Inks(dict[int, Box | None]):
    """The box of each glyph that has been asked for, in font units with y down. None if blank."""

    def __init__(self, face: Face, place: Place) -> None:
        self._shaper, self.em = _shaper(face, place), open_face(face).upem
        self.unit, self.cursive = _measure(face)
        thin = _THINNEST - (self._ink_through("H", across=False) or _THINNEST)
        if face.style in ("script", "handwriting"):
            sides = self._ink_through("o", across=True) / 2
            thin = max(thin, _THINNEST_PEN - (sides or _THINNEST_PEN))
        self.lack = max(thin, 0) / (self.unit * self.em)
        """The emboldening that makes its hairlines thick enough."""

    def _ink_through(self, letter: str, across: bool) -> float:
        """The ems of ink on a line through the middle of a letter, or 0."""
        glyph = self._shaper.get_nominal_glyph(ord(letter))
        if not glyph or not (ink := self[glyph]):
            return 0
        raster, scale = hb.RasterDraw(), 100 * self.unit
        x, y = -scale * (ink[0] + ink[2]) / 2, scale * (ink[1] + ink[3]) / 2
        raster.transform = (scale, 0, 0, scale, x, y)
        raster.draw_glyph(self._shaper, glyph)
        raster.extents = hb.RasterExtents(*(-50, 0, 100, 1, 100) if across else (0, -50, 1, 100, 1))
        return float(sum(raster.render().buffer) / 255 / 100)

    def __missing__(self, glyph: int) -> Box | None:
        left, top, width, height = self._shaper.get_glyph_extents(glyph)
        ink = self[glyph] = (left, -top, left + width, -top - height) if width and height else None
        return ink


_inks = lru_cache(maxsize=2048)(Inks)


@lru_cache(maxsize=4096)
def _measure(face: Face) -> tuple[float, bool]:
    """Ems to a font unit, so that capitals match across fonts, and whether letters join up."""
    font = hb.Font(open_face(face))
    em = font.face.upem
    capital = font.get_glyph_extents(font.get_nominal_glyph(ord("H")) or font.face.glyph_count)
    height = capital.y_bearing / em if capital and capital.y_bearing > 0 else CAP_HEIGHT
    enlargement = CAP_HEIGHT / height
    small = font.get_glyph_extents(font.get_nominal_glyph(ord("o")) or font.face.glyph_count)
    if face.style == "script" and small and small.height:
        enlargement = max(enlargement, _LEAST_X_HEIGHT * em / abs(small.height))
    unit = min(max(enlargement, 0.75), 1.5) / em

    letter = font.get_nominal_glyph(ord("u"))
    if not letter:
        return unit, False
    raster, scale = hb.RasterDraw(), 128 * unit
    for position in range(2):
        raster.transform = (
            scale,
            0,
            0,
            scale,
            position * scale * font.get_glyph_h_advance(letter),
            0,
        )
        raster.draw_glyph(font, letter)
    raster.extents = hb.RasterExtents(-32, -32, 320, 160, 320)
    pair = np.frombuffer(raster.render().buffer, np.uint8).reshape(160, 320)
    return unit, cv2.connectedComponents(pair)[0] == 2
