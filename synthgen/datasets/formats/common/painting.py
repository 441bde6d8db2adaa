"""Takes words out of a picture."""

import math

import cv2
import numpy as np

from synthgen.datasets.pictures import suffix_of
from synthgen.datasets.quads import outline
from synthgen.geometry import sixteenths
from synthgen.sample import Word, decode

_RIM = 0.2  # of a word's height: its blur and shadow lie outside its box
_WORKING_SIDE = 256  # Inpainting is slow, and its result is smooth anyway.


def painted_out(encoded: bytes, gone: list[Word], kept: list[Word]) -> bytes:
    """Fills each of `gone` with the colours round it, and leaves the boxes of `kept` alone."""
    image = decode(encoded, cv2.IMREAD_COLOR)
    size = image.shape[1], image.shape[0]
    holes = np.zeros(image.shape[:2], np.uint8)
    for word in gone:
        a, b, _, d = word.quad.tolist()
        if word.polygon is not None:  # The quad of an arc is far higher than its letters.
            a, d = word.polygon[[0, -1]].tolist()
        rim = min(math.ceil(_RIM * min(math.dist(a, b), math.dist(a, d))) + 1, 50)
        shape = [sixteenths(outline(word))]
        cv2.fillPoly(holes, shape, (255,), cv2.LINE_8, 4)
        cv2.polylines(holes, shape, True, (255,), 2 * rim, cv2.LINE_8, 4)
    keep = np.zeros_like(holes)
    for word in kept:  # One by one, or where two overlap would count as outside.
        cv2.fillPoly(keep, [sixteenths(outline(word))], (255,), cv2.LINE_8, 4)

    scale = min(_WORKING_SIDE / max(size), 1)
    small = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    # No letter lends its colour: neither those that go nor their neighbours.
    unknown = cv2.resize(holes | keep, small, interpolation=cv2.INTER_AREA)
    reduced = cv2.resize(image, small, interpolation=cv2.INTER_AREA)
    if unknown.all():
        reduced[:] = np.median(reduced, axis=(0, 1))
    ground = cv2.resize(cv2.inpaint(reduced, unknown, 2, cv2.INPAINT_TELEA), size)
    cv2.copyTo(ground, cv2.subtract(holes, keep), image)
    if suffix_of(encoded) == "png":
        return cv2.imencode(".png", image)[1].tobytes()
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 97))[1].tobytes()
