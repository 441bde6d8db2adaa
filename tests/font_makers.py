"""Fonts with known faults, made from the bundled ones. Each maker returns the path it wrote."""

import math
import random
from string import ascii_letters, ascii_lowercase, digits

from fontTools.colorLib.builder import buildCOLR, buildCPAL
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables.DefaultTable import DefaultTable

from synthgen.files import bundled

LATIN = "".join(map(chr, range(0x20, 0x7F))) + "éÉñÑ"
CYRILLIC = "".join(map(chr, range(0x410, 0x450)))


def bundled_font(name):
    """The file of a bundled face, such as `Roboto-Regular`."""
    return min(bundled("fonts").glob(f"*/{name}.woff2"))


class Draft:
    """A small TrueType font, copied from a bundled TrueType one, to be spoilt and saved."""

    def __init__(self, text=LATIN, source="Roboto-Regular"):
        self.source = TTFont(bundled_font(source))
        self.em = self.source["head"].unitsPerEm
        self.outlines = self.source.getGlyphSet()
        self.glyphs = {}
        self.rules = ""  # in feature-file syntax, where A is called u0041
        self.variants = []  # a character, a selector, and the character whose glyph it selects
        self._copy_glyph(None, ".notdef")
        for char in text:
            self.copy(char, char)

    def copy(self, char, model, scale=(1, 1)):
        """Draw `char` as the source draws `model`."""
        self._copy_glyph(char, self.source.getBestCmap()[ord(model)], scale)

    def polygons(self, char, *contours):
        """Draw `char` as polygons, measured in ems. With none, its outline is empty."""
        pen = TTGlyphPen(None)
        for contour in contours:
            first, *rest = [(round(x * self.em), round(y * self.em)) for x, y in contour]
            pen.moveTo(first)
            for point in rest:
                pen.lineTo(point)
            pen.closePath()
        self.glyphs[char] = pen.glyph(), round(0.8 * self.em)

    def font(self, family, style="Regular"):
        names = {char: f"u{ord(char):04X}" if char else ".notdef" for char in self.glyphs}
        builder = FontBuilder(self.em)
        builder.setupGlyphOrder(list(names.values()))
        builder.setupCharacterMap(
            {ord(char): name for char, name in names.items() if char},
            [(ord(char), ord(selector), names[form]) for char, selector, form in self.variants]
            or None,
        )
        builder.setupGlyf({names[char]: glyph for char, (glyph, _) in self.glyphs.items()})
        builder.setupHorizontalMetrics(
            {
                names[char]: (advance, getattr(glyph, "xMin", 0))
                for char, (glyph, advance) in self.glyphs.items()
            }
        )
        builder.setupHorizontalHeader(ascent=self.em, descent=-self.em // 4)
        builder.setupNameTable(
            {"familyName": family, "styleName": style, "psName": f"{family}-{style}"}
        )
        builder.setupOS2()
        builder.setupPost()
        if self.rules:
            addOpenTypeFeaturesFromString(builder.font, self.rules)
        return builder.font

    def save(self, path):
        """Named after the file: `Family-Style.ttf`, or `.woff` or `.woff2`."""
        return _save(self.font(*path.stem.split("-", 1)), path)

    def _copy_glyph(self, char, name, scale=(1, 1)):
        recording, pen = DecomposingRecordingPen(self.outlines), TTGlyphPen(None)
        self.outlines[name].draw(recording)
        recording.replay(TransformPen(pen, (scale[0], 0, 0, scale[1], 0, 0)))
        self.glyphs[char] = pen.glyph(), round(self.outlines[name].width * scale[0])


def _save(font, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    font.flavor = {".woff": "woff", ".woff2": "woff2"}.get(path.suffix)
    font.save(path)
    return path


def plain(path, text=LATIN, source="Roboto-Regular"):
    return Draft(text, source).save(path)


def empty_outline(path, letters="B"):
    draft = Draft()
    for char in letters:
        draft.polygons(char)
    return draft.save(path)


def caps_only(path, scale=(1, 1), letters=None):
    """Small letters, or just `letters`, drawn as capitals; a scale makes them small capitals."""
    draft = Draft(LATIN + CYRILLIC)
    for char in letters or filter(str.islower, LATIN + CYRILLIC):
        draft.copy(char, char.upper(), scale)
    return draft.save(path)


def lower_only(path, letters=None):
    draft = Draft()
    for char in letters or filter(str.isupper, LATIN):
        draft.copy(char, char.lower())
    return draft.save(path)


def dingbat(path, stars=ascii_letters + digits, plain=LATIN):
    """Characters drawn as stars, no two alike."""
    draft, rng = Draft(plain), random.Random(0)
    for char in stars:
        corners, inner = 2 * rng.randint(3, 8), rng.uniform(0.1, 0.3)
        spokes = [(inner if n % 2 else 0.38, -math.tau * n / corners) for n in range(corners)]
        draft.polygons(char, [(0.4 + r * math.cos(a), 0.38 + r * math.sin(a)) for r, a in spokes])
    return draft.save(path)


def greek_for_latin(path, plain=""):
    """The layout of Adobe's Symbol font."""
    draft = Draft(plain, source="NotoSansSC-Bold")
    for char, greek in zip(ascii_lowercase, "αβχδεφγηιφκλμνοπθρστυωωξψζ", strict=True):
        draft.copy(char, greek)
        draft.copy(char.upper(), greek.upper())
    return draft.save(path)


def standing_in(text, script_tag, rule="sub u0031 by u0032;"):
    """A draft with digits, and with Latin outlines and a shaping rule for another script's text."""
    draft = Draft(digits + " ")
    for char, model in zip(text, ascii_letters, strict=False):
        draft.copy(char, model)
    draft.rules = f"languagesystem {script_tag} dflt; feature rlig {{ {rule} }} rlig;"
    return draft


def symbol_encoded(path):
    """With a (3,0) character map, which has ASCII at U+F020 and up."""
    font = Draft().font(path.stem)
    table = font["cmap"].getcmap(3, 1)
    table.platEncID, table.cmap = 0, {0xF000 + code: name for code, name in table.cmap.items()}
    font["cmap"].tables = [table]
    return _save(font, path)


def colour_only(path):
    """Letters with no outline of their own, painted in layers."""
    draft = Draft("ABC#")
    draft.glyphs["\ue000"] = draft.glyphs.pop("#")
    for char in "ABC":
        draft.polygons(char)
    font = draft.font(path.stem)
    font["COLR"] = buildCOLR({f"u{ord(char):04X}": [("uE000", 0)] for char in "ABC"})
    font["CPAL"] = buildCPAL([[(1, 0, 0, 1)]])
    return _save(font, path)


def bitmap_only(path):
    font = Draft().font(path.stem)
    font.recalcBBoxes = False
    del font["glyf"], font["loca"]
    for tag in ("EBDT", "EBLC"):
        font[tag] = DefaultTable(tag)
        font[tag].data = bytes([0, 2, 0, 0, 0, 0, 0, 0])
    return _save(font, path)


def collection(path, **texts):
    """A TTC with a face for each keyword: `collection(path, Letters="abc", Digits="123")`."""
    fonts = TTCollection()
    fonts.fonts = [Draft(text).font(family) for family, text in texts.items()]
    fonts.save(path)
    return path


def truncated(path, share=0.6):
    data = plain(path).read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path
