"""Finds the characters of a label in its crop, and the fonts that look like them."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import uharfbuzz as hb

from synthgen.fitting.strokes import Floats
from synthgen.fontbook.catalogue import Catalogue
from synthgen.typeset.font import CAP_HEIGHT, Font

ROWS = 20  # pixels from the baseline to the top of a capital
_COLUMNS = 14
_LIKEST, _SPECIALISTS = 12, 8
_FANCY = "script", "handwriting", "blackletter", "decorative", "inline"
_WIDTHS = np.linspace(0.45, 1.25, 7)  # of a character, in average shares of the crop


class Found(NamedTuple):
    """A crop's characters. Lengths are in pixels of `strip`, which is `ROWS` high."""

    label: str
    strip: Floats
    spans: dict[int, tuple[int, int]]
    """Where each character starts and ends, by its place in the label. Spaces have none."""


class Specimens:
    """Each character as each face draws it, centred in a cell as wide as that face's zero."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        faces = [face for face in catalogue.faces if catalogue.can_draw(face, "0")]
        faces = [face for face in faces if face.style not in _FANCY] or faces
        self.faces = list({face.name: face for face in faces}.values())
        self._fonts = [Font(face, weight=500) for face in self.faces]
        self.of = cache(self._draw_all)

    def _draw_all(self, char: str) -> tuple[Floats, Floats]:
        """A picture from each face, blank if it lacks `char`, and the mean of the others."""
        pictures = np.stack([self._draw(font, char) for font in self._fonts])
        return pictures, pictures.sum(axis=0) / max(int(pictures.any(axis=(1, 2)).sum()), 1)

    def _draw(self, font: Font, char: str) -> Floats:
        if not self._catalogue.can_draw(font.face, char):
            return np.zeros((ROWS, _COLUMNS), np.float32)
        glyph, zero = (font.shaper.get_nominal_glyph(ord(c)) or 0 for c in (char, "0"))
        left, top, width, height = font.shaper.get_glyph_extents(glyph)
        across = (_COLUMNS - 2) / max(width, font.shaper.get_glyph_extents(zero).width, 1)
        bottom, cap = top + height, CAP_HEIGHT / font.unit
        low, high = (bottom, top) if -height > cap else (0, cap)
        down = ROWS / (high - low)
        raster = hb.RasterDraw()
        raster.transform = (
            across,
            0,
            0,
            -down,
            _COLUMNS / 2 - across * (left + width / 2),
            down * high,
        )
        raster.draw_glyph(font.shaper, glyph)
        raster.extents = hb.RasterExtents(0, 0, _COLUMNS, ROWS, _COLUMNS)
        picture = np.frombuffer(raster.render().buffer, np.uint8).reshape(ROWS, _COLUMNS)
        return np.asarray(
            cv2.GaussianBlur(picture.astype(np.float32) / 255, (0, 0), 0.7), np.float32
        )


def find_characters(label: str, strip: Floats, specimens: Specimens) -> Found | None:
    """The places, in order and apart, where the average font explains the most ink."""
    width = round(strip.shape[1] * ROWS / len(strip))
    strip = np.asarray(cv2.resize(strip, (width, ROWS), interpolation=cv2.INTER_AREA), np.float32)
    share = width / len(label)
    if len(label) < 2 or share < 5 or "\n" in label:
        return None
    places = [at for at, char in enumerate(label) if char != " "]
    sizes = np.unique((_WIDTHS * share).round().astype(int)).tolist()
    # best[x] is the most that the characters so far explain left of column x.
    best, trail = np.zeros(width + 1), []
    for at in places:
        gains = np.full((len(sizes), width + 1), -np.inf)
        for row, size in zip(gains, sizes, strict=True):
            model = cv2.resize(specimens.of(label[at])[1], (size, ROWS))
            overlap = cv2.matchTemplate(strip, model, cv2.TM_CCORR)[0]
            row[size:] = best[:-size] + 2 * overlap - 1.3 * (model**2).sum()
        trail.append(gains)
        best = np.maximum.accumulate(gains.max(axis=0))
    spans, limit = {}, width
    for at, gains in zip(reversed(places), reversed(trail), strict=True):
        which, end = divmod(int(gains[:, : limit + 1].argmax()), limit + 1)
        limit = end - sizes[which]
        spans[at] = limit, end
    return Found(label, strip, dict(sorted(spans.items())))


def likest_faces(crops: Sequence[Found], specimens: Specimens) -> list[str]:
    """The faces that are most like the crops, and those that best draw what these get wrong."""
    sums: dict[str, Floats] = {}
    for label, strip, spans in crops:
        for at, (start, end) in spans.items():
            seen = np.asarray(cv2.resize(strip[:, start:end], (_COLUMNS, ROWS)), np.float32)
            sums[label[at]] = sums.get(label[at], 0) + seen
    counts = Counter(crop.label[at] for crop in crops for at in crop.spans)
    rows = []
    for char, seen in sums.items():
        pictures = _standard(specimens.of(char)[0])
        # A character that few faces have says nothing of the rest.
        if char.isalnum() and pictures.any(axis=1).mean() > 0.25:
            rows.append(pictures @ _standard(seen[None])[0] * math.sqrt(counts[char]))
    if not rows:
        return []
    scores = np.array(rows)
    order = np.argsort(-scores.sum(axis=0), kind="stable")
    chosen, others = order[:_LIKEST].tolist(), order[_LIKEST : len(order) // 2].tolist()
    for _ in range(min(_SPECIALISTS, len(others))):
        so_far = np.sort(scores[:, chosen], axis=1)[:, -3:-2]
        chosen.append(others.pop(int(np.maximum(scores[:, others], so_far).sum(axis=0).argmax())))
    return sorted(specimens.faces[number].name for number in chosen)


def _standard(pictures: Floats) -> Floats:
    rows = pictures.reshape(len(pictures), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6), np.float32)
