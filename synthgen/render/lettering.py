"""Puts an inscription on a picture: the stages that crops and scenes share."""

from typing import NamedTuple

import cv2

from synthgen.geometry import Image, Mask, Matrix, Size, fill, project
from synthgen.paint.materials import Letters, Material
from synthgen.paint.painter import Finish, Sun, lay
from synthgen.render.signs import Inscription
from synthgen.typeset.raster import Stencil, rasterise, rasterise_unlit


class Inked(NamedTuple):
    letters: Letters
    """All that gets paint."""
    own: Stencil
    """Of the labelled text alone."""


def ink(inscription: Inscription, matrix: Matrix, size: Size, em: float) -> Inked:
    """`matrix` takes the sign's plane to a picture of `size`, where its text has `em` pixels."""
    first, *others = inscription.texts
    warp = first.warp.then(matrix)
    # A stray's own stretch could be any size, since its far end may lie behind the camera.
    stretch = warp.stretch(first.block.box)
    own = rasterise(first.block, warp, size, stretch)
    for text in others:
        own = _joined(own, rasterise(text.block, text.warp.then(matrix), size, stretch))
    every = own
    for text in inscription.strays:
        scale = text.warp.matrix.item(0)
        own_stretch = stretch[0] * scale, stretch[1] * scale
        stray = rasterise(text.block, text.warp.then(matrix), size, own_stretch, labelled=False)
        every = _joined(every, stray)
    for shape in inscription.shapes:
        mask = fill(size, project(matrix, shape))
        every = _joined(every, Stencil(mask, mask))
    block = first.block
    unlit = rasterise_unlit(block, warp, size) if inscription.kind.needs.shows_unlit else None
    quads = first.char_quads(matrix)
    return Inked(Letters(*every, em, warp, block.box, block.chars, quads, unlit), own)


def _joined(first: Stencil, second: Stencil) -> Stencil:
    face = cv2.max(first.face, second.face)
    rimless = first.face is first.whole and second.face is second.whole
    return Stencil(face, face if rimless else cv2.max(first.whole, second.whole))


def inscribe(
    canvas: Image, letters: Letters, material: Material, sun: Sun, finish: Finish
) -> Image:
    return lay(canvas, material.coats(letters), material.ground, sun, finish, material.noise)


def visible(ink: Mask, hidden: Mask | None) -> Mask:
    return ink if hidden is None else cv2.subtract(ink, hidden)
