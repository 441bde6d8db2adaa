"""Scenes: text on the surfaces of a photo."""

from collections import Counter
from functools import lru_cache

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Mask
from synthgen.paint.camera import encode, photograph
from synthgen.paint.coat import mean_colour
from synthgen.paint.colour import ground_colour, mixed
from synthgen.paint.light import glow, illuminate
from synthgen.paint.obstacles import obstruct
from synthgen.render.backdrop import Backdrop
from synthgen.render.decoys import hang_picture, paint_ornament
from synthgen.render.job import Job
from synthgen.render.labels import Legibility, visible
from synthgen.render.placement import NO_ROOM, Placer
from synthgen.render.renderer import Renderer
from synthgen.render.signs import compose
from synthgen.render.signwriting import Painted, paint_sign
from synthgen.render.steps import Steps
from synthgen.render.view import View, draw_view
from synthgen.rng import Rng
from synthgen.sample import Background, Line, Sample, Word, decode

_PHOTOS_PER_CHUNK = 4
_VIEWS_PER_PHOTO = 2
_PHOTOS_KEPT = 12
_MOST_MISFITS = 4
_SPOTS_PER_SIGN = 3
_SHORT_WORD = {False: (3.0, 1.3), True: (3.8, 1.9)}  # in ems, bare and on a board
_LIGHT_SCALE = 20  # pixels: the em that glare and glow are sized by
_GENTLY = 0.5  # A whole scene has a wider range of tones to lose than a crop.


class SceneRenderer(Renderer):
    chunk = 16
    abreast = 16
    attempts = 60

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._order = list(range(len(job.photos)))
        if not job.recipe.backgrounds:  # Real places teach more than the bundled flat textures.
            places = [at for at in self._order if job.photos[at].name.startswith("scenes/")]
            self._order += 3 * places
        Rng(f"{job.seed}/photos").shuffle(self._order)
        self._backdrop = lru_cache(_PHOTOS_KEPT)(
            lambda at: Backdrop(job.photos[at], job.analyses[at], job.recipe.scenes.anywhere)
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
        view = draw_view(backdrop, rng, self.recipe.scenes)
        painted = yield from self._write(rng, view, backdrop, rejections)
        encoded, hidden = self._shoot(rng, view)
        grey = decode(encoded, cv2.IMREAD_GRAYSCALE)
        mask = np.zeros_like(grey) if self.recipe.masks else None
        lines: list[Line] = []
        words: list[Word] = []
        for part in painted:
            origin = part.window[1].start, part.window[0].start
            cover = None if hidden is None else hidden[part.window]
            legibility = Legibility(grey[part.window], part.ink.face, cover, part.em, origin)
            for word in part.labels.words:
                word.ignore = bool(legibility.fault([word]))
            lines += part.labels.lines
            words += part.labels.words
            if mask is not None:
                mask[part.window] = cv2.max(mask[part.window], visible(part.ink.whole, cover))
        if all(word.ignore for word in words):
            raise Rejected("no word in the scene can be read")
        words += [Word("", quad, ignore=True) for quad in view.texts]
        text = "\n".join(line.text for line in lines)
        background = Background(backdrop.photo.name, view.to_image)
        return Sample(encoded, text, *self.recipe.scenes.size, lines, words, background, mask)

    def _write(
        self, rng: Rng, view: View, backdrop: Backdrop, rejections: Counter[str]
    ) -> Steps[list[Painted]]:
        """Paints text into `view.image` until there is enough, or no more fits."""
        settings = self.recipe.scenes
        smallest = settings.smallest * max(1.0, 0.6 + 0.6 * view.finish.blur)
        placer = Placer(view, rng, settings, smallest * view.nearness**0.5)
        painted: list[Painted] = []
        wanted, misfits = rng.randint(*settings.texts), 0
        while wanted and misfits < _MOST_MISFITS * (1 if painted else 4):
            yield
            board = rng.chance(settings.board)
            try:
                if painted and rng.chance(settings.ornaments):
                    paint_ornament(view, placer, rng, self.recipe)
                if painted and rng.chance(settings.pictures):
                    hang_picture(view, backdrop, placer, rng)
                painted += yield from self._add_sign(rng, view, placer, board, painted)
                wanted, misfits = wanted - 1, 0
            except Rejected as rejected:
                rejections[rejected.reason] += 1
                misfits += 1
        if not painted:
            raise Rejected("no room in the scene for text of this length and size")
        return painted

    def _add_sign(
        self, rng: Rng, view: View, placer: Placer, board: bool, before: list[Painted]
    ) -> Steps[list[Painted]]:
        spot = placer.find(board, _SHORT_WORD[board])
        yield
        sign = yield from compose(self, rng, spot, placer.least_scale(spot, 1), board)
        yield
        for others in reversed(range(_SPOTS_PER_SIGN)):
            matrix = placer.take(spot, sign.reach, sign.detail)
            if matrix is not None:
                first_line = sum(len(part.labels.lines) for part in before)
                return (
                    yield from paint_sign(
                        view, sign, matrix, spot.seed.lying, first_line, rng, self.recipe
                    )
                )
            if others:
                left, top, right, bottom = sign.reach
                spot = placer.find(board, (right - left, bottom - top))
        raise Rejected(NO_ROOM)

    def _shoot(self, rng: Rng, view: View) -> tuple[bytes, Mask | None]:
        """The finished picture, and what of it lies behind an obstacle."""
        recipe, settings = self.recipe, self.recipe.scenes
        image, hidden = view.image, None
        if view.night:
            image = glow(image, _LIGHT_SCALE, rng, _GENTLY)
        if rng.chance(settings.occluded):
            thickness = min(settings.size) * rng.log_within((0.004, 0.05))
            colour = mixed(ground_colour(rng, recipe.ink), mean_colour(image[::16, ::16]), 0.6)
            image, hidden = obstruct(image, rng, thickness, colour)
        if weathered := rng.chance(settings.weathered):
            image = illuminate(image, _LIGHT_SCALE, rng, recipe.light, _GENTLY)
        image = self.effects.apply(image, rng)
        if weathered:
            image = photograph(image, settings.smallest, rng, recipe.camera, _GENTLY)
        return encode(image, rng, recipe.camera), hidden
