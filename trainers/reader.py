"""`synthgen read`: a detector, then a recogniser."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from synthgen.datasets.crops import cut_word
from synthgen.errors import SynthgenError
from synthgen.geometry import Image, Points
from synthgen.inspection.sheet import draw_words, save_picture
from synthgen.photos import find_photos, load_photo
from synthgen.progress import progress
from synthgen.sample import Sample, Word, decode

from .crnn.decoding import read_lexicon
from .crnn.model import Crnn
from .model import Detector
from .registry import load_model

_MARGIN = 0.1  # of a box's shorter side


class Reader:
    """Finds and reads the words in photos, with the bundled models or those of two runs."""

    def __init__(
        self,
        detector: str | Path = "east",
        recogniser: str | Path = "crnn",
        *,
        lexicon: str | Path | None = None,
        device: str = "auto",
    ) -> None:
        finder, reader = load_model(detector, device), load_model(recogniser, device)
        if not isinstance(finder, Detector):
            raise SynthgenError(f"{detector}: not a detector")
        if not isinstance(reader, Crnn):
            raise SynthgenError(f"{recogniser}: not a recogniser")
        self._finder, self._reader, self._lexicon = finder, reader, read_lexicon(lexicon)

    def read(self, image: Image) -> list[Word]:
        """The words in an RGB picture, row by row from the left."""
        image = np.asarray(image)
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise SynthgenError(
                f"the picture is {image.shape} of {image.dtype}; give height x width x RGB of uint8"
            )
        quads = _in_rows([word.quad for word in self._finder.find_words(image)])
        scene = Sample(b"", "", image.shape[1], image.shape[0])
        crops = (cut_word(scene, image, Word("", quad), _MARGIN) for quad in quads)
        greys = [decode(crop.encoded, cv2.IMREAD_GRAYSCALE) for crop in crops]
        texts = self._reader.read(greys, self._lexicon)
        return [
            Word(text, quad.round(1)) for (text, _), quad in zip(texts, quads, strict=True) if text
        ]

    def read_files(
        self, paths: Sequence[str | Path], pictures: str | Path | None = None
    ) -> dict[str, list[Word]]:
        """By file, in its own upright pixels. With `pictures`, draws each result in that folder."""
        results, names = {}, Counter[str]()
        photos = find_photos(list(map(Path, paths))) if paths else []
        with progress("Reading text", len(photos)) as advance:
            for photo in photos:
                image = load_photo(photo)
                words = self.read(image)
                if pictures:
                    names[photo.name] += 1
                    repeat = f".{names[photo.name]}" if names[photo.name] > 1 else ""
                    drawn = draw_words(image, words)
                    save_picture(drawn, Path(pictures, f"{photo.name}{repeat}.png"))
                scale = photo.size[0] / image.shape[1]
                results[str(photo.path)] = [
                    Word(word.text, (word.quad * scale).round(1)) for word in words
                ]
                advance(1)
        return results


def _in_rows(quads: list[Points]) -> list[Points]:
    rows: list[list[Points]] = []
    for quad in sorted(quads, key=lambda quad: quad[:, 1].mean()):
        if rows and quad[:, 1].mean() < rows[-1][0][2:, 1].mean():
            rows[-1].append(quad)
        else:
            rows.append([quad])
    return [quad for row in rows for quad in sorted(row, key=lambda quad: quad[0, 0])]
