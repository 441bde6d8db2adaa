"""The files of a foreign data set, in a folder or a zip. No name reaches anything outside it."""

import fnmatch
import io
import os
import posixpath
import re
import stat
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from synthgen.errors import SynthgenError
from synthgen.files import require_file

LARGEST_FILE = 1 << 31
LARGEST_MEMBER = 1 << 28
MOST_MEMBERS = 2_000_000
MOST_INFLATION = 100
LONGEST_LINE = 1_000_000
_SMALL_ARCHIVE = 1 << 24  # unpacked; this much is harmless however well it was packed
_OPENING = 1 << 16  # bytes
_DRIVE = re.compile("[A-Za-z]:")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError)


class Files(ABC):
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

    @abstractmethod
    def open(self, name: str) -> AbstractContextManager[BinaryIO]:
        """For a large file, of which only parts are wanted."""

    def where(self, name: str, line: int = 0) -> str:
        return f"{self.path}/{name}" + (f", line {line}" if line else "")

    def opening(self, name: str) -> str:
        """How a file starts, to tell its format by. What is wrong with it shows when it is read."""
        try:
            start = self.read(name, _OPENING)
        except SynthgenError:
            return ""
        return start.decode("utf-8-sig", "ignore").replace("\0", "").replace("\r", "\n")

    def text(self, name: str) -> str:
        """A UTF-8 file, with plain line ends."""
        content = self.read(name)
        if b"\0" in content[:8]:
            raise SynthgenError(f'{self.where(name)}: UTF-16, or "Unicode text"; save it as UTF-8')
        try:
            return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            number = error.object.count(b"\n", 0, error.start) + 1
            raise SynthgenError(
                f"{self.where(name)}, line {number}: not UTF-8; save it as UTF-8"
            ) from None

    def short_lines(self, name: str) -> str:
        """As `text`, for a file that is taken apart line by line."""
        text = self.text(name)
        if long := re.search(f"^.{{{LONGEST_LINE + 1}}}", text, re.MULTILINE):
            place = self.where(name, text.count("\n", 0, long.start()) + 1)
            raise SynthgenError(f"{place}: over {LONGEST_LINE:,} characters")
        return text

    def lines(self, name: str) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, after its number."""
        # Not splitlines(), which also breaks at characters that a label may hold.
        lines = enumerate(self.short_lines(name).split("\n"), 1)
        return ((number, line) for number, line in lines if line.strip())

    def inside(self, folder: str, name: str, place: str) -> str:
        """Our name for what a list calls `name`, be that absolute or from `folder`."""
        path = name.replace("\\", "/")
        if path.startswith("/") or _DRIVE.match(path):
            found = self._relative(path)
        else:
            found = posixpath.normpath(posixpath.join(folder, path))
        if found is None or found.partition("/")[0] == "..":
            raise SynthgenError(
                f"{place}: {name[:80]!r} should be a path inside the data set's folder"
            )
        return found

    def _relative(self, absolute: str) -> str | None:
        return None


class Folder(Files):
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
        with self.open(name, 0) as file:
            if most < 0 and os.fstat(file.fileno()).st_size > LARGEST_FILE:
                raise SynthgenError(f"{self.where(name)}: over {LARGEST_FILE >> 30} GiB")
            return file.read(most)

    @contextmanager
    def open(self, name: str, buffering: int = -1) -> Iterator[BinaryIO]:
        try:
            path = self._real(name)
            if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116 (Path would double the time)
                raise FileNotFoundError
            with open(path, "rb", buffering=buffering) as file:  # noqa: PTH123
                yield file
        except FileNotFoundError:
            raise SynthgenError(f"{self.where(name)}: no such file") from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise SynthgenError(f"{self.where(name)}: {reason}") from error

    def _relative(self, absolute: str) -> str | None:
        with suppress(ValueError):
            if Path(absolute).is_absolute():
                return Path(os.path.realpath(absolute)).relative_to(self._root).as_posix()
        return None

    def _real(self, name: str) -> str:
        root = os.path.join(self._root, "")  # noqa: PTH118
        if not (path := os.path.realpath(root + name)).startswith(root):
            raise SynthgenError(f"{self.where(name)}: leads outside the data set's folder")
        return path


class Zip(Files):
    """Members are read into memory and never unpacked onto the disk."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._open()
        self._held = "", b""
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

    def open(self, name: str) -> BinaryIO:
        if self._held[0] != name:
            self._held = name, self.read(name)
        return io.BytesIO(self._held[1])

    def _open(self) -> None:
        try:
            self._zip, self._process = zipfile.ZipFile(self.path), os.getpid()
        except _ZIP_ERRORS as error:
            raise SynthgenError(f"{self.path}: not a readable zip ({error})") from error


def require_modest(where: str, unpacked: int, packed: int) -> None:
    if unpacked > max(MOST_INFLATION * packed, _SMALL_ARCHIVE):
        raise SynthgenError(f"{where}: unpacks to over {MOST_INFLATION} times its size")


def open_source(path: Path) -> tuple[Files, list[str]]:
    """A folder or a zip with its files, or the folder of one file, or of `train-*`, with those."""
    if "*" in path.name and not os.path.lexists(path):
        siblings = sorted(child.name for child in path.parent.glob("*") if _visible(child.name))
        if names := fnmatch.filter(siblings, path.name):
            return Folder(path.parent), names
    if not path.is_dir():
        require_file(path)
    if path.is_file() and path.suffix.lower() != ".zip":
        return Folder(path.parent), [path.name]
    files = Folder(path) if path.is_dir() else Zip(path)
    return files, files.names()


def _visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"
