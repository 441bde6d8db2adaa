"""Finding background photos, and reading them as a viewer shows them."""

import io
import logging
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from synthgen.errors import SynthgenError
from synthgen.files import (
    bytes_digest,
    cache_folder,
    cached_bytes,
    digest,
    find_files,
    legible,
    replacing,
    stamp,
)
from synthgen.progress import progress

BUNDLED = Path(__file__).parent / "backgrounds"
SUFFIXES = {".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
# Pillow goes by content, whatever the name, and would hand a disguised EPS to Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")
WORKING_SIDE = 1280
DEFAULT_FOCAL = 0.85  # a 30 mm lens on 35 mm film, or 61° across the longer side
# What Pillow raises for a file that it cannot decode.
UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)

_CACHE = "photos-2"
_FILM_DIAGONAL = 43.27
_MILLIMETRES_PER_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}

log = logging.getLogger("synthgen")


@dataclass(frozen=True, slots=True)
class Photo:
    path: Path
    name: str
    """The path relative to the folder given, with forward slashes."""
    digest: str
    """Of the file's content."""
    size: tuple[int, int]
    """Width and height of the full, upright photo."""
    focal: float
    """The focal length as a multiple of the longer side."""


def find_photos(paths: Sequence[Path]) -> list[Photo]:
    """The usable photos in some files and folders, or the bundled ones if there are no `paths`.

    Anything else is named in a warning and skipped, as is a photo of over 178 megapixels.
    """
    if not paths:
        files = sorted(BUNDLED.glob("*/*.jpg"))
        return [_photo(path, BUNDLED, _describe(path, path.read_bytes())) for path in files]
    photos = [photo for root in dict.fromkeys(paths) for photo in _photos_under(root)]
    if not photos:
        raise SynthgenError(f"{', '.join(map(str, paths))}: no usable photo ({', '.join(FORMATS)})")
    return photos


def load_photo(photo: Photo, whole: bool = False) -> NDArray[np.uint8]:
    """The upright RGB pixels, at a longer side of at most `WORKING_SIDE` unless `whole`."""
    if whole or max(photo.size) <= WORKING_SIDE:
        return np.array(_decode(photo.path, _unchanged(photo), photo.size))
    # A large photo is always read from its copy, so the first use and later ones agree.
    with _opened(photo.path, _small_copy(photo, partial(_unchanged, photo))) as image:
        return np.array(image)


@contextmanager
def using_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SynthgenError(
            f"{error.filename or 'the cache'}: {error.strerror or error}; "
            "set SYNTHGEN_CACHE to a folder that can be written and has room"
        ) from error


def fitted(size: tuple[int, int], longer_side: int) -> tuple[int, int]:
    """`size` scaled to the given longer side."""
    scale = longer_side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


class _BadPhoto(SynthgenError):
    pass


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # Pillow's decoders raise many kinds on damaged files
        reason = "unknown format" if isinstance(error, UnidentifiedImageError) else error
        raise _BadPhoto(f"{path}: not a readable photo ({reason})") from error


@contextmanager
def _opened(path: Path, content: bytes) -> Iterator[Image.Image]:
    with _blaming(path), Image.open(io.BytesIO(content), formats=FORMATS) as image:
        yield image


def _read(path: Path) -> bytes:
    """The file in one reading, so that the bytes that are hashed are the bytes that are decoded."""
    # Its start is looked at first, since a misnamed file may be a film of many gigabytes.
    with _blaming(path), Image.open(path, formats=FORMATS):
        return path.read_bytes()


def _unchanged(photo: Photo) -> bytes:
    with _blaming(photo.path):
        content = photo.path.read_bytes()
    if bytes_digest(content) != photo.digest:
        raise SynthgenError(
            f"{photo.path}: changed during the run; put it back to resume, or begin again"
        )
    return content


def _small_copy(photo: Photo, content: Callable[[], bytes]) -> bytes:
    def shrink() -> bytes:
        small, file = _decode(photo.path, content(), fitted(photo.size, WORKING_SIDE)), io.BytesIO()
        small.save(file, "JPEG", quality=96, subsampling=0)
        return file.getvalue()

    with using_cache():
        return cached_bytes(cache_folder(_CACHE) / f"{photo.digest}.jpg", shrink)


