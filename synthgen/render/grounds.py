"""What a word crop is written on."""

from functools import lru_cache

import cv2

from synthgen.geometry import Box, Image, Size, scale_and_shift
from synthgen.paint.coat import mean_colour, plain, size_of, tinted
from synthgen.paint.colour import ground_colour, luma
from synthgen.photos import Photo, fitted, load_photo
from synthgen.render.job import Job
from synthgen.rng import Rng
from synthgen.sample import Background

CHUNK = 256
_KEPT, _SIDE = 80, 640
# Decoding a photo costs as much as twenty crops, so a chunk draws on few of a large set.
_PER_CHUNK = 2
_CALM = 10  # grey levels of standard deviation


class Grounds:
    def __init__(self, job: Job) -> None:
        self._recipe, settings = job.recipe, job.recipe.words
        self._photo_chance = settings.own_photo if job.recipe.backgrounds else settings.photo
        self._photos = Rng(f"{job.seed}/grounds").sample(job.photos, len(job.photos))
        self._load = lru_cache(_KEPT)(_load_small)

    def draw(
        self, rng: Rng, index: int, attempt: int, size: Size
    ) -> tuple[Image, Background | None]:
        if rng.chance(self._photo_chance):
            photo = self._pick(rng, index, attempt)
            pixels = self._load(photo)
            patch, (left, top, right, bottom) = _cut(rng, pixels, size, (0.05, 1), tries=4)
            across, down = size[0] / (right - left), size[1] / (bottom - top)
            to_image = scale_and_shift(
                across * pixels.shape[1] / photo.size[0],
                down * pixels.shape[0] / photo.size[1],
                -left * across,
                -top * down,
            )
            return patch, Background(photo.name, to_image.round(6))
        colour = ground_colour(rng, self._recipe.ink)
        if not rng.chance(self._recipe.words.textured):
            return plain(size, colour), None
        patch = self.piece(rng, index, attempt, size)
        return tinted(patch, luma(mean_colour(patch)), colour, rng.within((0.1, 0.6))), None

    def surroundings(self, rng: Rng, index: int, attempt: int, size: Size) -> Image:
        """What a board has round it."""
        if rng.chance(0.4):
            return self.piece(rng, index, attempt, size)
        return plain(size, ground_colour(rng, self._recipe.ink))

    def piece(self, rng: Rng, index: int, attempt: int, size: Size) -> Image:
        """Any piece of any photo."""
        return _cut(rng, self._load(self._pick(rng, index, attempt)), size, (0.2, 1.1), tries=1)[0]

    def _pick(self, rng: Rng, index: int, attempt: int) -> Photo:
        if len(self._photos) <= _KEPT or attempt >= 8:  # This chunk's photos may all be too busy.
            return rng.pick(self._photos)
        first = index // CHUNK * _PER_CHUNK
        return self._photos[(first + rng.below(_PER_CHUNK)) % len(self._photos)]


def _cut(
    rng: Rng, pixels: Image, size: Size, closeness: tuple[float, float], tries: int
) -> tuple[Image, Box]:
    """The calmest of a few pieces of `pixels`, at `size`, and where it was.

    `closeness` is the range of its pixels to one of the result.
    """
    full_width, full_height = size_of(pixels)
    scale = min(rng.log_within(closeness), full_width / size[0], full_height / size[1])
    width, height = max(int(size[0] * scale), 1), max(int(size[1] * scale), 1)
    pieces = []
    for _ in range(tries):
        x, y = rng.below(full_width - width + 1), rng.below(full_height - height + 1)
        piece = pixels[y : y + height : 2, x : x + width]
        pieces.append((cv2.meanStdDev(piece)[1].item(1) if tries > 1 else 0, x, y))
        if pieces[-1][0] < _CALM:
            break
    _, x, y = min(pieces)
    return cv2.resize(pixels[y : y + height, x : x + width], size), (x, y, x + width, y + height)


def _load_small(photo: Photo) -> Image:
    pixels = load_photo(photo)
    return pixels if max(photo.size) <= _SIDE else cv2.resize(pixels, fitted(photo.size, _SIDE))
