"""Encoded images from other people's data sets."""

import io
import warnings

import cv2
import PIL.Image
from PIL.ExifTags import Base

from synthgen.errors import SynthgenError
from synthgen.geometry import Size
from synthgen.photos import UNREADABLE
from synthgen.sample import decode

MOST_PIXELS = 178_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_JPEG, _PNG = b"\xff\xd8\xff", b"\x89PNG"


def suffix_of(encoded: bytes) -> str:
    return "png" if encoded.startswith(_PNG) else "jpg"


def looks_whole(encoded: bytes) -> bool:
    """Whether it starts and ends as a JPEG or a PNG does."""
    if encoded.startswith(_JPEG):
        return encoded.endswith(b"\xff\xd9")
    return encoded.startswith(_PNG) and encoded.endswith(b"IEND\xaeB`\x82")


def plain_picture(encoded: bytes, where: str) -> tuple[bytes, Size]:
    """The stored pixels as a JPEG or PNG that every reader decodes alike, and their size.

    Boxes refer to the stored pixels, so a picture that EXIF would turn loses its EXIF.
    """
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Pillow's, on odd tags and large photos
            PIL.Image.open(io.BytesIO(encoded), formats=_FORMATS) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise PIL.Image.DecompressionBombError
            turned = "exif" in image.info and image.getexif().get(Base.Orientation, 1) != 1
        pixels = decode(encoded, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    except PIL.Image.DecompressionBombError:
        raise SynthgenError(f"{where}: the image has over {MOST_PIXELS:,} pixels") from None
    except (*UNREADABLE, cv2.error) as error:
        raise SynthgenError(f"{where}: the image does not decode") from error
    if turned or not encoded.startswith((_JPEG, _PNG)):
        encoded = cv2.imencode(".png", pixels)[1].tobytes()
    return encoded, (pixels.shape[1], pixels.shape[0])
