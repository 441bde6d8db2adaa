"""What goes on one spot of a surface: bare text, a board, or a poster with a heading."""

import math
from dataclasses import dataclass
from typing import Literal

from synthgen.geometry import Box, Warp, bounds, grow, scale_and_shift, shift, union
from synthgen.render.lettering import UNDERLINE_REACH
from synthgen.render.renderer import Renderer
from synthgen.render.steps import Steps
from synthgen.rng import Rng
from synthgen.typeset.layout import Block

_POSTERS = 0.3  # of the boards


@dataclass(frozen=True)
class Sign:
    """In ems of its smallest text."""

    parts: list[tuple[Block, Warp]]
    box: Box
    padding: float
    """Between the text and the edge of the board; 0 where there is no board."""

    @property
    def reach(self) -> Box:
        """With room for shadows and underlines."""
        return grow(self.box, UNDERLINE_REACH, UNDERLINE_REACH)

    @property
    def detail(self) -> float:
        return max(block.style.detail for block, _ in self.parts)


def compose(renderer: Renderer, rng: Rng, misfits: int) -> Steps[Sign]:
    """After `misfits` signs in a row have found no room, shorter text is likelier."""
    settings = renderer.recipe.scenes
    draw = rng.random() ** (1 / (1 + 2 * misfits))
    if draw < settings.paragraph:
        block = yield from _block(renderer, rng, "paragraph")
    else:
        block = yield from _block(
            renderer, rng, "line" if draw < settings.paragraph + settings.line else "word"
        )
    warp = Warp(shift(0, 0), renderer.draw_radius(rng, block, settings.curved))
    parts, box = [(block, warp)], bounds(warp.quads(block.quads))
    if not rng.chance(settings.board):
        return Sign(parts, box, 0)

    if rng.chance(_POSTERS / (1 + misfits)) and not block.style.vertical:
        heading = yield from _block(renderer, rng, "word")
        scale = min(max(block.width / heading.width, 1), rng.within((1.3, 2.4)))
        y = box[1] - rng.within((0.35, 0.8)) - scale * heading.height / 2
        above = Warp(scale_and_shift(scale, scale, 0, y))
        parts.insert(0, (heading, above))
        box = union([box, bounds(above.quads(heading.quads))])
    padding = rng.low_within((0.25, 0.7))
    return Sign(parts, grow(box, padding * rng.within((1.2, 2)), padding), padding)


def _block(
    renderer: Renderer, rng: Rng, unit: Literal["word", "line", "paragraph"]
) -> Steps[Block]:
    text = renderer.writer.draw(rng, rng.below(2**30), unit)
    # Signs are seldom more than a few times as wide as they are high.
    length = len(text.string.encode()) ** 0.5 * len(text.string) ** 0.5
    lines = max(1, round(math.sqrt(length / rng.within((4, 14)))))
    return renderer.set_text(rng, text, 1 if unit == "word" else lines, renderer.recipe.scenes)
