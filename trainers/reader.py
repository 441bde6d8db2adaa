"""`synthgen read`: a detector, then a recogniser."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2

from synthgen.datasets.sheet import draw_words, save_picture
from synthgen.errors import SynthgenError
from synthgen.geometry import Image, Mask, Points, corners
from synthgen.photos import find_photos, load_photo
from synthgen.sample import Word
from synthgen.surfaces.hub import choose_device

from .crnn.model import Crnn
from .east.model import East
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
        finder, reader = (
            load_model(name).to(choose_device(device)) for name in (detector, recogniser)
        )
        if not isinstance(finder, East):
            raise SynthgenError(f"{detector}: not a detector")
        if not isinstance(reader, Crnn):
            raise SynthgenError(f"{recogniser}: not a recogniser")
        self._finder, self._reader, self._lexicon = finder, reader, read_lexicon(lexicon)

    def read(self, image: Image) -> list[Word]:
        """The words in an RGB picture, row by row from the left."""
        quads = _in_rows([word.quad for word in self._finder.find_words(image)])
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        texts = self._reader.read([_straightened(grey, quad) for quad in quads], self._lexicon)
        return [
            Word(text, quad.round(1)) for (text, _), quad in zip(texts, quads, strict=True) if text
        ]

    def read_files(
        self, paths: Sequence[Path], pictures: Path | None = None
    ) -> dict[str, list[Word]]:
        """By file, in its own upright pixels. With `pictures`, draws each result in that folder."""
        results, names = {}, Counter[str]()
        for photo in find_photos(paths):
            image = load_photo(photo)
            words = self.read(image)
            if pictures:
                names[photo.name] += 1
                repeat = f".{names[photo.name]}" if names[photo.name] > 1 else ""
                save_picture(draw_words(image, words), pictures / f"{photo.name}{repeat}.png")
            scale = photo.size[0] / image.shape[1]
            results[str(photo.path)] = [
                Word(word.text, (word.quad * scale).round(1)) for word in words
            ]
        return results


def read_lexicon(path: str | Path | None) -> list[str]:
    if path is None:
        return []
    try:
        lines = unicodedata.normalize(
            "NFC", Path(path).read_text(encoding="utf-8-sig")
        ).splitlines()
    except UnicodeDecodeError:
        raise SynthgenError(f"{path}: not UTF-8 text") from None
    if words := list(dict.fromkeys(filter(None, map(str.strip, lines)))):
        return words
    raise SynthgenError(f"{path}: holds no words")


def _in_rows(quads: list[Points]) -> list[Points]:
    rows: list[list[Points]] = []
    for quad in sorted(quads, key=lambda quad: quad[:, 1].mean()):
        if rows and quad[:, 1].mean() < rows[-1][0][2:, 1].mean():
            rows[-1].append(quad)
        else:
            rows.append([quad])
    return [quad for row in rows for quad in sorted(row, key=lambda quad: quad[0, 0])]


def _straightened(grey: Mask, quad: Points) -> Mask:
    width, height = (max(math.dist(quad[0], quad[corner]), 2) for corner in (1, 3))
    rim = _MARGIN * min(width, height)
    inner = corners((rim, rim, rim + width, rim + height))
    matrix = cv2.getPerspectiveTransform(
        quad.astype("float32") - 0.5, inner.astype("float32") - 0.5
    )
    size = round(width + 2 * rim), round(height + 2 * rim)
    return cv2.warpPerspective(grey, matrix, size, borderMode=cv2.BORDER_REPLICATE)
