"""What a word crop is written on."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Image, Size, scale_and_shift
from synthgen.paint.coat import mean_colour, plain, size_of, tinted
from synthgen.paint.colour import Colour, ground_colour, luma
from synthgen.paint.materials import Material
from synthgen.photos import Photo, fitted, load_photo
from synthgen.render.job import Job
from synthgen.rng import Rng
from synthgen.sample import Background

CHUNK = 256
_KEPT, _SIDE = 80, 640
# Decoding a photo costs as much as ten crops. A run goes through all of its photos at the first
# rate, so that a small one uses them too, and after that at the second.
_FIRST_PER_CHUNK, _LATER_PER_CHUNK = 32, 4
_CALM = 10  # grey levels of standard deviation
_TRIES_FOR_NO_TEXT = 6
_ROUND_TEXT = 0.25  # of a piece of the photo's own text, in its heights


class Small(NamedTuple):
    """A photo, reduced."""

    photo: Photo
    pixels: Image
    texts: list[list[float]]
    """Boxes round its own text, in those pixels."""


class Piece(NamedTuple):
    source: Small
    left: int
    top: int
    pixels: Image

    def background(self, size: Size) -> Background:
        photo, (width, height) = self.source.photo, size_of(self.source.pixels)
        across, down = size[0] / self.pixels.shape[1], size[1] / len(self.pixels)
        scales = across * width / photo.size[0], down * height / photo.size[1]
        to_image = scale_and_shift(*scales, -self.left * across, -self.top * down)
        return Background(photo.name, to_image.round(6))


@dataclass(slots=True)
class Ground:
    """A colour, a piece of a photo, or the colour with that piece's `texture`."""

    colour: Colour
    piece: Piece | None = None
    texture: float = 0

    @property
    def is_photo(self) -> bool:
        return bool(self.piece) and not self.texture

    def paint(self, size: Size) -> Image:
        if not self.piece:
            return plain(size, self.colour)
        pixels = self.piece.pixels
        if self.texture:
            pixels = tinted(pixels, luma(mean_colour(pixels)), self.colour, self.texture)
        return cv2.resize(pixels, size)


class Grounds:
    def __init__(self, job: Job) -> None:
        self._job, self._recipe, settings = job, job.recipe, job.recipe.words
        self._photo_chance = settings.own_photo if job.recipe.backgrounds else settings.photo
        self._order = Rng(f"{job.seed}/grounds").sample(range(len(job.photos)), len(job.photos))
        self._load = lru_cache(_KEPT)(self._reduce)

    def plan(self, rng: Rng, turn: tuple[int, int], size: Size, kind: type[Material]) -> Ground:
        """`turn` is the crop's index and attempt."""
        settings, over_photo = self._recipe.words, kind.needs.over_photo
        if rng.chance(self._photo_chance) or over_photo:
            if over_photo or rng.chance(settings.busy):
                return self.any_piece(rng, turn, size, (0.15, 1.5))
            piece = self._cut(rng, turn, size, (0.05, 1), tries=4)
            return Ground(mean_colour(piece.pixels), piece)
        ink = self._recipe.ink
        colour = (not ink.palette and kind.own_ground(rng)) or ground_colour(rng, ink)
        if not rng.chance(settings.textured):
            return Ground(colour)
        return Ground(colour, self._cut(rng, turn, size, (0.2, 1.1)), rng.within((0.1, 0.6)))

    def surroundings(self, rng: Rng, turn: tuple[int, int], size: Size) -> Ground:
        """What a board has round it."""
        if rng.chance(0.4):
            return self.any_piece(rng, turn, size)
        return Ground(ground_colour(rng, self._recipe.ink))

    def any_piece(
        self,
        rng: Rng,
        turn: tuple[int, int],
        size: Size,
        closeness: tuple[float, float] = (0.2, 1.1),
    ) -> Ground:
        piece = self._cut(rng, turn, size, closeness)
        return Ground(mean_colour(piece.pixels), piece)

    def _pick(self, rng: Rng, index: int, attempt: int) -> int:
        count, chunk = len(self._order), index // CHUNK
        if attempt >= 8:  # This chunk's photos may all be too busy.
            return rng.pick(self._order)
        quick = -(-count // _FIRST_PER_CHUNK)
        if chunk < quick:
            place = chunk * _FIRST_PER_CHUNK + (index + attempt // 3) % _FIRST_PER_CHUNK
        elif count <= _KEPT:
            place = rng.below(count)
        else:
            place = chunk * _LATER_PER_CHUNK + rng.below(_LATER_PER_CHUNK)
        return self._order[place % count]

    def _cut(
        self,
        rng: Rng,
        turn: tuple[int, int],
        size: Size,
        closeness: tuple[float, float],
        tries: int = 1,
    ) -> Piece:
        """The calmest of a few pieces of a photo that show none of its own text.

        `closeness` is the range of the photo's pixels to one of the crop.
        """
        small = self._load(self._pick(rng, *turn))
        full_width, full_height = size_of(small.pixels)
        scale = min(rng.log_within(closeness), full_width / size[0], full_height / size[1])
        width, height = max(int(size[0] * scale), 1), max(int(size[1] * scale), 1)
        pieces: list[tuple[float, int, int]] = []
        for _ in range(tries + _TRIES_FOR_NO_TEXT):
            x, y = rng.below(full_width - width + 1), rng.below(full_height - height + 1)
            if any(
                a < x + width and x < c and b < y + height and y < d for a, b, c, d in small.texts
            ):
                continue
            rows = small.pixels[y : y + height : 2, x : x + width]
            pieces.append((cv2.meanStdDev(rows)[1].item(1) if tries > 1 else 0, x, y))
            if pieces[-1][0] < _CALM or len(pieces) == tries:
                break
        if not pieces:
            raise Rejected("the photo's own text would show")
        _, x, y = min(pieces)
        return Piece(small, x, y, small.pixels[y : y + height, x : x + width])

    def _reduce(self, number: int) -> Small:
        photo = self._job.photos[number]
        pixels: Image = load_photo(photo)
        if max(photo.size) > _SIDE:
            pixels = cv2.resize(pixels, fitted(photo.size, _SIDE))
        quads = self._job.own_text[number] * np.array(size_of(pixels))
        low, high = quads.min(axis=1), quads.max(axis=1)
        margin = _ROUND_TEXT * (high - low).min(axis=1, keepdims=True)
        return Small(photo, pixels, np.hstack((low - margin, high + margin)).tolist())
