"""SynthText's `gt.mat`: word and character boxes, with words told apart by white space."""

import posixpath
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from synthgen.datasets.formats import matfile, matreader
from synthgen.datasets.formats.common.given import Given, matching
from synthgen.datasets.formats.common.listed import Entry, Listed, coordinates, scene_entry
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.sources import Files, require_modest
from synthgen.errors import SynthgenError
from synthgen.geometry import Points
from synthgen.sample import Char, Meta, Word
from synthgen.typeset.clusters import split_clusters

_VARIABLES = ("imnames", "txt", "wordBB", "charBB")


def write(items: Iterable[Item], out: Output) -> None:
    with ExitStack() as stack, out.open("gt.mat") as file:
        spools = [stack.enter_context(tempfile.TemporaryFile(dir=out.folder)) for _ in _VARIABLES]
        count = 0
        for item, sample in out.boxed(items):
            if words := _words_to_write(item, sample, out):
                cells = (
                    matfile.strings([out.save_image(item)]),
                    matfile.strings([word.text for word in words]),
                    matfile.quads([out.quad(word) for word in words]),
                    matfile.quads([quad for word in words for quad in _char_quads(word, out)]),
                )
                for spool, cell in zip(spools, cells, strict=True):
                    spool.write(cell)
                count += 1
            if spools[-1].tell() > matfile.LARGEST_VARIABLE:
                raise SynthgenError(f"gt.mat: full after {count:,} images; choose another format")
        file.write(matfile.HEADER)
        for name, spool in zip(_VARIABLES, spools, strict=True):
            matfile.write_cells(file, name, count, spool)


def _words_to_write(item: Item, sample: Meta, out: Output) -> list[Word]:
    if any(word.text.split() != [word.text] for word in sample.words if not word.ignore):
        out.left_out["a word is empty or has a space in it"] += 1
        return []
    return out.only_readable(item, sample)


def _char_quads(word: Word, out: Output) -> list[Points]:
    """One for each code point: a mark has its letter's, and an unseen one its neighbour's."""
    if len(word.chars) == len(word.text):
        return [char.quad for char in word.chars]
    quads: list[Points] = []
    for char in word.chars:
        quads += [char.quad] * (word.text.find(char.text, len(quads)) + len(char.text) - len(quads))
    if not quads:
        out.notes["words have no character boxes, so each character has the word's box"] += 1
        quads = [word.quad]
    return quads + quads[-1:] * (len(word.text) - len(quads))


def find(given: Given, names: list[str]) -> list[str]:
    return matching(names, r"gt\.mat")


def read(given: Given, found: list[str]) -> Listed:
    return Listed(given, "scenes", Entries(given.files, given.only(found)))


class Entries(Sequence[Entry]):
    """The scenes of a gt.mat. Each is taken apart when asked for, as there may be a million."""

    def __init__(self, files: Files, name: str) -> None:
        self._files, self._name, self._where = files, name, files.where(name)
        file = files.read(name)
        try:
            variables = matreader.read_variables(
                file, lambda unpacked: require_modest(self._where, unpacked, len(file))
            )
        except matreader.DAMAGE as error:
            raise SynthgenError(f"{self._where}: not a MATLAB 5 file ({error})") from error
        self._cells = [variables[key] for key in _VARIABLES if key in variables]
        if not set(_VARIABLES[:3]) <= set(variables) or len(set(map(len, self._cells))) > 1:
            raise SynthgenError(
                f"{self._where}: should have imnames, txt and wordBB, of one length"
            )

    def __reduce__(self) -> tuple[Any, tuple[Files, str]]:
        return Entries, (self._files, self._name)

    def __len__(self) -> int:
        return len(self._cells[0])

    def __getitem__(self, index: int) -> Entry:  # type: ignore[override]
        index = range(len(self))[index]
        place = f"{self._where}, image {index + 1}"
        try:
            image, blocks, word_boxes, *char_boxes = (cells[index] for cells in self._cells)
            texts = " ".join(blocks).split()
            words = [Word(*pair) for pair in zip(texts, _quads(word_boxes), strict=True)]
            if char_boxes:
                _add_chars(words, _quads(char_boxes[0]))
            home = posixpath.dirname(self._name)
            return scene_entry(self._files.inside(home, "".join(image), place), words)
        except (TypeError, *matreader.DAMAGE):
            raise SynthgenError(f"{place}: its text and its boxes do not match") from None


def _quads(boxes: Any) -> Points:
    if not isinstance(boxes, np.ndarray) or (boxes.size and boxes.shape[:2] != (2, 4)):
        raise ValueError("not quads")
    return coordinates(boxes.T.reshape(-1, 2), 2).reshape(-1, 4, 2)


def _add_chars(words: list[Word], quads: Points) -> None:
    if len(quads) != sum(len(word.text) for word in words):
        raise ValueError("not one box for each character")
    at = 0
    for word in words:
        for cluster in split_clusters(word.text):
            if cluster.visible:
                word.chars.append(Char(cluster.text, quads[at]))
            at += len(cluster.text)
        if len(word.chars) > 1 and all((char.quad == word.quad).all() for char in word.chars):
            word.chars = []  # The word's box stood in for boxes that were not known.
