"""Comparing the shapes of glyphs, whatever their size, width and slant."""

from functools import cache

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray

from synthgen.files import bundled, content_digest
from synthgen.fontbook.faces import map_font
from synthgen.fontbook.scripts import script_of

Floats = NDArray[np.float32]

# Bundled faces that between them show the usual ways to write each letter.
_LATIN_MODELS = (
    "Roboto-Light",
    "Roboto-Black",
    "RobotoSlab-Bold",
    "Jost-Regular",
    "Oswald-Regular",
    "ComicNeue-Bold",
    "SynthElm-Regular",
    "SynthElm-BoldItalic",
    "SynthLaurel-Bold",
    "SynthMyrtle-Regular",
    "SynthQuince-Regular",
    "SynthBeech-Bold",
    "SynthSequoia-Regular",
)
_MODELS = {
    "Arab": ("NotoNaskhArabic-Regular", "NotoKufiArabic-Regular", "Vazirmatn-ExtraBold"),
    "Beng": ("Lohit-Bengali", "HindSiliguri-Bold", "NotoSerifBengali-Bold"),
    "Deva": ("Mukta-Medium", "Kalam-Bold", "NotoSerifDevanagari-Bold"),
    "Hebr": ("Heebo-Regular", "FrankRuhlLibre-Regular", "SuezOne-Regular"),
    "Thai": ("Prompt-Bold", "NotoSerifThai-Bold", "Itim-Regular"),
}
_SIDE = 24
_CELLS = 5
_DIRECTIONS = 8
_NARROWEST = 0.4  # of the height: an "l" is not stretched into a block


class Glyphs:
    """A font's letters, as vectors whose dot product says how alike they are, from -1 to 1."""

    def __init__(self, font: hb.Font) -> None:
        self.font = font
        self._scale = 48 / font.face.upem
        self._shapes: dict[str, Floats] = {}
        # Fonts often misstate their slant, so take the one that makes stems narrowest.
        self._slant = min(
            (0.0, 0.1, 0.2, 0.3, 0.4, 0.5),
            key=lambda slant: sum(self._bounds(char, slant).width for char in "HIlhnd"),
        )

    def shapes(self, text: str) -> Floats:
        if new := [char for char in text if char not in self._shapes]:
            vectors = _edge_directions(np.stack([self._picture(char) for char in new]))
            self._shapes.update(zip(new, vectors, strict=True))
        return np.stack([self._shapes[char] for char in text])

    def likeness(self, text: str, to: str) -> Floats:
        """How like the usual forms of `to` (columns) this font draws `text` (rows)."""
        # Not `@`: BLAS would set its threads spinning for a product this small.
        best: Floats = np.einsum("tv,mcv->mtc", self.shapes(text), _models(to)).max(axis=0)
        return best

    def extents(self, char: str) -> hb.GlyphExtents:
        return self.font.get_glyph_extents(self._glyph(char)) or hb.GlyphExtents(0, 0, 0, 0)

    def _glyph(self, char: str) -> int:
        return self.font.get_nominal_glyph(ord(char)) or 0

    def _bounds(self, char: str, slant: float) -> hb.RasterExtents:
        raster = hb.RasterDraw()
        raster.transform = (self._scale, 0, -slant * self._scale, self._scale, 0, 0)
        raster.draw_glyph(self.font, self._glyph(char))
        image = raster.render()
        return image.extents if image else hb.RasterExtents(0, 0, 0, 0, 0)

    def _picture(self, char: str) -> NDArray[np.uint8]:
        """The glyph set upright and stretched to fill a square."""
        left, bottom, width, height, _ = self._bounds(char, self._slant)
        zoom_x = (_SIDE - 2) / max(width, _NARROWEST * height, 1)
        zoom_y = (_SIDE - 2) / max(height, 1)
        x, y = _SIDE / 2 - zoom_x * (left + width / 2), _SIDE / 2 - zoom_y * (bottom + height / 2)
        across, up = zoom_x * self._scale, zoom_y * self._scale
        raster = hb.RasterDraw()
        raster.extents = hb.RasterExtents(0, 0, _SIDE, _SIDE, _SIDE)
        raster.transform = (across, 0, -self._slant * across, up, x, y)
        raster.draw_glyph(self.font, self._glyph(char))
        return np.frombuffer(raster.render().buffer, np.uint8).reshape(_SIDE, _SIDE)


def _edge_directions(pictures: NDArray[np.uint8]) -> Floats:
    """For each picture, a unit vector of which way its edges run in each cell of a grid."""
    down, across = np.asarray(np.gradient(pictures.astype(np.float32), axis=(1, 2)))
    angles = np.arange(_DIRECTIONS, dtype=np.float32).reshape(-1, 1, 1) * (2 * np.pi / _DIRECTIONS)
    along = np.cos(angles) * across[:, None] + np.sin(angles) * down[:, None]
    edges = np.maximum(along - 0.6 * np.sqrt(down * down + across * across)[:, None], 0)
    offsets = np.arange(_SIDE) - np.linspace(2, _SIDE - 3, _CELLS)[:, None]
    pool = np.exp(-0.5 * (offsets / 2.2) ** 2).round(4).astype(np.float32)
    vectors = np.sqrt(pool @ edges @ pool.T).reshape(len(pictures), -1)
    vectors -= vectors.mean(axis=1, keepdims=True)
    unit: Floats = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
    return unit


@cache
def _models(text: str) -> Floats:
    names = _MODELS.get(script_of(text[0]))
    folder = bundled("fonts") / ("other" if names else "latin")
    paths = [folder / f"{name}.woff2" for name in names or _LATIN_MODELS]
    fonts = [hb.Font(hb.Face(map_font(path, content_digest(path)))) for path in paths]
    able = [font for font in fonts if font.get_nominal_glyph(ord(text[0]))]
    return np.stack([Glyphs(font).shapes(text) for font in able])
