"""ICDAR 2013 and 2015: a text file of boxes for each image."""

import math
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import numpy as np

from synthgen.datasets.formats.boxes import WordBox, extent, flat, upright
from synthgen.datasets.formats.output import Item, Output
from synthgen.datasets.listed import IGNORED, Entry, foreign_word, scene_entry
from synthgen.datasets.quads import clockwise
from synthgen.datasets.sources import Source, open_source
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.photos import SUFFIXES
from synthgen.sample import Word

_NUMBER = r"([-+]?[0-9]{1,7}(?:\.[0-9]*+)?(?:[eE]-[0-9]++)?)"
_QUAD = re.compile(r"\s*+,\s*+".join([_NUMBER] * 8) + r"(?:\s*+,(.*))?")
# Text outside quotes is one word here, so that a damaged line of eight numbers is not misread.
_UPRIGHT = re.compile(r"[,\s]++".join([_NUMBER] * 4) + r'(?:[,\s]++(".*"|[^,\s]*))?')


def write(items: Iterable[Item], out: Output) -> None:
    """In the 2015 layout."""
    for item, scene in out.boxed(items):
        words = scene.words
        if any("\n" in word.text or "\r" in word.text for word in words):
            out.left_out["a word has a line break"] += 1
            continue
        lines = "".join(f"{_corners(word, out)},{_text(word, out)}\n" for word in words)
        out.save("", f"img_{item.number}.{item.suffix}", item.record.image)
        out.save("", f"gt_img_{item.number}.txt", lines.encode())


def _corners(word: WordBox, out: Output) -> str:
    quad = clockwise([(round(x), round(y)) for x, y in out.quad(word)])
    if quad is None:
        out.notes["boxes that are flat or crossed in whole pixels became upright ones"] += 1
        left, top, right, bottom = map(math.floor, extent(word.quad))
        quad = upright(left, top, right + 1, bottom + 1)
    return ",".join(map(str, flat(quad)))


def _text(word: WordBox, out: Output) -> str:
    if word.ignore:
        return IGNORED
    if word.text in (IGNORED, "*"):
        reader = "ICDAR's scorer" if word.text == IGNORED else "EAST's trainer"
        out.notes[f'words are "{word.text}", which {reader} reads as "ignore"'] += 1
    if word.text.startswith('"') or word.text != word.text.strip():
        return '"' + re.sub(r'([\\"])', r"\\\1", word.text) + '"'
    return word.text


def read_boxes(path: Path) -> dict[str, list[Word]]:
    """The truth (gt_*.txt) or else the results (res_*.txt) in a folder or a zip, by image stem."""
    source, names = open_source(path)
    files = box_files(source, names) or box_files(source, names, "res_")
    if not files:
        raise SynthgenError(f"{path}: holds no gt_*.txt or res_*.txt files")
    return {stem: _read_words(source, name) for stem, name in files.items()}


def box_files(source: Source, names: Iterable[str], prefix: str = "gt_") -> dict[str, str]:
    """The text files by their image's stem, with img_2 before img_10."""
    files: dict[str, str] = {}
    for name in sorted(names):
        path = PurePosixPath(name)
        if path.name.startswith(prefix) and path.suffix.lower() == ".txt":
            stem = path.stem.removeprefix(prefix)
            if files.setdefault(stem, name) != name:
                raise SynthgenError(
                    f"{source.path}: {files[stem]} and {name} share a name; give one set's folder"
                )
    return {stem: files[stem] for stem in sorted(files, key=lambda stem: (len(stem), stem))}


def read(source: Source, names: list[str]) -> list[Entry]:
    images: dict[str, list[PurePosixPath]] = {}
    for path in map(PurePosixPath, sorted(names)):
        if path.suffix.lower() in SUFFIXES:
            images.setdefault(path.stem, []).append(path)
    entries = []
    for stem, name in box_files(source, names).items():
        folder = PurePosixPath(name).parent
        found = images.get(stem, [folder / f"{stem}.jpg"])
        image, *others = [path for path in found if path.parent == folder] or found
        if others:
            raise SynthgenError(f"{source.where(name)}: fits both {image} and {others[0]}")
        entries.append(scene_entry(str(image), _read_words(source, name)))
    return entries


def _unquoted(text: str) -> str:
    text = text.strip()
    return re.sub(r'\\([\\"])', r"\1", text[1:-1]) if re.fullmatch('".*"', text) else text


def _read_words(source: Source, name: str) -> list[Word]:
    return [_word(line.strip(), place) for place, line in source.lines(name)]


def _word(line: str, place: str) -> Word:
    if not (match := _QUAD.fullmatch(line) or _UPRIGHT.fullmatch(line)):
        raise SynthgenError(
            f'{place}: should be x1,y1,x2,y2,x3,y3,x4,y4,text or left, top, right, bottom, "text"'
        )
    *numbers, text = match.groups("")
    values = np.array(numbers, np.float64)
    quad = values.reshape(4, 2) if len(values) == 8 else corners(tuple(values))
    return foreign_word(_unquoted(text), quad)
