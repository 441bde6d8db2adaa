"""Plain text for sheets, in any script that the bundled fonts draw."""

import numpy as np

from synthgen.errors import Rejected
from synthgen.fontbook.catalogue import Catalogue, Face
from synthgen.fontbook.scripts import script_of_language
from synthgen.geometry import Mask
from synthgen.rng import Rng
from synthgen.typeset.choice import FontChoice
from synthgen.typeset.layout import typeset
from synthgen.typeset.raster import draw_flat
from synthgen.typeset.style import Style

_PLAIN_FAMILIES = ("Roboto", "Noto Sans")


class Captions:
    def __init__(self) -> None:
        self._catalogue = Catalogue([])
        faces = [face for face in self._catalogue.faces if face.family.startswith(_PLAIN_FAMILIES)]
        self._plain = sorted(faces, key=lambda f: (f.italic, abs(f.weight - 400), len(f.family)))

    def draw(self, text: str, lang: str, em: int = 14) -> Mask:
        text = "".join(char if char in self._catalogue.alphabet else "?" for char in text)
        script = script_of_language(lang)
        faces = sorted(self._plain, key=lambda face: script not in face.scripts)
        face = next((face for face in faces if self._catalogue.can_draw(face, text)), None)
        return draw_line(text, lang, self._catalogue, face, em)


def draw_line(text: str, lang: str, catalogue: Catalogue, face: Face | None, em: int) -> Mask:
    """One line in `face`, or in any that serves, on a strip of even height."""
    strip = round(1.45 * em)
    try:
        block = typeset(text, FontChoice(catalogue, Rng(0), text, lang, Style(), face))
    except Rejected:
        return np.zeros((strip, 1), np.uint8)
    ink = draw_flat(block, em, em)[0][:strip]
    spare = strip - ink.shape[0]
    return np.pad(ink, ((spare // 2, spare - spare // 2), (0, 0)))
