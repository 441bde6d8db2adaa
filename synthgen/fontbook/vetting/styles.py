"""A face's style class, from what the font says of itself."""

import re

import uharfbuzz as hb

from synthgen.fontbook.faces import family_name
from synthgen.recipe.faces import FaceStyle

# Words of a family's name, the more telling first.
_BY_NAME: dict[FaceStyle, str] = {
    "segment": r"dseg|segment",
    "ocr": r"\bocr|\bmicr\b|e-?13b|cmc-?7",
    "stencil": r"stencil",
    "pixel": r"pixel|bitmap|dot ?matrix",
    "blackletter": r"fraktur|blackletter|textura",
    "inline": r"inline|outline|\bshad(e|ow)\b",
    "script": r"script\b",
    "handwriting": r"\bhand(writ\w+)?\b",
    "decorative": r"decorative",
    "mono": r"\bmono\b",
    "slab": r"\bslab\b",
    "sans": r"\bsans\b|grotes(k|que)",
    "serif": r"\bserif\b|mincho",
    "display": r"\bdisplay\b",
}
_BY_PANOSE_KIND: dict[int, FaceStyle] = {3: "handwriting", 4: "decorative"}
_PANOSE_TEXT, _PANOSE_MONOSPACED = 2, 9
_BY_PANOSE_SERIFS: dict[int, FaceStyle] = {
    **dict.fromkeys(range(2, 11), "serif"),
    6: "slab",
    **dict.fromkeys(range(11, 16), "sans"),
}
_BY_IBM_CLASS: dict[int, FaceStyle] = {
    **dict.fromkeys((1, 2, 3, 4, 7), "serif"),
    5: "slab",
    8: "sans",
    9: "decorative",
    10: "script",
}


def stated_style(face: hb.Face) -> FaceStyle:
    family = family_name(face).lower()
    for style, words in _BY_NAME.items():
        if re.search(words, family):
            return style
    ibm_class, _, kind, serifs, _, pitch = face.reference_table("OS/2").data[30:36].ljust(6, b"\0")
    if kind == _PANOSE_TEXT and pitch == _PANOSE_MONOSPACED:
        return "mono"
    by_panose = _BY_PANOSE_SERIFS.get(serifs) if kind == _PANOSE_TEXT else _BY_PANOSE_KIND.get(kind)
    return _BY_IBM_CLASS.get(ibm_class) or by_panose or "other"
