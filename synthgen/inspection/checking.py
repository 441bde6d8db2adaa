"""Looks through a whole data set for what would mislead or stop a trainer."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import regex

from synthgen.datasets.dataset import walk
from synthgen.datasets.quads import well_formed
from synthgen.datasets.reading import recognise
from synthgen.errors import SynthgenError
from synthgen.files import legible
from synthgen.geometry import Points
from synthgen.inspection.findings import Checked
from synthgen.recipe.load import load_recipe
from synthgen.sample import Sample, decode
from synthgen.text.charsets import read_charset

_UNSEEN = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}]+")
_GARBLED = regex.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ufffd\ufeff]")
_LONGEST_LABEL = 25
_ROUNDING = 0.5  # pixels
_OVERHANG = 0.25  # of the picture's side: people draw boxes a little over its edge
_QUADS_AT_ONCE = 5000


def check(
    data: str | Path,
    *,
    charset: str = "",
    charset_file: str | Path = "",
    decode_images: bool = True,
    format: str | None = None,
) -> Checked:
    """Checks every sample of our own or a foreign data set, and counts its characters.

    `charset` and `charset_file` are as in a recipe: the labels are compared with them.
    """
    dataset = recognise(Path(data), in_order=True, format=format)
    recipe = dataset.header.get("recipe", {})
    if not charset and not charset_file and isinstance(text := recipe.get("text"), dict):
        charset = str(text.get("charset", ""))
    settings = {"text.charset": charset, "text.charset_file": str(charset_file)}
    wanted = read_charset(load_recipe(overrides=settings).text)
    result = Checked(dataset.path, dataset.kind, len(dataset), wanted)
    for fault in dataset.faults if dataset else [*dataset.faults, "holds no samples"]:
        result.faults.add(fault)
    for warning in dataset.warnings:
        result.warnings.add(legible(warning))

    boxes = _Boxes(result, drawn_by_us=bool(recipe))
    for index in walk(dataset, "Checking"):
        try:
            sample = dataset[index]
        except SynthgenError as error:
            result.faults.add("samples cannot be read", str(error))
            continue
        name = dataset.name(index)
        # A foreign image was decoded on access.
        picture = _picture_faults(sample) if decode_images and dataset.header else ()
        for fault in (*picture, *_label_faults(sample, dataset.kind == "words")):
            result.faults.add(fault, name)
        for warning in _label_warnings(sample, dataset.kind == "words"):
            result.warnings.add(warning, name)
        result.count_characters(sample.label)
        boxes.add(sample, name)
    boxes.judge()
    return result


def _picture_faults(sample: Sample) -> Iterator[str]:
    try:
        shape = decode(sample.encoded, cv2.IMREAD_GRAYSCALE).shape
    except (ValueError, cv2.error):
        yield "images do not decode"
        return
    if shape != (sample.height, sample.width):
        yield "images are not of the size that their labels give"
    if sample.mask is not None and sample.mask.shape != shape:
        yield "masks are not of their image's size"


def _label_faults(sample: Sample, crop: bool) -> Iterator[str]:
    if crop and not sample.label.strip():
        yield "labels are empty"
    if _GARBLED.search(sample.label):
        yield "labels hold control characters or U+FFFD"
    if sample.lines:
        if sample.label != "\n".join([line.text for line in sample.lines]):
            yield "labels differ from their lines"
        # Sorted, since an export in visual order reorders each word and each line apart.
        if sorted(_seen(sample.label)) != sorted(_seen("".join([w.text for w in sample.words]))):
            yield "labels differ from their words"
    if crop and any(word.ignore for word in sample.words):
        yield "crops are marked as ignored"
    for word in sample.words:
        spelt = "".join([char.text for char in word.chars])
        if spelt and spelt != word.text and _seen(spelt) != _seen(word.text):
            yield "words differ from their characters"


def _label_warnings(sample: Sample, crop: bool) -> Iterator[str]:
    label = sample.label
    if not unicodedata.is_normalized("NFC", label):
        yield "labels are not in Unicode's composed form (NFC)"
    if not crop and all(word.ignore for word in sample.words):
        yield "scenes have no readable word"
    if crop and label != label.strip() != "":
        yield "labels have white space at an end"
    if crop and len(label) > _LONGEST_LABEL:
        yield f"labels are over {_LONGEST_LABEL} characters, which most trainers drop by default"
    if crop and "\n" in label:
        yield "labels have several lines, which most recognisers cannot learn; see --multiline"


def _seen(text: str) -> str:
    return text if text.isascii() and text.isalnum() else _UNSEEN.sub("", text)


class _Boxes:
    """Judges many samples' boxes at once, which is far quicker than one by one."""

    def __init__(self, result: Checked, drawn_by_us: bool) -> None:
        self._result, self._overhang = result, 0 if drawn_by_us else _OVERHANG
        self._quads: list[Points] = []
        self._owners: list[tuple[int, int, int, str]] = []

    def add(self, sample: Sample, name: str) -> None:
        quads = [char.quad for word in sample.words for char in word.chars]
        quads += [word.quad for word in sample.words] + [line.quad for line in sample.lines]
        if quads:
            self._quads += quads
            self._owners.append((len(quads), sample.width, sample.height, name))
        if len(self._quads) >= _QUADS_AT_ONCE:
            self.judge()

    def judge(self) -> None:
        if not self._quads:
            return
        counts, widths, heights, names = zip(*self._owners, strict=True)
        quads, owners = np.array(self._quads), np.repeat(range(len(counts)), counts)
        self._quads, self._owners = [], []
        sizes = np.stack((widths, heights), axis=1)[owners, None]
        beyond = np.maximum(-quads, quads - sizes) - _ROUNDING
        far = (beyond > self._overhang * sizes).any(axis=(1, 2))
        near = (beyond > 0).any(axis=(1, 2)) & ~far
        with np.errstate(all="ignore"):
            sound = well_formed(quads.transpose(1, 2, 0))
        for findings, what, found in (
            (self._result.faults, "boxes are flat, crossed or anticlockwise", ~sound),
            (self._result.faults, "boxes leave the picture", far),
            (self._result.warnings, "boxes reach a little over the picture's edge", near),
        ):
            for owner in owners[found]:
                findings.add(what, names[owner])
