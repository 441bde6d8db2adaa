"""What a word crop is written on."""

from functools import lru_cache

import cv2

from synthgen.geometry import Image, Matrix, Size, scale_and_shift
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
_CALM = 14  # grey levels of standard deviation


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
            patch, to_image = self._cut(rng, photo, size, tries=3)
            return patch, Background(photo.name, to_image)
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
        return self._cut(rng, self._pick(rng, index, attempt), size, tries=1)[0]

    def _pick(self, rng: Rng, index: int, attempt: int) -> Photo:
        if len(self._photos) <= _KEPT or attempt >= 8:  # This chunk's photos may all be too busy.
            return rng.pick(self._photos)
        first = index // CHUNK * _PER_CHUNK
        return self._photos[(first + rng.below(_PER_CHUNK)) % len(self._photos)]

    def _cut(self, rng: Rng, photo: Photo, size: Size, tries: int) -> tuple[Image, Matrix]:
        """The calmest of a few pieces of `photo`, and the map from the photo to that piece."""
        pixels = self._load(photo)
        full_width, full_height = size_of(pixels)
        scale = min(rng.log_within((0.2, 1.1)), full_width / size[0], full_height / size[1])
        width, height = max(int(size[0] * scale), 1), max(int(size[1] * scale), 1)
        pieces = []
        for _ in range(tries):
            x, y = rng.below(full_width - width + 1), rng.below(full_height - height + 1)
            piece = pixels[y : y + height, x : x + width]
            pieces.append((cv2.meanStdDev(piece)[1].max() if tries > 1 else 0, x, y))
            if pieces[-1][0] < _CALM:
                break
        _, x, y = min(pieces)
        across, down = size[0] / width, size[1] / height
        to_image = scale_and_shift(
            across * full_width / photo.size[0],
            down * full_height / photo.size[1],
            -x * across,
            -y * down,
        )
        return cv2.resize(pixels[y : y + height, x : x + width], size), to_image.round(6)


def _load_small(photo: Photo) -> Image:
    pixels = load_photo(photo)
    if max(photo.size) <= _SIDE:
        return pixels
    return cv2.resize(pixels, fitted(photo.size, _SIDE), interpolation=cv2.INTER_AREA)