def _photos_under(root: Path) -> list[Photo]:
    files, strays = find_files(root, SUFFIXES)
    if strays:
        names = ", ".join(path.name for path in strays[:5])
        more = f" and {len(strays) - 5} more" if len(strays) > 5 else ""
        heic = any(path.suffix.lower() in (".heic", ".heif") for path in strays)
        hint = "; convert HEIC to JPEG to use it" if heic else ""
        log.warning(f"{root}: skipped what is not a photo: {names}{more}{hint}")
    stamps = {}
    for path in files:
        try:
            stamps[path] = stamp(path)
        except OSError as error:
            log.warning(f"{path}: skipped ({error.strerror})")
    with using_cache():
        records = _records(root, stamps)
    photos = []
    for path, key in stamps.items():
        if "fault" in records[key]:
            log.warning(f"{records[key]['fault']}; skipped")
        else:
            photos.append(_photo(path, root, records[key]))
    return photos


def _records(root: Path, stamps: dict[Path, str]) -> dict[str, dict[str, Any]]:
    """What is known of each file, by stamp. Only new and changed files are opened."""
    index = cache_folder(_CACHE) / f"{digest(str(root.absolute()))}.json"
    known = {}
    with suppress(FileNotFoundError, orjson.JSONDecodeError):
        known = orjson.loads(index.read_bytes())
    records = {key: known[key] for key in stamps.values() if key in known}
    new = [path for path, key in stamps.items() if key not in known]
    if not new:
        return records
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Pillow's, on odd tags and large photos
            ThreadPoolExecutor(4) as pool,
            progress("Reading photos", len(new)) as advance,
        ):
            for path, record in zip(new, pool.map(_examine, new), strict=True):
                records[stamps[path]] = record
                advance(1)
    finally:
        # A fault may pass (a missing permission, an unfinished copy), so it is not remembered.
        sound = {key: record for key, record in records.items() if "fault" not in record}
        if sound != known:
            with replacing(index) as scratch:
                scratch.write_bytes(orjson.dumps(sound))
    return records


def _examine(path: Path) -> dict[str, Any]:
    try:
        content = _read(path)
        record = _describe(path, content)
        photo = _photo(path, path, record)
        # Only decoding finds a truncated file.
        if max(photo.size) > WORKING_SIDE:
            _small_copy(photo, lambda: content)
        else:
            _decode(path, content, photo.size)
    except _BadPhoto as error:
        return {"fault": str(error)}
    return record


def _photo(path: Path, root: Path, record: dict[str, Any]) -> Photo:
    name = "/".join(path.parts[len(root.parts) :]) or path.name
    return Photo(path, legible(name), record["digest"], tuple(record["size"]), record["focal"])


def _describe(path: Path, content: bytes) -> dict[str, Any]:
    with _opened(path, content) as image:
        exif = image.getexif()
        # Pillow reports a TIFF's size already turned.
        turned = exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8) and image.format != "TIFF"
        size = image.size[::-1] if turned else image.size
        focal = _focal(exif.get_ifd(ExifTags.IFD.Exif), image.size)
        return {"digest": bytes_digest(content), "size": size, "focal": focal}


def _focal(tags: dict[int, Any], size: tuple[int, int]) -> float:
    tag = ExifTags.Base
    try:
        if on_film := tags.get(tag.FocalLengthIn35mmFilm):
            focal = float(on_film) / _FILM_DIAGONAL * math.hypot(*size) / max(size)
        else:
            unit = _MILLIMETRES_PER_UNIT[tags.get(tag.FocalPlaneResolutionUnit, 2)]
            pixels = max(tags[tag.ExifImageWidth], tags[tag.ExifImageHeight])
            sensor = pixels / float(tags[tag.FocalPlaneXResolution]) * unit
            focal = float(tags[tag.FocalLength]) / sensor
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return DEFAULT_FOCAL
    return focal if 0.2 <= focal <= 30 else DEFAULT_FOCAL


def _decode(path: Path, content: bytes, size: tuple[int, int]) -> Image.Image:
    """The upright sRGB picture at `size`."""
    with _opened(path, content) as file:
        file.draft(None, fitted(file.size, max(size)))
        profile = file.info.get("icc_profile")
        ImageOps.exif_transpose(file, in_place=True)
        image = _eight_bit(file)
        if image.has_transparency_data:
            image = image.convert("RGBA")
        elif image.mode not in ("L", "RGB", "CMYK"):
            image = image.convert("RGB")
        image = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    if profile:
        with suppress(ImageCms.PyCMSError, TypeError):  # viewers ignore a broken profile too
            srgb = ImageCms.createProfile("sRGB")
            managed = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
            image = managed or image
    if alpha is None and image.mode == "RGB":
        return image
    page = Image.new("RGB", size, "white")
    page.paste(image.convert("RGB"), mask=alpha)
    return page


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep grey pictures to white instead of scaling them."""
    if image.mode == "F":
        return Image.fromarray((np.asarray(image).clip(0, 1) * 255).astype(np.uint8))
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    return image
