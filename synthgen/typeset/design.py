"""Text of one design: chosen faces, a fixed pitch, and gaps at set places."""

from collections.abc import Callable
from functools import partial

from synthgen.errors import SynthgenError
from synthgen.fontbook.catalogue import Catalogue
from synthgen.recipe.layout import LayoutSettings
from synthgen.rng import Rng
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.clusters import JOINED
from synthgen.typeset.font import CAP_HEIGHT, Font
from synthgen.typeset.shaping import Glyph, Row
from synthgen.typeset.style import Style

_WIDEST = 1.12  # times the ink of a zero


class Design:
    def __init__(self, settings: LayoutSettings, catalogue: Catalogue) -> None:
        self._settings, self._catalogue = settings, catalogue
        by_name = {face.name: face for face in catalogue.faces}
        if missing := [name for name in settings.faces if name not in by_name]:
            raise SynthgenError(
                f"layout.faces: no font in use is called {missing[0]:.60}; "
                "with your own fonts, --set layout.faces=[]"
            )
        self._faces = [by_name[name] for name in settings.faces]

    def fonts(self, rng: Rng, text: str, lang: str, style: Style) -> FontChoice:
        face = rng.pick(self._faces) if self._faces else None
        fonts = FontChoice(self._catalogue, rng, text, lang, style, face)
        if face and not self._catalogue.can_draw(face, text.replace("\n", " ")):
            fonts.allow_others()
        return fonts

    def spacer(self, rng: Rng, style: Style) -> Callable[[Row], None] | None:
        wanted = (self._settings.fixed_pitch or self._settings.gaps) and not style.vertical
        return partial(self._space, rng, style) if wanted else None

    def _space(self, rng: Rng, style: Style, row: Row) -> None:
        """Moves the glyphs of a row that runs left to right with one for each character."""
        settings = self._settings
        if not _is_plain(row):
            return
        pitch, widest = _cell(row, style) if rng.chance(settings.fixed_pitch) else (0.0, 0.0)
        added, glyphs = 0.0, []
        for at, (font, glyph, x, y, _) in zip(sorted(row.boxes), row.glyphs, strict=True):
            left, top, right, bottom = row.boxes[at]
            if pitch and right - left > widest:
                font = _narrowed(font, style, widest / (right - left))
                bearing, _, width, _ = font.shaper.get_glyph_extents(glyph)
                left, right = x + bearing * font.unit, x + (bearing + width) * font.unit
            shift = added + (at * pitch - (left + right) / 2 if pitch else 0)
            row.boxes[at] = left + shift, top, right + shift, bottom
            glyphs.append((font, glyph, x + shift, y, False))
            added += settings.gaps.get(at + 1, 0)
        for place in settings.gaps:
            if {place - 1, place} <= row.boxes.keys() and rng.chance(settings.dot):
                glyphs += _dot(
                    row.fonts[place], (row.boxes[place - 1][2] + row.boxes[place][0]) / 2
                )
        row.glyphs = glyphs


def _is_plain(row: Row) -> bool:
    return len(row.glyphs) == len(row.boxes) and not any(
        cluster.bidi or cluster.script in JOINED or len(cluster.text) > 1
        for cluster in row.clusters
    )


def _cell(row: Row, style: Style) -> tuple[float, float]:
    """The pitch and the widest ink, from the zero of the row's narrow font; 0 if it has none."""
    for at, font in row.fonts.items():
        zero = font.shaper.get_nominal_glyph(ord("0"))
        if zero and row.clusters[at].script != "CJK":
            ink = font.shaper.get_glyph_extents(zero).width * font.unit
            advance = font.shaper.get_glyph_h_advance(zero) * font.unit
            return max(advance + style.tracking, ink * _WIDEST + 0.02), ink * _WIDEST
    return 0, 0


def _narrowed(font: Font, style: Style, share: float) -> Font:
    narrow = style.font(font.face)
    narrow.unit = font.unit
    across, down = narrow.shaper.scale
    narrow.shaper.scale = round(across * share), down
    return narrow


def _dot(font: Font, x: float) -> list[Glyph]:
    """The font's full stop, half way up its capitals."""
    stop = font.shaper.get_nominal_glyph(ord("."))
    if not stop:
        return []
    left, top, width, height = (value * font.unit for value in font.shaper.get_glyph_extents(stop))
    return [(font, stop, x - left - width / 2, top + height / 2 - CAP_HEIGHT / 2, False)]
