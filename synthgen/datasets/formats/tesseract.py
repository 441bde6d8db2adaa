"""tesstrain's pairs: a picture of one line, and its text in a `.gt.txt` of the same name."""

import posixpath
from collections.abc import Iterable

import cv2

from synthgen.datasets.formats.common.given import Given, in_number_order, matching
from synthgen.datasets.formats.common.listed import Entry, Listed, composed
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.sample import decode

_SUFFIX = ".gt.txt"


def write(items: Iterable[Item], out: Output) -> None:
    for item in filter(out.fits_a_trimmed_line, items):
        image = item.record.image
        if item.suffix != "png":  # tesstrain looks only for PNG and TIFF.
            try:
                image = cv2.imencode(".png", decode(image, cv2.IMREAD_COLOR))[1].tobytes()
            except ValueError:
                out.left_out["its image does not decode"] += 1
                continue
        out.save("", f"{item.stem}.png", image)
        out.save("", item.stem + _SUFFIX, item.record.label + b"\n")


def find(given: Given, names: list[str]) -> list[str]:
    return matching(names, r".+\.gt\.txt")


def read(given: Given, found: list[str]) -> Listed:
    names = sorted(given.one_folder(find(given, given.names)), key=in_number_order)
    images = given.paired([(name, _image_stem(given, name)) for name in names])
    labels = (composed(given.files.text(name)) for name in names)
    return Listed(given, "words", list(map(Entry, images, labels)))


def _image_stem(given: Given, name: str) -> str:
    """OCRopus's tools add `.nrm` or `.bin` to a picture's name."""
    stem = posixpath.basename(name)[: -len(_SUFFIX)]
    return next(
        (s for s in (stem, f"{stem}.nrm", f"{stem}.bin") if given.images_for(name, s)), stem
    )
