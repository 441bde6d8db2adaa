"""WebDataset: plain tar files, in which each sample's members lie side by side."""

import posixpath
import tarfile
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import BinaryIO

from synthgen.datasets.formats.common.given import Given, is_image, matching
from synthgen.datasets.formats.common.output import Item, Output
from synthgen.datasets.formats.common.packed import Packed, Parts, one_series
from synthgen.errors import SynthgenError

SHARD_BYTES = 1 << 28
_COMMENT = "synthgen "
_Span = tuple[int, int]  # where a member starts, and its size
# A header has the name up to byte 100, the size from 124 to 136 and a checksum from 148 to 156.
_BLANK = tarfile.TarInfo().tobuf(tarfile.USTAR_FORMAT)
_SUM_OF_THE_REST = sum(_BLANK[136:148] + b" " * 8 + _BLANK[156:])


def write(items: Iterable[Item], out: Output) -> None:
    remaining, suffix = iter(items), ""
    for number, first in enumerate(remaining):
        # Readers need the same fields in every sample, and tell JPEG from PNG by the content.
        suffix = suffix or first.suffix
        with out.open(f"{out.part or 'train'}-{number:06}.tar") as tar:
            tar.write(tarfile.TarInfo.create_pax_global_header({"comment": _COMMENT + out.kind}))
            for item in chain([first], remaining):
                image, label, meta, mask = item.record
                fields = {suffix: image, "txt": label, "json": meta, "mask.png": mask}
                for name, content in fields.items():
                    if content is not None:
                        tar.write(_member(f"{item.stem}.{name}", content))
                if tar.tell() > SHARD_BYTES:
                    break
            tar.write(bytes(2 * tarfile.BLOCKSIZE))


def _member(name: str, content: bytes) -> bytes:
    """Not by TarFile, which keeps every member in memory and takes most of an export's time."""
    start = name.encode().ljust(100, b"\0") + _BLANK[100:124] + b"%011o\0" % len(content)
    checksum = b"%06o\0 " % (sum(start) + _SUM_OF_THE_REST)
    padding = bytes(-len(content) % tarfile.BLOCKSIZE)
    return b"".join((start, _BLANK[136:148], checksum, _BLANK[156:], content, padding))


def find(given: Given, names: list[str]) -> list[str]:
    """In a folder, one with no number is more likely the archive that the set came in."""
    return matching(names, r".*\.tar" if given.format or given.names == names[:1] else r".*\d\.tar")


def read(given: Given, found: list[str]) -> Packed:
    return _Tars(given, one_series(given, found))


class _Tars(Packed):
    """Members are read where they lie, and never unpacked onto the disk."""

    def __init__(self, given: Given, names: list[str]) -> None:
        self._spans: list[tuple[str, _Span, _Span | None, _Span | None]] = []
        labels, comment = [], ""
        for name in names:
            where = given.files.where(name)
            with given.files.open(name) as file:
                try:
                    with tarfile.open(fileobj=file, mode="r:") as tar:
                        samples, comment = list(_samples(tar)), tar.pax_headers.get("comment", "")
                except (tarfile.TarError, ValueError) as error:
                    raise SynthgenError(f"{where}: not a plain, whole tar ({error})") from error
                for key, fields in samples:
                    images = [f for f in fields if is_image(f".{f}") and "." not in f]
                    if not images or "txt" not in fields:
                        raise SynthgenError(f"{where}: {key[:80]} should have an image and a .txt")
                    meta, mask = fields.get("json"), fields.get("mask.png")
                    self._spans.append((name, fields[images[0]], meta, mask))
                    try:
                        label = _content(file, fields["txt"]).decode("utf-8-sig")
                    except UnicodeDecodeError:
                        raise SynthgenError(f"{where}: {key[:80]}.txt is not UTF-8") from None
                    labels.append(label)
        super().__init__(given, labels, comment.removeprefix(_COMMENT))

    def _parts(self, index: int) -> Parts:
        name, image, *others = self._spans[index]
        with self._files.open(name) as file:
            meta, mask = (_content(file, span) if span else None for span in others)
            return Parts(_content(file, image), meta, mask)


def _samples(tar: tarfile.TarFile) -> Iterator[tuple[str, dict[str, _Span]]]:
    def key(member: tarfile.TarInfo) -> str:
        folder, name = posixpath.split(member.name)
        return posixpath.join(folder, name.partition(".")[0])

    files = (m for m in tar if m.isfile() and not posixpath.basename(m.name).startswith("."))
    for stem, members in groupby(files, key):
        yield stem, {m.name[len(stem) + 1 :].lower(): (m.offset_data, m.size) for m in members}


def _content(file: BinaryIO, span: _Span) -> bytes:
    file.seek(span[0])
    return file.read(span[1])
