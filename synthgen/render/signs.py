"""What goes on one spot of a surface: bare text, a board, a poster or a pillar."""

import math
from dataclasses import dataclass, replace

from synthgen.errors import Rejected
from synthgen.geometry import Box, bounds, corners, grow, scale_and_shift, shift, union
from synthgen.render.lettering import UNDERLINE_REACH
from synthgen.render.placement import NO_ROOM, Spot
from synthgen.render.renderer import Renderer
from synthgen.render.steps import Steps
from synthgen.rng import Rng
from synthgen.text.source import Unit
from synthgen.text.writer import Text
from synthgen.typeset.clusters import scripts_of
from synthgen.typeset.layout import Block
from synthgen.typeset.style import detail_of
from synthgen.warp import Cylinder, Warp

_POSTERS = 0.35  # of the boards that have room for a heading
_TEXTS_TRIED = 8
# About the ems that a letter, a Chinese character and a line take.
_PITCH, _DENSE_PITCH, _LINE = 0.62, 1.05, 1.25


@dataclass(frozen=True)
class Sign:
    """In ems of its smallest text."""

    parts: list[tuple[Block, Warp]]
    box: Box
    """The board, or else the text. On a cylinder it is unrolled."""
    padding: float
    """Between the text and the edge of the board; 0 where there is no board."""
    cylinder: Cylinder | None = None

    @property
    def reach(self) -> Box:
        """With room for shadows and underlines."""
        box = bounds(self.cylinder.outlines(corners(self.box)[None])) if self.cylinder else self.box
        return grow(box, UNDERLINE_REACH, UNDERLINE_REACH)

    @property
    def detail(self) -> float:
        return max((block.style.detail for block, _ in self.parts), default=1)


def compose(renderer: Renderer, rng: Rng, spot: Spot, least: float, board: bool) -> Steps[Sign]:
    """A sign that probably fits `spot`, at `least` times the spot's size or more."""
    padding = rng.low_within((0.25, 0.7)) if board else 0
    sides, margin = padding * rng.within((1.2, 2)), 2 * (padding + UNDERLINE_REACH)
    text, lines, spare = _text_for(renderer, rng, spot, least, margin + sides, margin)
    block = yield from renderer.set_text(rng, text, lines, renderer.recipe.scenes)
    bend = renderer.draw_bend(rng, block, renderer.recipe.scenes)
    warp = Warp(shift(0, 0), bend)
    if isinstance(bend, Cylinder):
        half = bend.radius * math.pi / 2
        box = (
            -half,
            block.box[1] - rng.within((0.4, 1.5)),
            half,
            block.box[3] + rng.within((0.4, 1.5)),
        )
        return Sign([(block, warp)], box, 0.3, bend)
    box = bounds(warp.quads(block.quads)) if bend else block.box
    sign = Sign([(block, warp)], box, padding)
    if board and spare and not block.style.vertical and rng.chance(_POSTERS):
        heading = renderer.writer.draw(rng, rng.below(2**30), "word")
        if _length(heading) < block.width:
            sign = _headed(
                sign, (yield from renderer.set_text(rng, heading, 1, renderer.recipe.scenes)), rng
            )
    return replace(sign, box=grow(sign.box, sides, padding))


def _length(text: Text) -> float:
    dense = not text.string.isascii() and "CJK" in scripts_of(text.string)
    return len(text.string) * (_DENSE_PITCH if dense else _PITCH)


def _text_for(
    renderer: Renderer, rng: Rng, spot: Spot, least: float, sides: float, ends: float
) -> tuple[Text, int, bool]:
    """Text, the lines in which it fits, and whether two more would. Later tries are shorter."""
    settings = renderer.recipe.scenes

    def fits(width: float, lines: int, scale: float) -> bool:
        return bool(spot.room_for((width + sides) * scale, (lines * _LINE - 0.3 + ends) * scale))

    for tries in range(_TEXTS_TRIED):
        draw = rng.random() ** (1 / (1 + tries / 3))
        unit: Unit = "word" if draw >= settings.paragraph + settings.line else "line"
        if draw < settings.paragraph:
            unit = "paragraph"
        text = renderer.writer.draw(rng, rng.below(2**30), unit)
        length, scale = _length(text), least * detail_of(scripts_of(text.string))
        # Signs are seldom more than a few times as wide as they are high.
        wished = max(1, round(math.sqrt(length / rng.within((3, 10)))))
        for lines in (1,) if unit == "word" else (wished, wished + 1, wished - 1):
            # Lines break between words, so the longest is over the mean.
            if lines and fits(width := length / lines + 1.5 * (lines > 1), lines, scale):
                return text, lines, fits(width, lines + 2, scale)
    raise Rejected(NO_ROOM)


def _headed(sign: Sign, heading: Block, rng: Rng) -> Sign:
    scale = min(max((sign.box[2] - sign.box[0]) / heading.width, 1), rng.within((1.3, 2.4)))
    y = sign.box[1] - rng.within((0.35, 0.8)) - scale * heading.height / 2
    above = Warp(scale_and_shift(scale, scale, 0, y))
    box = union([sign.box, bounds(above.quads(heading.quads))])
    return Sign([(heading, above), *sign.parts], box, sign.padding)
