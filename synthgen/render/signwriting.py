"""Paints a placed sign into a view, touching only the patch under it."""

from dataclasses import dataclass

from synthgen.geometry import Box, Matrix, bounds, corners, grow, project, shift
from synthgen.paint.board import paint_board, shade_cylinder
from synthgen.recipe.model import Recipe
from synthgen.render.labels import Labels, label
from synthgen.render.lettering import letter
from synthgen.render.signs import Sign
from synthgen.render.steps import Steps
from synthgen.render.view import View
from synthgen.rng import Rng
from synthgen.typeset.raster import Stencil
from synthgen.warp import Warp

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Painted:
    """A block as it went into the picture."""

    labels: Labels
    ink: Stencil
    window: Window
    em: float


def paint_sign(
    view: View, sign: Sign, matrix: Matrix, lying: bool, first_line: int, rng: Rng, recipe: Recipe
) -> Steps[list[Painted]]:
    window, to_patch = window_round(view, matrix, sign.reach)
    patch, board = view.image[window], Warp(to_patch.dot(matrix), sign.cylinder)
    if sign.padding:
        patch = paint_board(
            patch, board, sign.box, sign.padding, view.night, rng, recipe.ink, view.finish
        )
    finish = view.finish._replace(flat=lying, poisson=rng.chance(recipe.scenes.poisson))
    painted = []
    for block, on_sign in sign.parts:
        yield
        warp = on_sign.then(matrix)
        stretch = warp.stretch(block.box)
        em = block.seen_size(*stretch)
        patch, ink = yield from letter(
            patch, block, warp.then(to_patch), stretch, rng, recipe, finish
        )
        painted.append(
            Painted(label(block, warp, warp.quads(block.quads), first_line), ink, window, em)
        )
        first_line += len(block.lines)
    view.image[window] = shade_cylinder(patch, board, sign.box, rng) if sign.cylinder else patch
    return painted


def window_round(view: View, matrix: Matrix, box: Box) -> tuple[Window, Matrix]:
    """The pixels round `box`, and the map from the picture to them."""
    left, top, right, bottom = map(int, grow(bounds(project(matrix, corners(box))), 3, 3))
    left, top = max(left, 0), max(top, 0)
    return (slice(top, bottom), slice(left, right)), shift(-left, -top)
