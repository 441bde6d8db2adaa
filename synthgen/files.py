"""Finding users' files, and keeping what is derived from them."""

import atexit
import hashlib
import logging
import math
import os
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path

import platformdirs

from synthgen.errors import SynthgenError


def bundled(package: str) -> Path:
    """The folder of `fonts` or `corpora`, in a wheel or a checkout."""
    return Path(str(resources.files(f"synthgen.{package}")))


def cache_folder(name: str) -> Path:
    """A folder in the user's cache, which `SYNTHGEN_CACHE` moves. All of it can be made again."""
    folder = Path(os.environ.get("SYNTHGEN_CACHE") or _default_cache()) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _default_cache() -> str:
    try:
        return platformdirs.user_cache_dir("synthgen", ensure_exists=True)
    except OSError as error:  # A container's user often has no home.
        logging.getLogger("synthgen").warning(
            "%s: %s; set SYNTHGEN_CACHE to keep a cache between runs",
            error.filename,
            error.strerror,
        )
        scratch = os.environ["SYNTHGEN_CACHE"] = tempfile.mkdtemp()  # Workers inherit it.
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        return scratch


def find_files(root: Path, suffixes: Collection[str]) -> tuple[list[Path], list[Path]]:
    """The visible files under `root` that have one of `suffixes`, and the rest, in a fixed order.

    A `root` that is a file is taken whatever its name.
    """
    if not root.is_dir():
        require_file(root)
        return [root], []
    wanted: list[Path] = []
    others: list[Path] = []
    seen = set()
    for folder, subfolders, names in os.walk(root, onerror=_warn_skipped, followlinks=True):
        seen.add(os.path.realpath(folder))
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith(".") and os.path.realpath(Path(folder, name)) not in seen
        )
        for name in sorted(names):
            if not name.startswith("."):
                path = Path(folder, name)
                fits = path.suffix.lower() in suffixes and not _is_special(path)
                (wanted if fits else others).append(path)
    return wanted, others


def _warn_skipped(error: OSError) -> None:
    logging.getLogger("synthgen").warning("%s: skipped (%s)", error.filename, error.strerror)


def _is_special(path: Path) -> bool:
    """Whether it is a folder, a pipe or a device. Reading the last two may never end."""
    return not os.path.isfile(path) and os.path.exists(path)  # noqa: PTH110, PTH113 (Path's raise)


def require_file(path: Path, most_bytes: float = math.inf) -> None:
    if _is_special(path):
        raise SynthgenError(
            f"{path}: {'a folder' if path.is_dir() else 'a pipe or device'}, where a file is needed"
        )
    if not path.is_file():
        raise SynthgenError(f"{path}: no such file or folder")
    if path.stat().st_size > most_bytes:
        raise SynthgenError(f"{path}: over {most_bytes / 2**20:,.0f} MiB")


def legible(name: str | Path) -> str:
    """A file's name as text that can be stored. Bytes that are not UTF-8 are spelt out."""
    return os.fsencode(name).decode(errors="backslashreplace")


def bare_name(path: str | Path) -> str:
    """What a data set may say of a user's file: not its folders, nor a home named after them."""
    home = os.path.realpath(os.path.expanduser("~"))  # noqa: PTH111 (Path's raises with no home)
    return "~" if os.path.realpath(path) == home else Path(path).name or "."


def digest(*parts: object) -> str:
    """A short name for some plain values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def bytes_digest(content: bytes) -> str:
    """The `content_digest` of a file that has been read."""
    return hashlib.sha256(content).hexdigest()[:24]


def stamp(path: Path) -> str:
    """A name that changes when the file does, found without reading it."""
    status = path.stat()
    return digest(str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that becomes `path` once it is whole, so no reader ever sees a part."""
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def cached_bytes(path: Path, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, kept in `path` before a checksum. A damaged file is made again."""
    with suppress(FileNotFoundError):
        stored = path.read_bytes()
        if stored[-4:] == zlib.adler32(content := stored[:-4]).to_bytes(4):
            return content
    content = make()
    with replacing(path) as scratch:
        scratch.write_bytes(content + zlib.adler32(content).to_bytes(4))
    return content
