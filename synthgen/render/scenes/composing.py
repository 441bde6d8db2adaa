"""What goes on one spot of a surface: bare text, a board, a poster, a badge or a pillar."""

import math
from dataclasses import dataclass

from synthgen.geometry import Box, bounds, corners, grow, scale_and_shift, shift, union
from synthgen.paint.materials import Material
from synthgen.render.badges import plan_badge
from synthgen.render.renderer import Renderer
from synthgen.render.scenes.spot import Spot
from synthgen.render.scenes.wording import Wording, rough_width
from synthgen.render.signs import UNDERLINE_REACH, Inscription, Placed, underline
from synthgen.rng import Rng
from synthgen.text.writer import Text
from synthgen.typeset.layout import Block
from synthgen.typeset.paths.cylinder import Cylinder
from synthgen.warp import Warp

_POSTERS = 0.35  # of the boards that have room for a heading
_BADGE_ROOM = 6  # ems each way


@dataclass(slots=True)
class Composition:
    """In ems of its main text."""

    parts: list[tuple[Inscription, str]]
    """Each with its language."""
    box: Box
    """The board, or else the text. On a cylinder it is unrolled."""
    padding: float
    """Between the text and the edge of the board; 0 where there is no board."""
    cylinder: Cylinder | None = None

    @property
    def reach(self) -> Box:
        """With room for shadows and underlines."""
        box = self.box
        if self.cylinder:
            box = bounds(Warp(shift(0, 0), self.cylinder).polygons(corners(box)[None]))
        return grow(box, UNDERLINE_REACH, UNDERLINE_REACH)

    @property
    def detail(self) -> float:
        texts = [text for part, _ in self.parts for text in part.texts]
        return max(text.block.style.detail / float(text.warp.matrix[0, 0]) for text in texts)


def compose(
    renderer: Renderer, rng: Rng, kind: type[Material], spot: Spot, least: float, board: bool
) -> Composition:
    """A sign that probably fits `spot`, at `least` times the spot's size or more."""
    recipe, settings, typesetter = renderer.recipe, renderer.recipe.scenes, renderer.typesetter

    def set_text(text: Text) -> Block:
        return typesetter.set(rng, text.string, typesetter.glyphs(rng, text, kind.needs, settings))

    def word() -> Text:
        return renderer.writer.draw(rng, rng.below(2**30), "word")

    padding = rng.low_within((0.25, 0.7)) if board else 0
    sides, margin = padding * rng.within((1.2, 2)), 2 * (padding + UNDERLINE_REACH)
    wording = Wording(renderer.writer, rng, settings, spot, (margin + sides, margin))
    if rng.chance(settings.badge) and spot.room_for(*[_BADGE_ROOM * least + margin] * 2):
        text, second = word(), word()
        block = set_text(text)
        if "\n" not in text.string + second.string and not block.style.vertical:
            below = typesetter.alike(rng, second if second.lang == text.lang else text, block)
            badge = plan_badge(rng, kind, block, below, True, recipe.type)
            return Composition([(badge, text.lang)], grow(badge.box, padding, padding), padding)

    text = wording.text(least * kind.needs.detail)
    block = set_text(text)
    bend = typesetter.bend(rng, block, settings)
    pillar = bend if isinstance(bend, Cylinder) else None
    body = Inscription(kind, [Placed.of(block, None if pillar and not board else bend)])
    parts, box = [(body, text.lang)], bounds(body.texts[0].quads)
    underline(rng, body, recipe.type.underline)
    if pillar and board:
        half = pillar.radius * math.pi / 2
        above, under = (block.height / 2 + rng.within((0.4, 1.5)) for _ in range(2))
        return Composition(parts, (-half, -above, half, under), 0.3, pillar)
    if board and wording.has_room(2) and not block.style.vertical and rng.chance(_POSTERS):
        text = word()
        if rough_width(text.string) < block.width:
            heading = Inscription(kind, [_above(rng, set_text(text), box)])
            parts, box = [(heading, text.lang), *parts], union([box, heading.box])
    return Composition(parts, grow(box, sides, padding), padding)


def _above(rng: Rng, heading: Block, box: Box) -> Placed:
    scale = min(max((box[2] - box[0]) / heading.width, 1), rng.within((1.3, 2.4)))
    y = box[1] - rng.within((0.35, 0.8)) - scale * heading.height / 2
    return Placed.of(heading, None, scale_and_shift(scale, scale, 0, y))
