"""Texts that a face would misrepresent, although it draws each of their characters."""

from collections.abc import Iterator, Set
from itertools import product

import numpy as np
import regex
import uharfbuzz as hb

from synthgen.fontbook.vetting.trials import shape

CAPITALS = "no words in capitals"
_LAM_ALEF, _MARKED_LAM_ALEF = "no lam-alef", "no lam-alef with a vowel"
_LAM, _ALEFS, _VOWELS = "\u0644", "\u0627\u0622\u0623\u0625", "\u064e\u064f\u0650\u0651"
# Words that fonts draw as one glyph, and the unjoined pieces that each must have.
_LIGATED = {"الله": 2, "لله": 1, "ريال": 3, "ریال": 3, "اكبر": 2, "رسول": 3, "وسلم": 2}
_UNFOLLOWED_CAPITAL = regex.compile(r"\p{Lu}(?!\p{M}*\p{Ll})")
_PIXELS_PER_EM = 100

# The note that a face gets, and what it then does not set.
PITFALLS = {
    _LAM_ALEF: regex.compile(rf"{_LAM}\p{{M}}*[{_ALEFS}]"),
    _MARKED_LAM_ALEF: regex.compile(rf"{_LAM}\p{{M}}+[{_ALEFS}]"),
    **{f"misspells {word}": regex.compile(r"\p{M}*".join(word)) for word in _LIGATED},
}


def has_unfollowed_capital(text: str) -> bool:
    """A swash or an enlarged small letter reads as a capital only before a small letter."""
    return text.isupper() or (not text.islower() and bool(_UNFOLLOWED_CAPITAL.search(text)))


def joins_arabic(font: hb.Font) -> bool:
    return set(shape(font, "بب", "ar").glyphs).isdisjoint(shape(font, "ب", "ar").glyphs[-1:])


def arabic_pitfalls(font: hb.Font, characters: Set[str]) -> Iterator[str]:
    if not set("لاسب") <= characters:
        return

    def glyphs(text: str) -> list[int]:
        return shape(font, text, "ar").glyphs

    # Unless it is a ligature, lam-alef is the lam that starts a word and the alef that ends one.
    if glyphs("لا") == [glyphs("با")[0], glyphs("لب")[-1]]:
        yield _LAM_ALEF
    elif any(
        {glyphs("با")[0], glyphs(f"{before}لب")[1]} <= set(glyphs(f"{before}{_LAM}{vowel}ا"))
        for before, vowel in product(("", "س"), characters & set(_VOWELS))
    ):
        yield _MARKED_LAM_ALEF
    for word, pieces in _LIGATED.items():
        ligated = set(word) <= characters and len(glyphs(word)) == 1
        if ligated and _pieces_on_the_line(font, glyphs(word)[0]) != pieces:
            yield f"misspells {word}"


def _pieces_on_the_line(font: hb.Font, glyph: int) -> int:
    """The separate strokes that come near the baseline, as dots and vowels do not."""
    import cv2  # idle once the cache is warm

    raster, scale = hb.RasterDraw(), _PIXELS_PER_EM / font.face.upem
    raster.transform = (scale, 0, 0, scale, 0, 0)
    raster.draw_glyph(font, glyph)
    if not (image := raster.render()) or not image.buffer:
        return 0
    _, bottom, _, height, stride = image.extents
    ink = np.frombuffer(image.buffer, np.uint8).reshape(height, stride) > 127
    _, pieces = cv2.connectedComponents(ink.astype(np.uint8))
    band = pieces[max(-bottom, 0) : max(_PIXELS_PER_EM // 6 - bottom, 0)]
    return len(np.unique(band[band > 0]))
