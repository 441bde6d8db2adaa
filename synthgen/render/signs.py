"""A sign: pieces of text and shapes on one plane. A crop shows one, and a scene several."""

from dataclasses import dataclass, field

from synthgen.geometry import Box, Matrix, Points, bounds, corners, project, shift, union
from synthgen.paint.materials import Material
from synthgen.rng import Rng
from synthgen.typeset.layout import Block
from synthgen.warp import Bend, Warp

UNDERLINE_REACH = 0.2
_HERE = shift(0, 0)


@dataclass(slots=True)
class Placed:
    """A block on the plane of its sign."""

    block: Block
    warp: Warp
    quads: Points
    """The block's, on that plane."""

    @classmethod
    def of(cls, block: Block, bend: Bend | None = None, matrix: Matrix | None = None) -> "Placed":
        warp = Warp(_HERE if matrix is None else matrix, bend)
        return cls(
            block, warp, warp.quads(block.quads) if bend or matrix is not None else block.quads
        )

    def em(self, matrix: Matrix) -> float:
        """Pixels to the em, as it is seen; less for dense scripts and materials."""
        block = self.block
        warp = Warp(matrix) if self.warp.matrix is _HERE else self.warp.then(matrix)
        return block.seen_size(*warp.stretch(block.box)) * warp.squareness() / block.style.detail

    def char_quads(self, matrix: Matrix) -> Points:
        return project(matrix, self.quads.take(self.block.char_rows, axis=0))


@dataclass(slots=True)
class Inscription:
    """What is painted in one material."""

    kind: type[Material]
    texts: list[Placed]
    strays: list[Placed] = field(default_factory=list)
    """Text with no label, because the frame cuts it or it is much smaller."""
    shapes: list[Points] = field(default_factory=list)
    """Polygons: rules, rings and emblems."""

    @property
    def box(self) -> Box:
        parts = [text.quads for text in self.texts + self.strays] + self.shapes
        return union(list(map(bounds, parts)))


def underline(rng: Rng, inscription: Inscription, chance: float) -> None:
    (text,) = inscription.texts
    block = text.block
    # Under one character a rule could be a stroke of it: 一 would read as 二.
    may = len(block.text) > 1 and "_" not in block.text and not block.style.vertical
    if rng.chance(chance) and may:
        left, _, right, bottom = block.box
        top = bottom + UNDERLINE_REACH * rng.within((0.25, 0.6))
        bottom = top + UNDERLINE_REACH * rng.within((0.1, 0.4))
        inscription.shapes.append(text.warp.polygons(corners((left, top, right, bottom))[None])[0])
