"""WebDataset: plain tar files, in which each sample's members lie side by side."""

import tarfile
from collections.abc import Iterable
from itertools import chain

from synthgen.datasets.formats.output import Item, Output

SHARD_BYTES = 1 << 28
# A header has the name up to byte 100, the size from 124 to 136 and a checksum from 148 to 156.
_BLANK = tarfile.TarInfo().tobuf(tarfile.USTAR_FORMAT)
_SUM_OF_THE_REST = sum(_BLANK[136:148] + b" " * 8 + _BLANK[156:])


def write(items: Iterable[Item], out: Output) -> None:
    remaining, suffix = iter(items), ""
    for number, first in enumerate(remaining):
        # Readers need the same fields in every sample, and tell JPEG from PNG by the content.
        suffix = suffix or first.suffix
        with out.open(f"{out.part or 'train'}-{number:06}.tar") as tar:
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
