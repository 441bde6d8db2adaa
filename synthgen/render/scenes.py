"""Scenes: text on the surfaces of a photo."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Box, Image, Matrix, Warp, bounds, corners, grow, project, shift
from synthgen.paint.board import paint_board
from synthgen.paint.camera import encode, photograph
from synthgen.paint.coat import size_of
from synthgen.paint.light import illuminate
from synthgen.render import placement
from synthgen.render.job import Job
from synthgen.render.labels import Labels, Legibility, label
from synthgen.render.lettering import letter
from synthgen.render.renderer import Renderer
from synthgen.render.signs import Sign, compose
from synthgen.render.steps import Steps
from synthgen.render.view import Backdrop, View, draw_view
from synthgen.rng import Rng
from synthgen.sample import Background, Line, Sample, Word, decode
from synthgen.typeset.raster import Stencil

_PHOTOS_PER_CHUNK = 4
_VIEWS_PER_PHOTO = 2
_MOST_MISFITS = 4
_PHOTOS_KEPT = 12


@dataclass(frozen=True)
class Painted:
    """A block as it went into the picture."""

    labels: Labels
    ink: Stencil
    window: tuple[slice, slice]
    em: float


class SceneRenderer(Renderer):
    chunk = 16
    abreast = 8
    attempts = 60

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._order = list(range(len(job.photos)))
        if not job.recipe.backgrounds:  # Real places teach more than the bundled flat textures.
            places = [at for at in self._order if job.photos[at].name.startswith("scenes/")]
            self._order += 3 * places
        Rng(f"{job.seed}/photos").shuffle(self._order)
        self._backdrop = lru_cache(_PHOTOS_KEPT)(
            lambda at: Backdrop(job.photos[at], job.analyses[at])
        )

    def attempt(self, index: int, attempt: int, rejections: Counter[str]) -> Steps[Sample]:
        rng = Rng(f"{self.job.seed}/scene/{index}/{attempt}")
        turn = index // self.chunk * _PHOTOS_PER_CHUNK + index % _PHOTOS_PER_CHUNK
        if attempt >= _VIEWS_PER_PHOTO:
            turn = Rng(f"{self.job.seed}/instead/{turn}/{attempt // _VIEWS_PER_PHOTO}").below(2**30)
        backdrop = self._backdrop(self._order[turn % len(self._order)])
        try:
            return (yield from self._draw(rng, backdrop, rejections))
        except Rejected as rejected:
            raise Rejected(rejected.reason, str(backdrop.photo.path)) from None

    def _draw(self, rng: Rng, backdrop: Backdrop, rejections: Counter[str]) -> Steps[Sample]:
        recipe, settings = self.recipe, self.recipe.scenes
        view = draw_view(backdrop, rng, settings)
        painted = yield from self._write(rng, view, rejections)
        image = self.effects.apply(illuminate(view.image, rng, recipe.light, 0.5), rng)
        image = photograph(image, settings.smallest, rng, recipe.camera)
        encoded = encode(image, rng, recipe.camera)

        grey = decode(encoded, cv2.IMREAD_GRAYSCALE)
        mask = np.zeros_like(grey) if recipe.masks else None
        lines: list[Line] = []
        words: list[Word] = []
        for part in painted:
            origin = part.window[1].start, part.window[0].start
            legibility = Legibility(grey[part.window], part.ink.face, part.em, origin)
            for word in part.labels.words:
                word.ignore = legibility.fault(word) is not None
            lines += part.labels.lines
            words += part.labels.words
            if mask is not None:
                mask[part.window] = cv2.max(mask[part.window], part.ink.whole)
        if all(word.ignore for word in words):
            raise Rejected("no word in the scene can be read")
        text = "\n".join(line.text for line in lines)
        background = Background(backdrop.photo.name, view.to_image)
        return Sample(encoded, text, *settings.size, lines, words, background, mask)

    def _write(self, rng: Rng, view: View, rejections: Counter[str]) -> Steps[list[Painted]]:
        """Paints text into `view.image` until there is enough, or no more fits."""
        settings = self.recipe.scenes
        placer = placement.Placer(view, rng, settings)
        smallest = settings.smallest * max(1.0, 0.6 + 0.6 * view.finish.blur)
        painted: list[Painted] = []
        wanted, misfits = rng.randint(*settings.texts), 0
        while wanted and misfits < _MOST_MISFITS:
            try:
                sign = yield from compose(self, rng, misfits)
                yield
                needs = placement.BOARD if sign.padding else placement.BARE
                matrix, lying = placer.place(sign.reach, smallest * sign.detail, needs)
            except Rejected as rejected:
                rejections[rejected.reason] += 1
                misfits += 1
                continue
            first_line = sum(len(part.labels.lines) for part in painted)
            yield
            painted += yield from self._paint(rng, view, sign, matrix, lying, first_line)
            wanted, misfits = wanted - 1, 0
        if not painted:
            raise Rejected("no room in the scene for text of this length and size")
        return painted

    def _paint(
        self, rng: Rng, view: View, sign: Sign, matrix: Matrix, lying: bool, first_line: int
    ) -> Steps[list[Painted]]:
        recipe = self.recipe
        window = rows, columns = _window(view.image, bounds(project(matrix, corners(sign.reach))))
        to_patch = shift(-columns.start, -rows.start)
        patch = view.image[window]
        if sign.padding:
            warp = Warp(to_patch @ matrix)
            em = min(warp.stretch(sign.box))
            patch = paint_board(
                patch, warp, sign.box, sign.padding, em, rng, recipe.ink, view.finish
            )
        painted = []
        for block, on_sign in sign.parts:
            warp = on_sign.then(matrix)
            em = block.seen_size(warp)
            patch, ink = yield from letter(
                patch, block, warp.then(to_patch), em, rng, recipe, view.finish, flat=lying
            )
            painted.append(
                Painted(label(block, warp, warp.quads(block.quads), first_line), ink, window, em)
            )
            first_line += len(block.lines)
        view.image[window] = patch
        return painted


def _window(image: Image, box: Box) -> tuple[slice, slice]:
    (left, top, right, bottom), (width, height) = grow(box, 3, 3), size_of(image)
    return (
        slice(max(int(top), 0), min(int(bottom), height)),
        slice(max(int(left), 0), min(int(right), width)),
    )
