"""Things that stand where text might, and are not text."""

from dataclasses import dataclass

import cv2

from synthgen.geometry import Box, Image, Mask, Matrix, corners, fill, grow
from synthgen.paint.board import Board, paint_board, plan_board
from synthgen.paint.coat import blurred, coat, size_of
from synthgen.paint.colour import ground_colour
from synthgen.paint.light import plan_recolouring
from synthgen.paint.materials import Letters, Material
from synthgen.paint.materials.flat import Paint
from synthgen.paint.ornaments import ornament
from synthgen.paint.painter import Sun
from synthgen.recipe.model import Recipe
from synthgen.render.lettering import inscribe
from synthgen.render.scenes.backdrop import Backdrop
from synthgen.render.scenes.placement import Placer
from synthgen.render.scenes.view import View
from synthgen.rng import Rng
from synthgen.warp import Warp

_PADDING = 0.35  # ems
_REDUCTION = 1.2, 4  # pixels of the photo to one of the picture


@dataclass(slots=True)
class Ornament:
    """A pattern, painted as text is."""

    matrix: Matrix
    box: Box
    reach: Box
    pattern: Mask
    board: Board | None
    material: Material

    def paint(self, view: View, sun: Sun) -> None:
        window, matrix = view.window(self.matrix, self.reach)
        patch, warp = view.image[window], Warp(matrix)
        if self.board:
            patch = paint_board(patch, self.board, warp, sun, view.finish)
        shapes = warp.pixels(self.pattern, self.box, size_of(patch))
        em, quads = min(warp.stretch(self.box)), corners(self.box)[:0]
        letters = Letters(shapes, shapes, em, warp, self.box, [], quads)
        view.image[window] = inscribe(patch, letters, self.material, sun, view.finish)


def plan_ornament(rng: Rng, view: View, placer: Placer, recipe: Recipe) -> Ornament | None:
    columns, rows = round(rng.log_within((1, 10))), rng.pick((1, 1, 1, 1, 2, 3))
    box = 0, 0, columns * rng.within((0.45, 1.1)), rows * rng.within((0.6, 1.1))
    boarded = rng.chance(recipe.scenes.board)
    sign = grow(box, _PADDING, _PADDING) if boarded else box
    reach = grow(sign, 0.2, 0.2)
    matrix = placer.take(placer.find(boarded, (reach[2] - reach[0], reach[3] - reach[1])), reach, 1)
    if matrix is None:
        return None
    ground, board = view.colour(matrix, sign), None
    if boarded:
        colour, wall = ground_colour(rng, recipe.ink), None if view.night else ground
        board = plan_board(rng, sign, _PADDING, colour, wall, recipe.ink)
    material = Paint(rng, recipe.ink, board.colour if board else ground, 0)
    return Ornament(matrix, box, reach, ornament(rng, columns, rows), board, material)


@dataclass(slots=True)
class Hanging:
    """A piece of the photo, smaller and in other colours: fine, sharp detail on a calm surface."""

    matrix: Matrix
    box: Box
    piece: Image
    recolouring: Matrix

    def paint(self, view: View, sun: Sun) -> None:
        window, matrix = view.window(self.matrix, self.box)
        patch, warp = view.image[window], Warp(matrix)
        picture = cv2.transform(self.piece, self.recolouring)
        seen = warp.pixels(picture, self.box, size_of(patch), cv2.BORDER_REPLICATE)
        outline = blurred(fill(size_of(patch), warp.points(corners(self.box))), view.finish.blur)
        view.image[window] = coat(patch, outline, seen)


def plan_hanging(rng: Rng, backdrop: Backdrop, placer: Placer) -> Hanging | None:
    box = 0, 0, rng.log_within((2, 8)), rng.log_within((1.3, 5))
    spot = placer.find(True, box[2:])
    size = box[2] * spot.seed.em, box[3] * spot.seed.em
    piece = backdrop.piece(size, rng.log_within(_REDUCTION), rng)
    if piece is None or (matrix := placer.take(spot, box, 1)) is None:
        return None
    return Hanging(matrix, box, piece, plan_recolouring(rng, 1.5))
