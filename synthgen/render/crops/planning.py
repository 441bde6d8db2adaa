"""Every random choice of a crop, in stages that end in its plan."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import regex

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
from synthgen.typeset.clusters import split_clusters, wrap
from synthgen.typeset.layout import Block

# Keeping the text and the material for a few attempts stops hard ones from becoming rare.
_ATTEMPTS_PER_TEXT = 8
# Half of a neighbour's point would still be a point.
_LETTERED = regex.compile(r"\w(.*\w)?")
_UNITS = "kW kWh kWh kg km mm ml V A Hz TM No Ltd min max CE PM SUM NET R".split()  # noqa: SIM905


class Exposure(NamedTuple):
    """All that happens to the painted sign."""

    obstacle: Obstacle | None
    lighting: Lighting
    effects: float
    shot: Shot


@dataclass(slots=True, init=False)
class CropPlan:
    """Filled in from the top down, by the stages of a `Planner`."""

    turn: tuple[int, int]
    """The crop's index and attempt."""
    rng: Rng
    text: Text
    kind: type[Material]
    glyphs: Glyphs
    block: Block
    sign: Inscription
    whole: bool
    """Whether the crop shows all of the sign."""
    framing: Framing
    ground: Ground
    blend: tuple[Ground, float] | None
    """A piece of a photo that shows through the whole crop, and its share."""
    trims: list[surroundings.Trim]
    material: Material
    sun: Sun
    exposure: Exposure

    def __init__(self, index: int, attempt: int) -> None:
        self.turn, self.text, self.trims = (index, attempt), Text("", ""), []


class Planner:
    def __init__(self, job: Job, writer: Writer, typesetter: Typesetter) -> None:
        self._seed, self._recipe, self._settings = job.seed, job.recipe, job.recipe.words
        self._writer, self._typesetter, self._grounds = writer, typesetter, Grounds(job)
        self.stages: tuple[Callable[[CropPlan], None], ...] = (
            *(self.write, self._choose_glyphs, self._typeset, self._compose, self._frame),
            *(self._choose_ground, self._add_strays, self._add_trims, self._choose_paint),
            self.expose,
        )

    def write(self, plan: CropPlan) -> None:
        index, (round_number, repeat) = plan.turn[0], divmod(plan.turn[1], _ATTEMPTS_PER_TEXT)
        rng = Rng(f"{self._seed}/word/{index}/{round_number}")
        plan.text = self._writer.draw(rng, index, self._settings.unit)
        if rng.chance(self._settings.single) and not self._recipe.text.once:
            dense = [c.text for c in split_clusters(plan.text.string) if c.script == "CJK"]
            plan.text = Text(rng.pick(dense), plan.text.lang) if dense else plan.text
        plan.kind = self._typesetter.materials.draw(rng)
        plan.rng = Rng(f"{rng.random()}/{repeat}") if repeat else rng

    def _choose_glyphs(self, plan: CropPlan) -> None:
        plan.glyphs = self._typesetter.glyphs(plan.rng, plan.text, plan.kind.needs, self._settings)

    def _typeset(self, plan: CropPlan) -> None:
        lines = wrap(*plan.text, plan.rng.whole(self._settings.lines))
        plan.block = self._typesetter.set(plan.rng, lines, plan.glyphs)

    def _compose(self, plan: CropPlan) -> None:
        rng, block, settings, typesetter = plan.rng, plan.block, self._settings, self._typesetter
        if rng.chance(settings.badge) and len(block.lines) == 1 and not block.style.vertical:
            plan.whole = rng.chance(settings.whole)
            second = typesetter.alike(rng, self._other(rng), block)
            plan.sign = plan_badge(rng, plan.kind, block, second, plan.whole, self._recipe.type)
        else:
            text = Placed.of(block, typesetter.bend(rng, block, settings))
            plan.sign, plan.whole = Inscription(plan.kind, [text]), False
            underline(rng, plan.sign, self._recipe.type.underline)

    def _frame(self, plan: CropPlan) -> None:
        plan.framing = plan_framing(plan.rng, plan.sign, plan.whole, self._settings)

    def _choose_ground(self, plan: CropPlan) -> None:
        rng, size, recipe = plan.rng, plan.framing.size, self._recipe
        plan.ground, plan.blend = self._grounds.plan(rng, plan.turn, size, plan.kind), None
        if rng.chance(self._settings.blended):
            plan.blend = self._grounds.any_piece(rng, plan.turn, size), rng.within((0.1, 0.45))
        if rng.chance(recipe.layout.frame) and not plan.sign.texts[0].warp.bend:
            colour = plan.ground.colour
            plan.trims += surroundings.rims(rng, plan.block, plan.framing, colour, recipe.ink)

    def _add_strays(self, plan: CropPlan) -> None:
        rng, block, strays = plan.rng, plan.block, plan.sign.strays
        if plan.trims or plan.sign.texts[0].warp.bend:
            return
        if rng.chance(self._settings.neighbours):
            view = surroundings.in_view(plan.framing)
            if sides := surroundings.roomy_sides(rng, block, view):
                string, lang = self._other(rng)
                if _LETTERED.fullmatch(string := string[: len(block.text) + 1]):
                    other = self._typesetter.alike(rng, Text(string, lang), block)
                    strays += [surroundings.neighbour(rng, block, other, *s, view) for s in sides]
        elif rng.chance(self._settings.small_print) and not block.style.vertical:
            view, units = surroundings.in_view(plan.framing), rng.sample(_UNITS, rng.whole((1, 2)))
            for unit in filter(self._typesetter.can_draw, units):
                other = self._typesetter.alike(rng, Text(unit, "en"), block)
                strays.append(surroundings.small_print(rng, block, other, view))

    def _add_trims(self, plan: CropPlan) -> None:
        rng, block, framing = plan.rng, plan.block, plan.framing
        taken = plan.trims or plan.sign.strays or plan.sign.texts[0].warp.bend
        if rng.chance(self._settings.rule) and not taken and not block.style.vertical:
            beyond = self._grounds.surroundings(rng, plan.turn, framing.size)
            plan.trims.append(surroundings.board_edges(rng, block, framing, beyond))

    def _choose_paint(self, plan: CropPlan) -> None:
        rng, ground = plan.rng, plan.ground
        plan.material = plan.kind(rng, self._recipe.ink, ground.colour, plan.block.style.outline)
        plan.sun = plan_sun(rng)
        if rng.chance(self._settings.split) and not ground.is_photo:
            other = surroundings.split(rng, plan.framing, ground.colour, plan.material.ink)
            plan.trims.insert(0, other)

    def expose(self, plan: CropPlan) -> None:
        rng, (_, size, em, _), material, recipe = (
            plan.rng,
            plan.framing,
            plan.material,
            self._recipe,
        )
        obstacle = None
        if rng.chance(self._settings.occluded):
            obstacle = plan_obstacle(rng, size, em * rng.within((0.02, 0.08)))
        lighting = plan_lighting(rng, size, em, recipe.light, contrast=material.contrast)
        shot = plan_shot(rng, em * material.sturdiness, recipe.camera)
        if lighting.tone:  # Little light leaves little noise, once a camera has smoothed it.
            shot.noise *= min(1.6 * lighting.tone[1], 1)
        plan.exposure = Exposure(obstacle, lighting, rng.random(), shot)

    def _other(self, rng: Rng) -> Text:
        string, lang = self._writer.draw(rng, rng.below(2**30), "word")
        return Text(string.partition("\n")[0], lang)
