"""Every random choice of a crop, in stages that end in its plan."""

from dataclasses import dataclass
from typing import NamedTuple

import regex

from synthgen.geometry import Size
from synthgen.paint.camera import Shot, plan_shot
from synthgen.paint.light import Lighting, plan_lighting
from synthgen.paint.materials import Material
from synthgen.paint.obstacles import Obstacle, plan_obstacle
from synthgen.paint.painter import Sun, plan_sun
from synthgen.render.badges import plan_badge
from synthgen.render.crops import surroundings
from synthgen.render.crops.framing import Framing, plan_framing
from synthgen.render.crops.grounds import Ground, Grounds
from synthgen.render.job import Job
from synthgen.render.signs import Inscription, Placed, underline
from synthgen.render.typesetter import Glyphs, Typesetter
from synthgen.rng import Rng
from synthgen.text.writer import Text, Writer
from synthgen.typeset.clusters import wrap

# Keeping the text and the material for a few attempts stops hard ones from becoming rare.
_ATTEMPTS_PER_TEXT = 8
# Half of a neighbour's point would still be a point.
_LETTERED = regex.compile(r"\w(.*\w)?")
_UNITS = "kW kWh kWh kg km mm ml V A Hz TM No Ltd min max CE PM".split()  # noqa: SIM905


class Brief(NamedTuple):
    rng: Rng
    turn: tuple[int, int]
    """The crop's index and attempt."""
    text: Text
    kind: type[Material]


class Exposure(NamedTuple):
    """All that happens to the painted sign."""

    obstacle: Obstacle | None
    lighting: Lighting
    effects: float
    shot: Shot


@dataclass(slots=True)
class CropPlan:
    brief: Brief
    sign: Inscription
    framing: Framing
    ground: Ground
    trims: list[surroundings.Trim]
    material: Material
    sun: Sun
    blend: tuple[Ground, float] | None
    """A piece of a photo that shows through the whole crop, and its share."""
    exposure: Exposure


class Planner:
    def __init__(self, job: Job, writer: Writer, typesetter: Typesetter) -> None:
        self._seed, self._recipe, self._settings = job.seed, job.recipe, job.recipe.words
        self._writer, self._typesetter, self._grounds = writer, typesetter, Grounds(job)

    def brief(self, turn: tuple[int, int]) -> Brief:
        index, (round_number, repeat) = turn[0], divmod(turn[1], _ATTEMPTS_PER_TEXT)
        rng = Rng(f"{self._seed}/word/{index}/{round_number}")
        text = self._writer.draw(rng, index, self._settings.unit)
        kind = self._typesetter.materials.draw(rng)
        return Brief(Rng(f"{rng.random()}/{repeat}") if repeat else rng, turn, text, kind)

    def choose_glyphs(self, brief: Brief) -> tuple[Brief, Glyphs]:
        rng, _, text, kind = brief
        return brief, self._typesetter.glyphs(rng, text, kind.needs, self._settings)

    def compose(self, chosen: tuple[Brief, Glyphs]) -> tuple[Brief, Inscription, bool]:
        """The sign, and whether the crop shows all of it."""
        (brief, glyphs), settings, typesetter = chosen, self._settings, self._typesetter
        rng, _, (string, lang), kind = brief
        block = typesetter.set(rng, wrap(string, lang, rng.whole(settings.lines)), glyphs)
        if rng.chance(settings.badge) and len(block.lines) == 1 and not block.style.vertical:
            whole, second = (
                rng.chance(settings.whole),
                typesetter.alike(rng, self._other(rng), block),
            )
            return brief, plan_badge(rng, kind, block, second, whole, self._recipe.type), whole
        sign = Inscription(kind, [Placed.of(block, typesetter.bend(rng, block, settings))])
        underline(rng, sign, self._recipe.type.underline)
        return brief, sign, False

    def frame(
        self, composed: tuple[Brief, Inscription, bool]
    ) -> tuple[Brief, Inscription, Framing]:
        brief, sign, whole = composed
        return brief, sign, plan_framing(brief.rng, sign, whole, self._settings)

    def dress(self, framed: tuple[Brief, Inscription, Framing]) -> CropPlan:
        (brief, sign, framing), settings = framed, self._settings
        rng, text = brief.rng, sign.texts[0]
        ground = self._grounds.plan(rng, brief.turn, framing.size, brief.kind)
        trims = [] if text.warp.bend else self._surround(brief, sign, framing, ground)
        material = brief.kind(rng, self._recipe.ink, ground.colour, text.block.style.outline)
        if rng.chance(settings.split) and not ground.is_photo:
            trims.insert(0, surroundings.split(rng, framing, ground.colour, material.ink))
        blend = None
        if rng.chance(settings.blended):
            blend = self._grounds.any_piece(rng, brief.turn, framing.size), rng.within((0.1, 0.45))
        exposure = self.expose(rng, framing.size, framing.em, material)
        return CropPlan(*framed, ground, trims, material, plan_sun(rng), blend, exposure)

    def expose(self, rng: Rng, size: Size, em: float, material: Material) -> Exposure:
        recipe, obstacle = self._recipe, None
        if rng.chance(self._settings.occluded):
            obstacle = plan_obstacle(rng, size, em * rng.within((0.02, 0.08)))
        lighting = plan_lighting(rng, size, em, recipe.light, contrast=material.contrast)
        shot = plan_shot(rng, em * material.sturdiness, recipe.camera)
        if lighting.tone:  # Little light leaves little noise, once a camera has smoothed it.
            shot.noise *= min(1.6 * lighting.tone[1], 1)
        return Exposure(obstacle, lighting, rng.random(), shot)

    def _surround(
        self, brief: Brief, sign: Inscription, framing: Framing, ground: Ground
    ) -> list[surroundings.Trim]:
        """Adds strays to a straight sign, and returns the trims of its ground."""
        rng, block, settings = brief.rng, sign.texts[0].block, self._settings
        if rng.chance(self._recipe.layout.frame):
            return surroundings.rims(rng, block, framing, ground.colour, self._recipe.ink)
        view = surroundings.in_view(framing)
        if rng.chance(settings.neighbours) and (
            sides := surroundings.roomy_sides(rng, block, view)
        ):
            string, lang = self._other(rng)
            other = Text(string[: len(block.text) + 1], lang)
            if _LETTERED.fullmatch(other.string):
                word = self._typesetter.alike(rng, other, block)
                sign.strays += [surroundings.neighbour(rng, block, word, *s, view) for s in sides]
                return []
        if block.style.vertical:
            return []
        if rng.chance(settings.small_print) and self._typesetter.can_draw(unit := rng.pick(_UNITS)):
            word = self._typesetter.alike(rng, Text(unit, "en"), block)
            sign.strays.append(surroundings.small_print(rng, block, word, view))
        if not rng.chance(settings.rule):
            return []
        beyond = self._grounds.surroundings(rng, brief.turn, framing.size)
        return [surroundings.board_edges(rng, block, framing, view, beyond)]

    def _other(self, rng: Rng) -> Text:
        string, lang = self._writer.draw(rng, rng.below(2**30), "word")
        return Text(string.partition("\n")[0], lang)
