"""Which fonts set one piece of text."""

from synthgen.errors import Rejected
from synthgen.fontbook.catalogue import Catalogue, Face
from synthgen.rng import Rng
from synthgen.typeset.font import Font
from synthgen.typeset.style import Style


class FontChoice:
    """The fonts of one piece of text: a single one where some font draws all of it."""

    def __init__(
        self,
        catalogue: Catalogue,
        rng: Rng,
        text: str,
        lang: str,
        style: Style,
        face: Face | None = None,
    ) -> None:
        self._catalogue, self._rng, self.lang, self.style = catalogue, rng, lang, style
        face = face or catalogue.pick(rng, text.replace("\n", " "), lang)
        self.only = style.font(face) if face else None
        self._fallbacks: list[Font] = []

    def allow_others(self) -> None:
        """Lets other fonts draw what the only one cannot."""
        if self.only:
            self._fallbacks, self.only = [self.only], None

    def find(self, text: str) -> Font | None:
        """A font for a part of the text, by preference one that is already in use."""
        for font in self._fallbacks:
            if self._catalogue.can_draw(font.face, text):
                return font
        if face := self._catalogue.pick(self._rng, text, self.lang):
            self._fallbacks.append(self.style.font(face))
            return self._fallbacks[-1]
        return None

    def require(self, text: str) -> Font:
        if font := self.find(text):
            return font
        raise Rejected("no one font draws a whole cluster or joined word")
