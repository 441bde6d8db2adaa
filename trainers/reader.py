"""`synthgen read`: a detector, then a recogniser."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from synthgen.datasets.crops import cut_word
from synthgen.errors import SynthgenError
from synthgen.geometry import Image
from synthgen.inspection.sheet import draw_words, save_picture
from synthgen.photos import find_photos, load_photo
from synthgen.progress import progress
from synthgen.sample import Sample, Word, decode

from .engine.model import Prediction
from .recognise.lexicon import read_lexicon
from .registry import load_model

_MARGIN = 0.1  # of a box's shorter side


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
        self._finder, self._lexicon = load_model(detector, device), read_lexicon(lexicon)
        if not self._finder.finds:
            raise SynthgenError(f"{detector}: not a detector")
        if first_stage:
            self._finder.follow(load_model(first_stage, device))
        alone = self._finder.spots and recogniser is None
        self._reader = None if alone else load_model(recogniser or "crnn", device)
        if self._reader and not self._reader.reads_crops:
            raise SynthgenError(f"{recogniser}: not a recogniser")

    def read(self, image: Image) -> list[Prediction]:
        """The words in an RGB picture, row by row from the left."""
        image = np.asarray(image)
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise SynthgenError(
                f"the picture is {image.shape} of {image.dtype}; give height x width x RGB of uint8"
            )
        (found,) = self._finder.find([image], lexicon=() if self._reader else self._lexicon)
        words = _in_rows(found)
        if self._reader:
            scene = Sample(b"", "", image.shape[1], image.shape[0])
            crops = (cut_word(scene, image, Word("", word.quad), _MARGIN) for word in words)
            greys = [decode(crop.encoded, cv2.IMREAD_GRAYSCALE) for crop in crops]
            for word, read in zip(words, self._reader.read(greys, self._lexicon), strict=True):
                word.text, word.confidence = read
        return [_scaled(word, 1) for word in words if word.text]

    def read_files(
        self, paths: Sequence[str | Path], pictures: str | Path | None = None
    ) -> dict[str, list[Prediction]]:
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
                    drawn = draw_words(image, list(words))
                    save_picture(drawn, Path(pictures, f"{photo.name}{repeat}.png"))
                scale = photo.size[0] / image.shape[1]
                results[str(photo.path)] = [_scaled(word, scale) for word in words]
                advance(1)
        return results


def _scaled(word: Prediction, scale: float) -> Prediction:
    polygon = None if word.polygon is None else (word.polygon * scale).round(1)
    return Prediction(
        word.text, (word.quad * scale).round(1), polygon=polygon, confidence=word.confidence
    )


def _in_rows(words: list[Prediction]) -> list[Prediction]:
    rows: list[list[Prediction]] = []
    for word in sorted(words, key=lambda word: word.quad[:, 1].mean()):
        if rows and word.quad[:, 1].mean() < rows[-1][0].quad[2:, 1].mean():
            rows[-1].append(word)
        else:
            rows.append([word])
    return [word for row in rows for word in sorted(row, key=lambda word: word.quad[0, 0])]
