"""Glyphs that need no font file. Lengths are in ems, with y down and the baseline at 0."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Box, Points, bounds, grow
from synthgen.rng import Rng
from synthgen.shelf import Shelf
from synthgen.typeset.clusters import Cluster
from synthgen.typeset.style import Style


class Figure(NamedTuple):
    """One character, as paths."""

    lit: list[Points]
    advance: float
    unlit: tuple[Points, ...] = ()
    """The rest of its cell, which a display shows faintly."""


class GlyphSource(ABC):
    """One random design. A subclass chooses it in `__init__`, and may adapt the `style`."""

    name: ClassVar[str]
    """What labels give as the font."""
    characters: ClassVar[frozenset[str]]
    """Those that it draws as themselves, in their own case, and the space."""
    pen: float
    """The width of the line that follows each path; 0 fills the paths."""

    def __init__(self, rng: Rng, style: Style) -> None:
        self.style = style

    @abstractmethod
    def figure(self, char: str, rng: Rng) -> Figure: ...


class FigureRow:
    """As `shaping.Row`, from a glyph source."""

    def __init__(self, clusters: list[Cluster], source: GlyphSource, rng: Rng) -> None:
        self.clusters, self.texts = clusters, [cluster.text for cluster in clusters]
        self.name, self.order = source.name, list(range(len(clusters)))
        self.upright: set[int] = set()
        self.glyphs: list[Figure] = []
        self.boxes: dict[int, Box] = {}
        pen = 0.0
        for at, text in enumerate(self.texts):
            figure = source.figure(text, rng)
            if figure.lit:
                lit = [path + (pen, 0) for path in figure.lit]
                unlit = tuple(path + (pen, 0) for path in figure.unlit)
                self.glyphs.append(Figure(lit, figure.advance, unlit))
                self.boxes[at] = grow(bounds(np.concatenate(lit)), source.pen / 2, source.pen / 2)
            pen += figure.advance + max(source.style.tracking, 0) * bool(figure.advance)
        if not self.boxes:
            raise Rejected("a character left no ink")


GLYPHS: Shelf[type[GlyphSource]] = Shelf(__name__)
