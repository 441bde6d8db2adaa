"""Single strokes of one width, as engraved, plotted, bent in neon or punched into cards."""

from functools import lru_cache

import numpy as np

from synthgen.geometry import Points
from synthgen.rng import Rng
from synthgen.typeset.font import CAP_HEIGHT
from synthgen.typeset.glyphs import GLYPHS, Figure, GlyphSource
from synthgen.typeset.style import Style

# A point is x from 0 to 8 and y from 0 to c, in hexadecimal. r rounds its corner, | lifts the pen,
# and a comma parts the forms of one character.
_ROUND = """
0 40 80r 8cr 0cr 00r 40
1 13 50 5c, 12 40 4c|1c 7c
2 03 00r 80r 85r 0c 8c
3 02 00r 80r 86r 36|36 86r 8cr 0cr 0a, 00 80 35 85r 8cr 0c
4 6c 60 08 88, 40 09 89|65 6c
5 80 10 05 85r 8cr 0cr 0a
6 70 00r 0cr 8cr 85r 05, 60 05r 0cr 8cr 85r 15
7 00 80 3c, 02 00 80 3c
8 46 06r 00r 80r 86r 46 06r 0cr 8cr 86r 46
9 1c 8cr 80r 00r 07r 87, 2c 87r 80r 00r 07r 77
A 0c 40 8c|18 78
B 06 86r 8cr 0c 00 70r 76r 06
C 82 80r 00r 0cr 8cr 8a
D 00 80r 8cr 0c 00
E 80 00 0c 8c|06 66
F 80 00 0c|06 66
G 82 80r 00r 0cr 8cr 87 47
H 00 0c|80 8c|06 86
I 40 4c|20 60|2c 6c
J 70 7cr 0cr 09
K 00 0c|80 07|35 8c
L 00 0c 8c
M 0c 00 47 80 8c
N 0c 00 8c 80
O 40 80r 8cr 0cr 00r 40
P 0c 00 80r 87r 07
Q 40 80r 8cr 0cr 00r 40|59 8d
R 0c 00 80r 86r 06|46 8c
S 82 80r 00r 05r 87r 8cr 0cr 0a
T 00 80|40 4c
U 00 0cr 8cr 80
V 00 4c 80
W 00 2c 44 6c 80
X 00 8c|80 0c
Y 00 46 80|46 4c
Z 00 80 0c 8c
- 16 76
/ 70 1c
. 4b 4c
: 43 44|49 4a
, 4b 4c 3e
' 40 43
+ 06 86|42 4a
"""
# The digits of bank cards and cheques.
_SQUARED = """
1 10 40 4c|0c 8c, 10 40 4c|0c 8c, 00 40 4c|0c 8c 88
2 00 80r 86r 06r 0c 8c
3 00 80r 86r 36|36 86r 8cr 0c
4 00 08 88|64 6c, 10 07 87|53 5c
5 80 00 05 85r 8cr 0c
6 20 00 0cr 8cr 86r 06, 00 0cr 8cr 86r 06
7 02 00 80 83 47 4c, 01 00 70 7c, 01 00 80 84 66 6c
8 45 15r 10r 70r 75r 45 05r 0cr 8cr 85r 45, 46 06r 00r 80r 86r 46 06r 0cr 8cr 86r 46
9 6c 8c 80r 00r 06r 86, 8c 80r 00r 06r 86
"""


def _table(text: str) -> dict[str, list[str]]:
    return {line[0]: line[2:].split(", ") for line in text.strip().splitlines()}


_FORMS = _table(_ROUND)
_SQUARED_FORMS = _FORMS | _table(_SQUARED)
_CURVE = np.array([((1 - t) ** 2, 2 * t * (1 - t), t**2) for t in np.linspace(0, 1, 5)])


@lru_cache(maxsize=1024)
def _paths(form: str, radius: float) -> list[Points]:
    """On a grid of 8 by 12."""
    paths = []
    for stroke in map(str.split, form.split("|")):
        points = np.array([(int(name[0], 16), int(name[1], 16)) for name in stroke], np.float64)
        parts = [
            _corner(points[at - 1 : at + 2], radius) if "r" in name else points[at : at + 1]
            for at, name in enumerate(stroke)
        ]
        paths.append(np.concatenate(parts))
    return paths


def _corner(three: Points, radius: float) -> Points:
    arms = three[::2] - three[1]
    lengths = np.linalg.norm(arms, axis=1, keepdims=True)
    start, end = three[1] + arms / lengths * np.minimum(radius, np.maximum(lengths / 2, 2))
    curve: Points = _CURVE @ np.array((start, three[1], end))
    return curve


@GLYPHS.add("strokes")
class Strokes(GlyphSource):
    name = "strokes"
    characters = frozenset(_FORMS) | frozenset(" ")

    def __init__(self, rng: Rng, style: Style) -> None:
        super().__init__(rng, style)
        self.pen, width = rng.within((0.06, 0.12)), rng.within((0.32, 0.44))
        self._steps = np.array((width / 8, (CAP_HEIGHT - self.pen) / 12))
        self._advance = width + self.pen + rng.within((0.08, 0.2))
        squared = rng.chance(0.55)
        self._forms = _SQUARED_FORMS if squared else _FORMS
        self._radius = rng.pick((1, 1.5, 2, 2.5) if squared else (2, 3, 4))
        self._design = rng.below(1 << 20)

    def figure(self, char: str, rng: Rng) -> Figure:
        if char == " ":
            return Figure([], self._advance)
        forms = self._forms[char]
        form = forms[(self._design >> ord(char) % 16) % len(forms)]
        origin = self.pen / 2, self.pen / 2 - CAP_HEIGHT
        paths = [path * self._steps + origin for path in _paths(form, self._radius)]
        return Figure(paths, self._advance)
