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
        return max((block.style.detail for block, _ in self.parts), default=1)


def compose(renderer: Renderer, rng: Rng, spot: Spot, least: float, board: bool) -> Steps[Sign]:
    """A sign that probably fits `spot`, at `least` times the spot's size or more."""
    padding = rng.low_within((0.25, 0.7)) if board else 0
    sides, margin = padding * rng.within((1.2, 2)), 2 * (padding + UNDERLINE_REACH)
    wording = Wording(renderer.writer, rng, renderer.recipe.scenes, spot, (margin + sides, margin))
    block = yield from renderer.set_text(rng, wording.text(least), 1, renderer.recipe.scenes)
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
    if board and wording.has_room(2) and not block.style.vertical and rng.chance(_POSTERS):
        heading = renderer.writer.draw(rng, rng.below(2**30), "word")
        if rough_width(heading.string) < block.width:
            sign = _headed(
                sign, (yield from renderer.set_text(rng, heading, 1, renderer.recipe.scenes)), rng
            )
    return replace(sign, box=grow(sign.box, sides, padding))


def _headed(sign: Sign, heading: Block, rng: Rng) -> Sign:
    scale = min(max((sign.box[2] - sign.box[0]) / heading.width, 1), rng.within((1.3, 2.4)))
    y = sign.box[1] - rng.within((0.35, 0.8)) - scale * heading.height / 2
    above = Warp(scale_and_shift(scale, scale, 0, y))
    box = union([sign.box, bounds(above.quads(heading.quads))])
    return Sign([(heading, above), *sign.parts], box, sign.padding)
