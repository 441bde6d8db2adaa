"""The choices that one piece of text is set with, and the fonts that carry them out."""

import math
from dataclasses import dataclass

from synthgen.fontbook.catalogue import Face
from synthgen.recipe.look import TypeSettings
from synthgen.rng import Rng
from synthgen.typeset.clusters import ALPHABETS
from synthgen.typeset.font import Font


@dataclass(slots=True)
class Style:
    """Lengths are in ems."""

    weight: float = 400
    axis: float = 0.5
    """How far along a variable font's width and optical-size axes, from 0 to 1."""
    embolden: float = 0
    width: float = 1
    slant: float = 0
    """Sideways shift for each unit of height."""
    tracking: float = 0
    initial: float = 1
    """The size of the first letter of a word in capitals, against the others."""
    leading: float = 0.3
    align: float = 0.5
    """0 for the side where lines start, 1 for the other."""
    outline: float = 0
    vertical: bool = False
    stacked: bool = False
    drift: float = 0
    """How far each dot of a grid strays, in steps of the grid."""
    detail: float = 1
    """How many times the pixels of Latin text this text needs in order to be read."""

    def font(self, face: Face) -> Font:
        return Font(face, self.weight, self.axis, self.embolden)


def draw_style(rng: Rng, settings: TypeSettings, vertical: bool, detail: float) -> Style:
    leans = rng.chance(settings.slant) and not vertical
    embolden = rng.within(settings.embolden_by) if rng.chance(settings.embolden) else 0
    return Style(
        weight=rng.within(settings.weight),
        axis=rng.random(),
        embolden=embolden / detail**2,  # Dense glyphs would fill in.
        width=1 if vertical else rng.within(settings.width),
        slant=math.tan(math.radians(rng.within(settings.slant_by))) if leans else 0,
        tracking=rng.low_within(
            settings.spaced_by if rng.chance(settings.spaced) else settings.tracking
        ),
        initial=rng.within((1.15, 1.4)) if rng.chance(settings.initial) else 1,
        leading=rng.within(settings.leading),
        align=0 if vertical else rng.pick((0, 0.5, 0.5)),
        outline=rng.within(settings.outline_by) if rng.chance(settings.outline) else 0,
        vertical=vertical,
        stacked=rng.chance(settings.stacked),
        detail=detail,
    )


def detail_of(scripts: set[str]) -> float:
    if "CJK" in scripts:
        return 1.6
    return 1.0 if scripts <= ALPHABETS else 1.35
