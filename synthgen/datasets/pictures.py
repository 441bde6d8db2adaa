"""Encoded images from other people's data sets."""

import io
import warnings
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
from PIL.ExifTags import Base

from synthgen.errors import SynthgenError
from synthgen.geometry import Image, Size
from synthgen.photos import UNREADABLE
from synthgen.sample import decode

MOST_PIXELS = 178_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_JPEG, _PNG = b"\xff\xd8\xff", b"\x89PNG"


class Picture(NamedTuple):
    encoded: bytes
    size: Size
    on_its_side: bool
    """Whether the file had it so, with a tag that turns it upright."""


def suffix_of(encoded: bytes) -> str:
    return "png" if encoded.startswith(_PNG) else "jpg"


def looks_whole(encoded: bytes) -> bool:
    """Whether it starts and ends as a JPEG or a PNG does."""
    if encoded.startswith(_JPEG):
        return encoded.endswith(b"\xff\xd9")
    return encoded.startswith(_PNG) and encoded.endswith(b"IEND\xaeB`\x82")


def plain_picture(encoded: bytes, where: str) -> Picture:
    """The upright picture, as a JPEG or PNG that every reader decodes alike.

    Some readers obey an orientation tag and some do not, so the pixels are turned in its place.
    """
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Pillow's, on odd tags and large photos
            PIL.Image.open(io.BytesIO(encoded), formats=_FORMATS) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise PIL.Image.DecompressionBombError
            tagged = "exif" in image.info or image.format == "TIFF"
            orientation = image.getexif().get(Base.Orientation, 1) if tagged else 1
            is_tiff = image.format == "TIFF"
        pixels = decode(encoded, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    except PIL.Image.DecompressionBombError:
        raise SynthgenError(f"{where}: the image has over {MOST_PIXELS:,} pixels") from None
    except (*UNREADABLE, cv2.error) as error:
        raise SynthgenError(f"{where}: the image does not decode") from error
    if orientation != 1 and not is_tiff:  # OpenCV turns a TIFF whatever it is told.
        pixels = _upright(pixels, orientation)
    if orientation != 1 or not encoded.startswith((_JPEG, _PNG)):
        encoded = cv2.imencode(".png", pixels)[1].tobytes()
    return Picture(encoded, (pixels.shape[1], pixels.shape[0]), orientation in (5, 6, 7, 8))


def _upright(pixels: Image, orientation: int) -> Image:
    image = PIL.Image.fromarray(pixels)
    image.getexif()[Base.Orientation] = orientation
    return np.asarray(PIL.ImageOps.exif_transpose(image))
