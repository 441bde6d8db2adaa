"""A grid of five dots by seven, as on inkjet codes, receipts and LED boards."""

from functools import cache

import numpy as np

from synthgen.geometry import Points
from synthgen.rng import Rng
from synthgen.typeset.font import CAP_HEIGHT
from synthgen.typeset.glyphs import GLYPHS, Figure, GlyphSource
from synthgen.typeset.style import Style

# Each character's rows from the top, as digits of base 32. Commas part variants.
_ROWS = (
    "0=ehjlphe,ehhhhhe 1=4c4444e 2=eh1248v,eh168gv 3=v2421he,eh161he 4=26aiv22 5=vgu11he "
    "6=68guhhe,ehguhhe 7=v124888,v124444 8=ehhehhe 9=ehhf12c,ehhf1he A=ehhvhhh,4ahhvhh "
    "B=uhhuhhu C=ehggghe D=sihhhis,uhhhhhu E=vgguggv F=vgguggg G=ehgnhhf H=hhhvhhh I=e44444e "
    "J=72222ic K=hikokih L=ggggggv M=hrllhhh N=hhpljhh O=ehhhhhe P=uhhuggg Q=ehhhlid R=uhhukih "
    "S=fgge11u,ehge1he T=v444444 U=hhhhhhe V=hhhhha4 W=hhhllla X=hha4ahh Y=hha4444 Z=v1248gv "
    "a=00e1fhf b=ggmphhu c=00egghe d=11djhhf e=00ehvge f=698s888 g=0fhhf1e h=ggmphhh i=40c444e "
    "j=20622ic k=ggikoki l=c44444e m=00qllhh n=00mphhh o=00ehhhe p=00uhugg q=00djf11 r=00mpggg "
    "s=00ege1u t=88s8896 u=00hhhjd v=00hhha4 w=00hhlla x=00ha4ah y=00hhf1e z=00v248v "
    ".=00000cc ,=0000c48 :=0cc0cc0 -=000v000 +=044v440 /=01248g0 (=2488842 )=8422248 "
    "%=op248j3 #=aavavaa $=4fke5u4 !=4444404 '=4480000 &=cik8lid *=04lel40"
)
_PATTERNS = {entry[0]: entry[2:].split(",") for entry in _ROWS.split()}
_GRID = np.stack(np.meshgrid(np.arange(5.0), np.arange(-6.0, 1)), axis=2).reshape(-1, 1, 2)


@cache
def _lit(rows: str) -> Points:
    return np.array([int(row, 32) >> bit & 1 for row in rows for bit in range(4, -1, -1)], bool)


@GLYPHS.add("dots")
class Dots(GlyphSource):
    name = "dots"
    characters = frozenset(_PATTERNS) | frozenset(" ")

    def __init__(self, rng: Rng, style: Style) -> None:
        super().__init__(rng, style)
        style.detail *= 1.15
        step = CAP_HEIGHT / 7
        self.pen, self._variant = step * rng.within((0.75, 1.25)), rng.random()
        self._steps = np.array((step * rng.within((0.85, 1.1)), step))
        self._advance = self._steps.item(0) * rng.within((6, 7))
        self._drift = step * style.drift

    def figure(self, char: str, rng: Rng) -> Figure:
        variants = _PATTERNS.get(char, ["0000000"])
        lit = _lit(variants[int(self._variant * len(variants))])
        dots = _GRID * self._steps + (self.pen / 2, -self.pen / 2)
        if self._drift:  # A column is one burst of drops, so its dots stray together too.
            draws = np.frombuffer(rng.randbytes(80), np.int8).reshape(40, 1, 2) / 128
            dots += self._drift * (draws[:35] + np.tile(draws[35:], (7, 1, 1)))
        return Figure(list(dots[lit]), self._advance, tuple(dots[~lit]))
