"""The files of a foreign data set, in a folder or a zip. No name reaches anything outside it."""

import os
import re
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from synthgen.errors import SynthgenError

LARGEST_FILE = 1 << 31
LARGEST_MEMBER = 1 << 28
MOST_MEMBERS = 2_000_000
MOST_INFLATION = 100
LONGEST_LINE = 1_000_000
_SMALL_ARCHIVE = 1 << 24  # unpacked; this much is harmless however well it was packed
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
    def read(self, name: str) -> bytes: ...

    def where(self, name: str) -> str:
        return f"{self.path}/{name}"

    def lines(self, name: str) -> Iterator[tuple[str, str]]:
        """Each line of a UTF-8 file that is not blank, after its place for use in messages."""
        try:
            text = self.read(name).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            number = error.object.count(b"\n", 0, error.start) + 1
            raise SynthgenError(f"{self.where(name)}, line {number}: not UTF-8") from None
        # Not splitlines(), which also breaks at characters that a label may hold.
        for number, line in enumerate(re.split("\r\n?|\n", text), 1):
            place = f"{self.where(name)}, line {number}"
            if len(line) > LONGEST_LINE:
                raise SynthgenError(f"{place}: over {LONGEST_LINE:,} characters")
            if line.strip():
                yield place, line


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

    def read(self, name: str) -> bytes:
        try:
            path = Path(os.path.realpath(self._root / name))
            if not path.is_relative_to(self._root):
                raise SynthgenError(f"{self.where(name)}: leads outside the data set's folder")
            if not path.is_file():
                raise SynthgenError(f"{self.where(name)}: no such file")
            if path.stat().st_size > LARGEST_FILE:
                raise SynthgenError(f"{self.where(name)}: over {LARGEST_FILE >> 30} GiB")
            return path.read_bytes()
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise SynthgenError(f"{self.where(name)}: {reason}") from error


class Zip(Source):
    """Members are read into memory and never unpacked onto the disk."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._open()
        members = self._zip.infolist()
        if len(members) > MOST_MEMBERS:
            raise SynthgenError(f"{path}: holds over {MOST_MEMBERS:,} files")
        unpacked = sum(member.file_size for member in members)
        if unpacked > max(MOST_INFLATION * path.stat().st_size, _SMALL_ARCHIVE):
            raise SynthgenError(f"{path}: unpacks to over {MOST_INFLATION} times its size")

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

    def read(self, name: str) -> bytes:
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
                return file.read(member.file_size + 1)
        except _ZIP_ERRORS as error:
            raise SynthgenError(f"{self.where(name)}: cannot be unpacked ({error})") from error

    def _open(self) -> None:
        try:
            self._zip, self._process = zipfile.ZipFile(self.path), os.getpid()
        except _ZIP_ERRORS as error:
            raise SynthgenError(f"{self.path}: not a readable zip ({error})") from error


def open_source(path: Path) -> tuple[Source, list[str]]:
    """A folder or a zip with its files, or a single file's folder with that file."""
    if not path.is_dir() and not path.is_file():
        raise SynthgenError(f"{path}: no such file or folder")
    if path.is_file() and path.suffix.lower() != ".zip":
        return Folder(path.parent), [path.name]
    source = Folder(path) if path.is_dir() else Zip(path)
    return source, source.names()


def inside(listing: str, name: str, place: str) -> str:
    """The source's name for a file that the file `listing` calls `name` at `place`."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match("[A-Za-z]:", name):
        raise SynthgenError(f"{place}: {name[:80]!r} should be a path inside the data set's folder")
    return str(PurePosixPath(listing).parent / path)


def _visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
