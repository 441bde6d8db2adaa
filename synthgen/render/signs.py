"""What goes on one spot of a surface: bare text, a board, a poster or a pillar."""

import math
from dataclasses import dataclass, replace

from synthgen.geometry import Box, bounds, corners, grow, scale_and_shift, shift, union
from synthgen.render.lettering import UNDERLINE_REACH
from synthgen.render.renderer import Renderer
from synthgen.render.spot import Spot
from synthgen.render.steps import Steps
from synthgen.render.wording import Wording, rough_width
from synthgen.rng import Rng
from synthgen.typeset.layout import Block
from synthgen.warp import Cylinder, Warp

_POSTERS = 0.35  # of the boards that have room for a heading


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
        return max(block.style.detail for block, _ in self.parts)


def compose(renderer: Renderer, rng: Rng, spot: Spot, least: float, board: bool) -> Steps[Sign]:
    """A sign that probably fits `spot`, at `least` times the spot's size or more."""
    padding = rng.low_within((0.25, 0.7)) if board else 0
    sides, margin = padding * rng.within((1.2, 2)), 2 * (padding + UNDERLINE_REACH)
    wording = Wording(renderer.writer, rng, renderer.recipe.scenes, spot, (margin + sides, margin))
    block = yield from renderer.set_text(rng, wording.text(least), 1, renderer.recipe.scenes)
    bend = renderer.draw_bend(rng, block, renderer.recipe.scenes)
    if isinstance(bend, Cylinder):
        if board:
            return _pillar(block, bend, rng)
        bend = None
    warp = Warp(shift(0, 0), bend)
    sign = Sign([(block, warp)], bounds(warp.quads(block.quads)) if bend else block.box, padding)
    if board and wording.has_room(2) and not block.style.vertical and rng.chance(_POSTERS):
        text = renderer.writer.draw(rng, rng.below(2**30), "word")
        if rough_width(text.string) < block.width:
            heading = yield from renderer.set_text(rng, text, 1, renderer.recipe.scenes)
            sign = _headed(sign, heading, rng)
    return replace(sign, box=grow(sign.box, sides, padding))


def _pillar(block: Block, cylinder: Cylinder, rng: Rng) -> Sign:
    half = cylinder.radius * math.pi / 2
    above, below = (block.height / 2 + rng.within((0.4, 1.5)) for _ in range(2))
    return Sign([(block, Warp(shift(0, 0), cylinder))], (-half, -above, half, below), 0.3, cylinder)


def _headed(sign: Sign, heading: Block, rng: Rng) -> Sign:
    scale = min(max((sign.box[2] - sign.box[0]) / heading.width, 1), rng.within((1.3, 2.4)))
    y = sign.box[1] - rng.within((0.35, 0.8)) - scale * heading.height / 2
    above = Warp(scale_and_shift(scale, scale, 0, y))
    box = union([sign.box, bounds(above.quads(heading.quads))])
    return Sign([(heading, above), *sign.parts], box, sign.padding)
