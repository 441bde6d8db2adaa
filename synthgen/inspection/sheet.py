"""Contact sheets: samples with their boxes and labels, and specimens of fonts."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from synthgen.datasets.quads import outline
from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.fontbook.catalogue import Catalogue, Face
from synthgen.geometry import Image, Mask, Points, sixteenths
from synthgen.paint.coat import size_of
from synthgen.sample import FARTHEST, Sample, Word
from synthgen.typeset.captions import Captions, draw_line

WIDTH = 1500
_LONGEST_JPEG = 65_500
_GAP, _PAPER = 8, 250
_CROP_HEIGHT, _COLUMN = 48, 489
_WORD, _CHAR, _IGNORED = (0, 230, 60), (255, 210, 0), (255, 40, 40)


def contact_sheet(samples: Sequence[Sample], scenes: bool, boxes: bool = True) -> Image:
    captions = Captions()
    return pack([_tile(sample, scenes, boxes, captions) for sample in samples])


def pack(tiles: list[Image]) -> Image:
    """Rows of tiles, the tall ones last so that they do not spread the other rows."""
    spots, x, y, bottom = [], _GAP, _GAP, 0
    for tile in sorted(tiles, key=lambda tile: tile.shape[0] > 2 * _CROP_HEIGHT):
        tile = tile[:, : WIDTH - 2 * _GAP]
        width, height = size_of(tile)
        if x + width + _GAP > WIDTH:
            x, y = _GAP, bottom + _GAP
        spots.append((tile, np.s_[y : y + height, x : x + width]))
        x, bottom = x + width + _GAP, max(bottom, y + height)
    sheet = np.full((bottom + _GAP, WIDTH, 3), _PAPER, np.uint8)
    for tile, spot in spots:
        sheet[spot] = tile
    return sheet


def font_sheet(catalogue: Catalogue, specimens: dict[Face, tuple[str, str]]) -> Image:
    """Each face's name, and its (text, language) drawn in it."""
    if not specimens:
        raise SynthgenError("no font can write that language, so there is no sheet to draw")
    captions, tiles = Captions(), []
    for face, (text, lang) in specimens.items():
        strips = captions.draw(face.name, "en", 12), draw_line(text, lang, catalogue, face, 26)
        padded = [np.pad(strip, ((0, 0), (0, _COLUMN)))[:, :_COLUMN] for strip in strips]
        tiles.append(_on_paper(np.vstack(padded)))
    return pack(tiles)


def draw_words(photo: Image, words: list[Word]) -> Image:
    """`photo` with each word's box, and its text above that."""
    picture, captions = photo.copy(), Captions()
    _outline(picture, [word.quad for word in words], 1, _WORD)
    for word in words:
        tag = _on_paper(captions.draw(word.text, word.lang or "und"))
        x, y = np.maximum(word.quad.min(axis=0) - (0, tag.shape[0]), 0).astype(int)
        spot = picture[y : y + tag.shape[0], x : x + tag.shape[1]]
        spot[:] = tag[: spot.shape[0], : spot.shape[1]]
    return picture


def save_picture(picture: Image, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise SynthgenError(f"{path}: should end in .png or .jpg")
    if path.suffix.lower() != ".png" and max(picture.shape) > _LONGEST_JPEG:
        raise SynthgenError(f"{path}: too long for a JPEG; use .png")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        PIL.Image.fromarray(picture).save(scratch, quality=88)


def _on_paper(ink: Mask) -> Image:
    return cv2.cvtColor(_PAPER - np.minimum(ink, _PAPER), cv2.COLOR_GRAY2RGB)


def _tile(sample: Sample, scene: bool, boxes: bool, captions: Captions) -> Image:
    image = sample.image
    width, height = size_of(image)
    if scene:
        scale = _COLUMN / max(width, height)
    else:
        scale = min(_CROP_HEIGHT / min(height, 1.2 * width), 600 / width, 240 / height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    if boxes:
        if not scene:
            _outline(
                image, [char.quad for word in sample.words for char in word.chars], scale, _CHAR
            )
        for word in sample.words:
            _outline(image, [outline(word)], scale, _IGNORED if word.ignore else _WORD)

    lang = next((word.lang for word in sample.words if word.lang), "und")
    ink = captions.draw(sample.label.replace("\n", " | ")[:120], lang)
    ink = ink[:, : max(size[0], 0 if scene else 200)]
    tile = np.full((size[1] + ink.shape[0], max(size[0], ink.shape[1]), 3), _PAPER, np.uint8)
    tile[: size[1], : size[0]] = image
    tile[size[1] :, : ink.shape[1]] = _on_paper(ink)
    return tile


def _outline(
    image: Image, shapes: list[Points], scale: float, colour: tuple[int, int, int]
) -> None:
    outlines = [sixteenths(shape * scale) for shape in shapes if abs(shape).max() < FARTHEST]
    cv2.polylines(image, outlines, True, colour, 1, cv2.LINE_AA, 4)
