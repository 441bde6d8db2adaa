"""MSRA-TD500's `.gt` files: turned rectangles round lines, with no text."""

import math

import numpy as np

from synthgen.datasets.formats.common.given import Given, in_number_order, matching, stem_of
from synthgen.datasets.formats.common.listed import Listed, coordinates, scene_entry
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.sample import Word


def find(given: Given, names: list[str]) -> list[str]:
    return matching(names, r".*\.gt")


def read(given: Given, found: list[str]) -> Listed:
    files, names = given.files, sorted(given.one_folder(found), key=in_number_order)
    images = given.paired([(name, stem_of(name)) for name in names])
    words = ([_word(files.where(name, n), line) for n, line in files.lines(name)] for name in names)
    return Listed(given, "scenes", list(map(scene_entry, images, words)))


def _word(place: str, line: str) -> Word:
    try:
        _, difficult, x, y, width, height, angle = coordinates([line.split()], 7)[0]
    except ValueError:
        raise SynthgenError(
            f"{place}: should be index, difficult, x, y, width, height and angle, with spaces"
        ) from None
    # The box is given before it is turned about its centre, clockwise on screen.
    cos, sin = math.cos(angle), math.sin(angle)
    quad = corners((-width, -height, width, height)) / 2 @ np.array(((cos, sin), (-sin, cos)))
    return Word("", (quad + (x + width / 2, y + height / 2)).round(1), bool(difficult))
