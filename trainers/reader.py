"""`synthgen read`: a detector, then a recogniser."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from synthgen.datasets.crops import cut_word
from synthgen.errors import SynthgenError
from synthgen.geometry import Image, Mask, Points
from synthgen.inspection.sheet import draw_words, save_picture
from synthgen.photos import Photo, find_photos, load_photo
from synthgen.progress import progress
from synthgen.sample import Sample, Word, decode

from .engine.devices import device_name
from .engine.model import Prediction
from .lines import in_lines
from .recognise.lexicon import read_lexicon
from .registry import load_model

_MARGIN = 0.1  # of a box's shorter side
_PIXELS_AT_ONCE = 2**24
T = TypeVar("T")


class Reader:
    """Finds and reads the words in photos, with the bundled models or those of two runs."""

    def __init__(
        self,
        detector: str | Path = "east",
        recogniser: str | Path | None = None,
        *,
        lexicon: str | Path | None = None,
        first_stage: str | Path | None = None,
        device: str = "auto",
    ) -> None:
        """With no `recogniser`, a detector that can read does so, and otherwise `crnn` does."""
        self._finder = load_model(detector, device)
        if not self._finder.finds:
            raise SynthgenError(f"{detector}: not a detector")
        if first_stage:
            self._finder.follow(load_model(first_stage, device))
        alone = self._finder.spots and recogniser is None
        self._reader = None if alone else load_model(recogniser or "crnn", device)
        if self._reader and not self._reader.reads_crops:
            raise SynthgenError(f"{recogniser}: not a recogniser")
        speller = self._reader or self._finder
        self._lexicon = read_lexicon(lexicon, speller.config.charset) if lexicon else []
        self.device = self._finder.device

    def read(self, image: Image) -> list[Prediction]:
        """The words in an RGB picture, line by line, each with its `line` and `confidence`."""
        return self.read_all([image])[0]

    def read_all(self, images: Sequence[Image]) -> list[list[Prediction]]:
        """As `read` for each picture, in batches."""
        images = list(map(np.asarray, images))
        for image in images:
            if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
                raise SynthgenError(
                    f"the picture is {image.shape} of {image.dtype}; "
                    "give height x width x RGB of uint8"
                )
        found = self._finder.find(images, lexicon=() if self._reader else self._lexicon)
        if self._reader:
            each = [(image, word) for image, own in zip(images, found, strict=True) for word in own]
            texts = self._reader.read([_crop(i, word.quad) for i, word in each], self._lexicon)
            for (_, word), read in zip(each, texts, strict=True):
                word.text, word.confidence = read
        return [in_lines([_scaled(word, 1) for word in own if word.text]) for own in found]

    def read_files(
        self, paths: Sequence[str | Path], pictures: str | Path | None = None
    ) -> dict[str, list[Prediction]]:
        """By file, in its own upright pixels. With `pictures`, draws each result in that folder."""
        results, names = {}, Counter[str]()
        photos = find_photos(list(map(Path, paths))) if paths else []
        label = f"Reading text on {device_name(self.device)}"
        with progress(label, len(photos)) as advance, ThreadPoolExecutor(4) as pool:
            for some in in_groups(photos, lambda photo: photo.size[0] * photo.size[1]):
                images = list(pool.map(partial(load_photo, whole=True), some))
                for photo, words in zip(some, self.read_all(images), strict=True):
                    results[str(photo.path)] = words
                    if pictures:
                        names[photo.name] += 1
                        repeat = f".{names[photo.name]}" if names[photo.name] > 1 else ""
                        _draw(photo, words, Path(pictures, f"{photo.name}{repeat}.png"))
                advance(len(some))
        return results


def in_groups(items: Iterable[T], pixels: Callable[[T], int]) -> Iterator[list[T]]:
    """Enough pictures at a time to keep a GPU busy, and few enough to hold in memory."""
    group, total = [], 0
    for item in items:
        group.append(item)
        if (total := total + pixels(item)) >= _PIXELS_AT_ONCE:
            yield group
            group, total = [], 0
    if group:
        yield group


def _crop(image: Image, quad: Points) -> Mask:
    # From the part round the word, since OpenCV warps no picture over 32,767 pixels wide.
    reach, size = np.ptp(quad, axis=0).min() + 2, np.array(image.shape[1::-1])
    left, top = start = (quad.min(axis=0) - reach).clip(0, size - 1).astype(int)
    right, bottom = (quad.max(axis=0) + reach).clip(start + 1, size).astype(int)
    part = image[top:bottom, left:right]
    crop = cut_word(Sample(b"", "", *part.shape[1::-1]), part, Word("", quad - start), _MARGIN)
    return decode(crop.encoded, cv2.IMREAD_GRAYSCALE)


def _draw(photo: Photo, words: list[Prediction], path: Path) -> None:
    small = load_photo(photo)
    scale = small.shape[1] / photo.size[0]
    save_picture(draw_words(small, [_scaled(word, scale) for word in words]), path)


def _scaled(word: Prediction, scale: float) -> Prediction:
    polygon = None if word.polygon is None else (word.polygon * scale).round(1)
    return Prediction(
        word.text, (word.quad * scale).round(1), polygon=polygon, confidence=word.confidence
    )
