"""Every random choice of a scene, made on its view of the photo."""

from collections import Counter
from dataclasses import dataclass, field

from synthgen.errors import Rejected
from synthgen.geometry import Matrix
from synthgen.paint.board import Board, plan_board
from synthgen.paint.camera import Shot, plan_file, plan_shot
from synthgen.paint.coat import mean_colour
from synthgen.paint.colour import Colour, ground_colour, mixed
from synthgen.paint.light import Lighting, plan_glow, plan_lighting
from synthgen.paint.materials import Material
from synthgen.paint.obstacles import Obstacle, plan_obstacle
from synthgen.paint.painter import Finish, Sun, plan_sun
from synthgen.render.legibility import SMALL_EM
from synthgen.render.renderer import Renderer
from synthgen.render.scenes.backdrop import Backdrop
from synthgen.render.scenes.composing import Composition, compose
from synthgen.render.scenes.decoys import Hanging, Ornament, plan_hanging, plan_ornament
from synthgen.render.scenes.placement import NO_ROOM, Placer
from synthgen.render.scenes.view import View, draw_view
from synthgen.rng import Rng

_MOST_MISFITS = 4
_SPOTS_PER_SIGN = 3
_DRAWS_FOR_SMALL_TEXT = 3  # It cannot be painted again, so it takes the boldest of a few colours.
_SHORT_WORD = {False: (3.0, 1.3), True: (3.8, 1.9)}  # in ems, bare and on a board
_LIGHT_SCALE = 20  # pixels: the em that glare and glow are sized by
_GENTLY = 0.5  # A whole scene has a wider range of tones to lose than a crop.


@dataclass(slots=True)
class SignPlan:
    composition: Composition
    matrix: Matrix
    """From its plane to the picture."""
    board: Board | None
    materials: list[Material]
    """One for each part."""
    finish: Finish


@dataclass(slots=True)
class ScenePlan:
    view: View
    sun: Sun
    signs: list[SignPlan] = field(default_factory=list)
    decoys: list[Ornament | Hanging] = field(default_factory=list)
    night_glow: tuple[float, float] | None = None
    obstacle: tuple[Obstacle, Colour] | None = None
    lighting: Lighting = field(default_factory=Lighting)
    effects: float = 0
    shot: Shot = field(default_factory=Shot)


def plan_scene(
    renderer: Renderer, rng: Rng, backdrop: Backdrop, rejections: Counter[str]
) -> ScenePlan:
    recipe, settings = renderer.recipe, renderer.recipe.scenes
    view = draw_view(backdrop, rng, settings)
    plan = ScenePlan(view, plan_sun(rng))
    _fill(renderer, rng, plan, backdrop, rejections)
    if view.night:
        plan.night_glow = plan_glow(rng, _LIGHT_SCALE, _GENTLY)
    if rng.chance(settings.occluded):
        thickness = min(settings.size) * rng.log_within((0.004, 0.05))
        colour = mixed(ground_colour(rng, recipe.ink), mean_colour(view.image[::16, ::16]), 0.6)
        plan.obstacle = plan_obstacle(rng, settings.size, thickness), colour
    plan.effects, plan.shot = rng.random(), plan_file(rng, recipe.camera)
    if rng.chance(settings.weathered):
        plan.lighting = plan_lighting(rng, settings.size, _LIGHT_SCALE, recipe.light, _GENTLY)
        plan.shot = plan_shot(rng, settings.smallest, recipe.camera, _GENTLY)
    return plan


def _fill(
    renderer: Renderer, rng: Rng, plan: ScenePlan, backdrop: Backdrop, rejections: Counter[str]
) -> None:
    """Adds signs and decoys until there are enough, or no more fit."""
    settings, view = renderer.recipe.scenes, plan.view
    smallest = settings.smallest * max(1.0, 0.6 + 0.6 * view.finish.blur)
    placer = Placer(view, rng, settings, smallest * view.nearness**0.5)
    wanted, misfits = rng.randint(*settings.texts), 0
    while len(plan.signs) < wanted and misfits < _MOST_MISFITS * (1 if plan.signs else 4):
        try:
            if plan.signs and rng.chance(settings.ornaments):
                plan.decoys += filter(None, [plan_ornament(rng, view, placer, renderer.recipe)])
            if plan.signs and rng.chance(settings.pictures):
                plan.decoys += filter(None, [plan_hanging(rng, backdrop, placer)])
            plan.signs.append(_plan_sign(renderer, rng, view, placer))
            misfits = 0
        except Rejected as rejected:
            rejections[rejected.reason] += 1
            misfits += 1
    if not plan.signs:
        raise Rejected("no room in the scene for text of this length and size")


def _plan_sign(renderer: Renderer, rng: Rng, view: View, placer: Placer) -> SignPlan:
    settings, ink = renderer.recipe.scenes, renderer.recipe.ink
    kind = renderer.typesetter.materials.draw(rng)
    # A material with a ground of its own brings a board of it, if the recipe has boards at all.
    colour = kind.own_ground(rng) if settings.board and not ink.palette else None
    boarded = rng.chance(settings.board) or bool(colour)
    spot = placer.find(boarded, _SHORT_WORD[boarded])
    sign = compose(renderer, rng, kind, spot, placer.least_scale(spot, 1), boarded)
    reach = sign.reach
    for others in reversed(range(_SPOTS_PER_SIGN)):
        if (matrix := placer.take(spot, reach, sign.detail)) is not None:
            break
        if not others:
            raise Rejected(NO_ROOM)
        spot = placer.find(boarded, (reach[2] - reach[0], reach[3] - reach[1]))
    assert matrix is not None
    ground, board = view.colour(matrix, reach), None
    if boarded:
        colour, wall = colour or ground_colour(rng, ink), None if view.night else ground
        board = plan_board(rng, sign.box, sign.padding, colour, wall, ink)
        ground = board.colour
    materials = []
    for part, _ in sign.parts:
        text = part.texts[0]
        draws = _DRAWS_FOR_SMALL_TEXT if text.em(matrix) < SMALL_EM else 1
        options = [kind(rng, ink, ground, text.block.style.outline) for _ in range(draws)]
        materials.append(max(options, key=lambda material: material.contrast))
    finish = view.finish._replace(flat=spot.seed.lying, poisson=rng.chance(settings.poisson))
    return SignPlan(sign, matrix, board, materials, finish)
