"""Things that stand where text might, and are not text."""

import cv2

from synthgen.geometry import (
    FROM_CENTRES,
    TO_CENTRES,
    corners,
    fill,
    grow,
    scale_and_shift,
)
from synthgen.paint.board import paint_board
from synthgen.paint.coat import blurred, coat, size_of
from synthgen.paint.letters import paint_letters
from synthgen.paint.light import recolour
from synthgen.paint.ornaments import ornament
from synthgen.recipe.model import Recipe
from synthgen.render.backdrop import Backdrop
from synthgen.render.placement import Placer
from synthgen.render.signwriting import window_round
from synthgen.render.view import View
from synthgen.rng import Rng
from synthgen.warp import Warp

_PADDING = 0.35  # ems
_REDUCTION = 1.2, 4  # pixels of the photo to one of the picture


def paint_ornament(view: View, placer: Placer, rng: Rng, recipe: Recipe) -> None:
    """A pattern, painted as text is."""
    columns, rows = round(rng.log_within((1, 10))), rng.pick((1, 1, 1, 1, 2, 3))
    box = 0, 0, columns * rng.within((0.45, 1.1)), rows * rng.within((0.6, 1.1))
    board = rng.chance(recipe.scenes.board)
    sign = grow(box, _PADDING, _PADDING) if board else box
    reach = grow(sign, 0.2, 0.2)
    matrix = placer.take(placer.find(board, (reach[2] - reach[0], reach[3] - reach[1])), reach, 1)
    if matrix is not None:
        window, to_patch = window_round(view, matrix, reach)
        patch, warp = view.image[window], Warp(to_patch.dot(matrix))
        if board:
            patch = paint_board(
                patch, warp, sign, _PADDING, view.night, rng, recipe.ink, view.finish
            )
        shapes = warp.pixels(ornament(rng, columns, rows), box, size_of(patch))
        em = min(warp.stretch(box))
        view.image[window] = paint_letters(patch, shapes, shapes, em, rng, recipe.ink, view.finish)


def hang_picture(view: View, backdrop: Backdrop, placer: Placer, rng: Rng) -> None:
    """A piece of the photo, smaller and in other colours: fine, sharp detail on a calm surface."""
    box = 0, 0, rng.log_within((2, 8)), rng.log_within((1.3, 5))
    matrix = placer.take(placer.find(True, box[2:]), box, 1)
    if matrix is None:
        return
    window, to_patch = window_round(view, matrix, box)
    patch, warp = view.image[window], Warp(to_patch.dot(matrix))
    em = max(warp.stretch(box))
    piece = backdrop.piece((box[2] * em, box[3] * em), rng.log_within(_REDUCTION), rng)
    if piece is None:
        return
    width, height = size_of(piece)
    to_box = scale_and_shift(box[2] / width, box[3] / height, 0, 0)
    seen = cv2.warpPerspective(
        recolour(piece, rng, 1.5),
        TO_CENTRES @ warp.matrix @ to_box @ FROM_CENTRES,
        size_of(patch),
        borderMode=cv2.BORDER_REPLICATE,
    )
    outline = blurred(fill(size_of(patch), warp.points(corners(box))), view.finish.blur)
    view.image[window] = coat(patch, outline, seen)
