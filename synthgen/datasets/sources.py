"""The files of a foreign data set, in a folder or a zip. No name reaches anything outside it."""

import os
import posixpath
import re
import stat
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from synthgen.errors import SynthgenError
from synthgen.files import require_file

LARGEST_FILE = 1 << 31
LARGEST_MEMBER = 1 << 28
MOST_MEMBERS = 2_000_000
MOST_INFLATION = 100
LONGEST_LINE = 1_000_000
_SMALL_ARCHIVE = 1 << 24  # unpacked; this much is harmless however well it was packed
_DRIVE = re.compile("[A-Za-z]:")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)


class Source(ABC):
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.resolve().name

    @abstractmethod
    def names(self) -> list[str]:
        """Every visible file, as a relative path with forward slashes."""

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def read(self, name: str, most: int = -1) -> bytes:
        """The file, or only its first `most` bytes."""

    def where(self, name: str) -> str:
        return f"{self.path}/{name}"

    def lines(self, name: str) -> Iterator[tuple[str, str]]:
        """Each line of a UTF-8 file that is not blank, after its place for use in messages."""
        try:
            text = self.read(name).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            number = error.object.count(b"\n", 0, error.start) + 1
            raise SynthgenError(
                f"{self.where(name)}, line {number}: not UTF-8; save it as UTF-8"
            ) from None
        number, at = 1, 0
        # Not splitlines(), which also breaks at characters that a label may hold.
        for match in re.finditer(".+", text):
            number, at = number + text.count("\n", at, match.start()), match.end()
            place = f"{self.where(name)}, line {number}"
            if at - match.start() > LONGEST_LINE:
                raise SynthgenError(f"{place}: over {LONGEST_LINE:,} characters")
            if match[0].strip():
                yield place, match[0]


class Folder(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._root = path.resolve()

    def names(self) -> list[str]:
        names = []
        for folder, subfolders, files in os.walk(self._root):
            subfolders[:] = filter(_visible, subfolders)
            parts = Path(folder).relative_to(self._root).parts
            names += ["/".join((*parts, name)) for name in files if _visible(name)]
        return names

    def has(self, name: str) -> bool:
        return os.path.isfile(self._root / name)  # noqa: PTH113 (Path's raises on long names)

    def read(self, name: str, most: int = -1) -> bytes:
        try:
            path = self._real(name)
            status = os.stat(path)  # noqa: PTH116 (Path would double the time)
            if not stat.S_ISREG(status.st_mode):
                raise FileNotFoundError
            if most < 0 and status.st_size > LARGEST_FILE:
                raise SynthgenError(f"{self.where(name)}: over {LARGEST_FILE >> 30} GiB")
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                return file.read(most)
        except FileNotFoundError:
            raise SynthgenError(f"{self.where(name)}: no such file") from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise SynthgenError(f"{self.where(name)}: {reason}") from error

    def _real(self, name: str) -> str:
        root = os.path.join(self._root, "")  # noqa: PTH118
        if not (path := os.path.realpath(root + name)).startswith(root):
            raise SynthgenError(f"{self.where(name)}: leads outside the data set's folder")
        return path


class Zip(Source):
    """Members are read into memory and never unpacked onto the disk."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._open()
        members = self._zip.infolist()
        if len(members) > MOST_MEMBERS:
            raise SynthgenError(f"{path}: holds over {MOST_MEMBERS:,} files")
        require_modest(str(path), sum(member.file_size for member in members), path.stat().st_size)

    def __reduce__(self) -> tuple[type["Zip"], tuple[Path]]:
        return Zip, (self.path.absolute(),)

    def names(self) -> list[str]:
        return [
            name
            for name in self._zip.namelist()
            if not name.endswith("/") and all(map(_visible, PurePosixPath(name).parts))
        ]

    def has(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def read(self, name: str, most: int = -1) -> bytes:
        if self._process != os.getpid():
            self._open()  # Forked workers would share one position in the file.
        if not self.has(name):
            raise SynthgenError(f"{self.where(name)}: no such file")
        member = self._zip.getinfo(name)
        if member.file_size > LARGEST_MEMBER:
            raise SynthgenError(f"{self.where(name)}: over {LARGEST_MEMBER >> 20} MiB")
        # Only these two methods can be stopped at the size that the member declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SynthgenError(f"{self.where(name)}: an unusual compression; unpack the zip")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1 if most < 0 else most)
        except _ZIP_ERRORS as error:
            raise SynthgenError(f"{self.where(name)}: cannot be unpacked ({error})") from error

    def _open(self) -> None:
        try:
            self._zip, self._process = zipfile.ZipFile(self.path), os.getpid()
        except _ZIP_ERRORS as error:
            raise SynthgenError(f"{self.path}: not a readable zip ({error})") from error


def require_modest(where: str, unpacked: int, packed: int) -> None:
    if unpacked > max(MOST_INFLATION * packed, _SMALL_ARCHIVE):
        raise SynthgenError(f"{where}: unpacks to over {MOST_INFLATION} times its size")


def open_source(path: Path) -> tuple[Source, list[str]]:
    """A folder or a zip with its files, or a single file's folder with that file."""
    if not path.is_dir():
        require_file(path)
    if path.is_file() and path.suffix.lower() != ".zip":
        return Folder(path.parent), [path.name]
    source = Folder(path) if path.is_dir() else Zip(path)
    return source, source.names()


def inside(listing: str, name: str, place: str) -> str:
    """The source's name for a file that the file `listing` calls `name` at `place`."""
    path = name.replace("\\", "/")
    if path.startswith("/") or ".." in path.split("/") or _DRIVE.match(path):
        raise SynthgenError(f"{place}: {name[:80]!r} should be a path inside the data set's folder")
    return posixpath.normpath(posixpath.join(posixpath.dirname(listing), path))


def _visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
