"""ICDAR's text file of boxes for each image: 2013, 2015, MLT, RCTW and polygons."""

import math
import posixpath
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from synthgen.datasets.formats.common import box_lines
from synthgen.datasets.formats.common.given import IMAGE_SUFFIX, Given, matching, stem_of
from synthgen.datasets.formats.common.listed import IGNORED, Listed, scene_entry
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.quads import clockwise
from synthgen.datasets.sources import Files, open_source
from synthgen.errors import SynthgenError
from synthgen.geometry import bounds
from synthgen.sample import Word


def write(items: Iterable[Item], out: Output) -> None:
    """In the 2015 layout."""
    for item, scene in out.boxed(items):
        words = scene.words
        if any("\n" in word.text or "\r" in word.text for word in words):
            out.left_out["a word has a line break"] += 1
            continue
        lines = "".join(f"{_points(word, out)},{_text(word, out)}\n" for word in words)
        out.save("", f"img_{item.number}.{item.suffix}", item.record.image)
        out.save("", f"gt_img_{item.number}.txt", lines.encode())


def _points(word: Word, out: Output) -> str:
    if out.polygons and word.polygon is not None and len(word.polygon) > 4:
        points = word.polygon.tolist()
    elif not (points := clockwise(out.quad(word).round().tolist())):
        out.notes["boxes that are flat or crossed in whole pixels became upright ones"] += 1
        left, top, right, bottom = map(math.floor, bounds(word.quad))
        points = (left, top), (right + 1, top), (right + 1, bottom + 1), (left, bottom + 1)
    return ",".join(str(round(number)) for point in points for number in point)


def _text(word: Word, out: Output) -> str:
    if word.ignore:
        return IGNORED
    if word.text in (IGNORED, "*"):
        reader = "ICDAR's scorer" if word.text == IGNORED else "EAST's trainer"
        out.notes[f'words are "{word.text}", which {reader} reads as "ignore"'] += 1
    return box_lines.written(word.text, out.polygons)


def find(given: Given, names: list[str]) -> list[str]:
    names = matching(names, r"(?!res_).*(?<!\.gt)\.txt")
    return matching(names, "gt_.*") or given.starting(names, "txt", _holds_boxes)


def read(given: Given, found: list[str]) -> Listed:
    """The files may lie in several folders, and need no `gt_` before their image's name."""
    folders, names = set(map(posixpath.dirname, found)), matching(given.names, "gt_.*")
    prefixed = bool(matching(found, "gt_.*"))
    for name in matching(given.names, r"(?!gt_|res_).*(?<!\.gt)\.txt"):
        if prefixed and posixpath.dirname(name) not in folders:
            continue
        if _holds_boxes(given.files.opening(name)) or (
            posixpath.dirname(name) in folders and given.images_for(name, _image_stem(name))
        ):
            names.append(name)
    files = _by_stem(given.files, matching(names, r".*\.txt"), "gt_")
    sides = {side: name for name in names if (side := _side(name))}
    given.one_folder(list(sides.values()) or found[:1])
    images = given.paired([(name, _image_stem(name)) for name in files.values()])
    words = _words(given.files, files, given.format).values()
    return Listed(given, "scenes", list(map(scene_entry, images, words)))


def read_boxes(path: Path, format: str | None = None) -> dict[str, list[Word]]:
    """The truth (gt_*.txt) or else the results (res_*.txt) in a folder or a zip.

    They are listed by their image's stem, in lower case.
    """
    files, names = open_source(path)
    found = box_files(files, names) or box_files(files, names, "res_")
    if not found:
        raise SynthgenError(f"{path}: holds no gt_*.txt or res_*.txt files")
    return {stem.lower(): words for stem, words in _words(files, found, format).items()}


def box_files(files: Files, names: Iterable[str], prefix: str = "gt_") -> dict[str, str]:
    """The text files by their image's stem, with img_2 before img_10."""
    return _by_stem(files, matching(list(names), rf"{prefix}.*\.txt"), prefix)


def _by_stem(files: Files, names: list[str], prefix: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name in sorted(names):
        if found.setdefault(stem := _image_stem(name, prefix), name) != name:
            raise SynthgenError(
                f"{files.path}: {found[stem]} and {name} share a name; give one set's folder"
            )
    return {stem: found[stem] for stem in sorted(found, key=lambda s: (len(s), s.lower()))}


def _image_stem(name: str, prefix: str = "gt_") -> str:
    return re.sub(rf"^(?i:{prefix})|{IMAGE_SUFFIX}$", "", stem_of(name))


def _side(name: str) -> str | None:
    """Of a split, by the last folder that names one."""
    sides = re.findall("(?<![a-z])(train|val|test)", posixpath.dirname(name).lower())
    return str(sides[-1]) if sides else None


def _holds_boxes(opening: str) -> bool:
    return box_lines.is_box_line(opening.strip().partition("\n")[0])


def _words(files: Files, found: dict[str, str], format: str | None) -> dict[str, list[Word]]:
    lines = {
        stem: [
            box_lines.split_line(files.where(name, number), line)
            for number, line in files.lines(name)
            if line.strip(", ")
        ]
        for stem, name in found.items()
    }
    words = iter(box_lines.read_words([line for own in lines.values() for line in own], format))
    return {stem: list(islice(words, len(own))) for stem, own in lines.items()}
