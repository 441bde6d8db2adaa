"""Samples as pictures, with their boxes and mask drawn over them."""

import base64
from collections.abc import Iterable
from html import escape

import cv2
import numpy as np

from synthgen.datasets.dataset import Dataset, spread
from synthgen.datasets.pictures import suffix_of
from synthgen.datasets.quads import outline
from synthgen.errors import SynthgenError
from synthgen.geometry import Image, Points
from synthgen.inspection.report.privacy import without_folders
from synthgen.photos import fitted
from synthgen.sample import Sample

_LONGEST_SIDE = 1000  # A larger picture is scaled down, to keep the page small.
_CROP_HEIGHT, _TALLEST_CROP = 56, 220
_MASK_BGR = (255, 0, 255)


def gallery(data: Dataset, count: int) -> str:
    figures = []
    for index in spread(len(data), count):
        try:
            figures.append(_figure(data.decodable(index), data.name(index), data.kind == "words"))
        except SynthgenError as error:
            figures.append(
                f'<figure class="broken">{escape(without_folders(str(error), data))}</figure>'
            )
    return f'<div class="gallery {data.kind}">{"".join(figures)}</div>'


def _figure(sample: Sample, name: str, crop: bool) -> str:
    width, height = sample.width, sample.height
    encoded = sample.encoded
    if max(width, height) > _LONGEST_SIDE:
        encoded = _encode(".jpg", cv2.cvtColor(sample.image, cv2.COLOR_RGB2BGR))
    layers = [_picture(encoded, "picture")]
    if sample.mask is not None:
        tint = np.full((*sample.mask.shape, 3), _MASK_BGR, np.uint8)
        layers.append(_picture(_encode(".png", np.dstack((tint, sample.mask))), "mask"))
    layers += _shapes("char", ((c.text, c.quad) for word in sample.words for c in word.chars))
    for style, ignore in (("word", False), ("word ignored", True)):
        layers += _shapes(style, ((w.text, outline(w)) for w in sample.words if w.ignore == ignore))

    shown = min(_CROP_HEIGHT * max(height / width, 1), _TALLEST_CROP) * width / height
    size = f' style="width:{shown:.0f}px"' if crop else ""
    fonts = dict.fromkeys(word.font for word in sample.words if word.font)
    about = escape(", ".join((name, f"{width}x{height}", *fonts)))
    lines = "".join(f"<bdi>{escape(line)}</bdi>" for line in sample.label.split("\n"))
    return (
        f'<figure title="{about}"><svg viewBox="0 0 {width} {height}"{size}>{"".join(layers)}</svg>'
        f"<figcaption>{lines}</figcaption></figure>"
    )


def _encode(suffix: str, pixels: Image) -> bytes:
    size = pixels.shape[1], pixels.shape[0]
    if max(size) > _LONGEST_SIDE:
        pixels = cv2.resize(pixels, fitted(size, _LONGEST_SIDE), interpolation=cv2.INTER_AREA)
    return cv2.imencode(suffix, pixels)[1].tobytes()


def _picture(encoded: bytes, style: str) -> str:
    kind = "png" if suffix_of(encoded) == "png" else "jpeg"
    address = f"data:image/{kind};base64,{base64.b64encode(encoded).decode()}"
    return f'<image class="{style}" width="100%" height="100%" href="{address}"/>'


def _shapes(style: str, shapes: Iterable[tuple[str, Points]]) -> list[str]:
    return [
        f'<polygon class="{style}" points="{" ".join(f"{n:g}" for n in points.flat)}">'
        f"<title>{escape(text)}</title></polygon>"
        for text, points in shapes
    ]
