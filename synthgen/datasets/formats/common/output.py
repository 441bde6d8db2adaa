"""What a format's `write` is given: the samples, and the folder that it fills."""

import errno
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from synthgen.datasets.formats.common.painting import painted_out
from synthgen.datasets.pictures import suffix_of
from synthgen.geometry import Points, corners
from synthgen.sample import Kind, Meta, Record, Word

_WAITING_BYTES = 1 << 21


@dataclass(slots=True)
class Item:
    """One sample. Its boxes are parsed only for the formats that ask for them."""

    number: int
    record: Record

    @property
    def label(self) -> str:
        return self.record.label.decode()

    @property
    def stem(self) -> str:
        return f"{self.number:09}"

    @property
    def suffix(self) -> str:
        return suffix_of(self.record.image)


@dataclass
class Output:
    folder: Path
    kind: Kind
    part: str
    """In a split "train" or "val", and otherwise empty."""
    visual_order: bool
    turn_tall: bool
    polygons: bool
    left_out: Counter[str]
    """Samples that the format cannot hold, by reason."""
    notes: Counter[str]
    """Labels that were written, but not in full or not as their reader will take them."""
    _made: set[str] = field(default_factory=set)
    _waiting: list[tuple[str, bytes]] = field(default_factory=list)
    _waiting_bytes: int = 0

    def save_image(self, item: Item, subfolder: str = "images/") -> str:
        return self.save(subfolder, f"{item.stem}.{item.suffix}", item.record.image)

    def save(self, subfolder: str, name: str, content: bytes) -> str:
        """Has a file written by the next `flush`, and returns its path from `folder`."""
        if subfolder not in self._made:
            (self.folder / subfolder).mkdir(exist_ok=True)
            self._made.add(subfolder)
        self._waiting.append((subfolder + name, content))
        self._waiting_bytes += len(content)
        if self._waiting_bytes > _WAITING_BYTES:
            self.flush()
        return subfolder + name

    def flush(self) -> None:
        """Files go out together: system calls between samples would cool the CPU's caches."""
        folder = str(self.folder)
        for name, content in self._waiting:
            # Not Path, which is slow and would keep each name in the table of interned strings.
            with open(f"{folder}/{name}", "xb", buffering=0) as file:  # noqa: PTH123
                if file.write(content) != len(content):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._waiting, self._waiting_bytes = [], 0

    def open(self, name: str) -> BinaryIO:
        return (self.folder / name).open("xb")

    def boxed(self, items: Iterable[Item]) -> Iterator[tuple[Item, Meta]]:
        """The samples for a detector. A crop that has no boxes is one word."""
        for item in items:
            try:
                meta = Meta.parse(item.record.meta)
            except ValueError:
                self.left_out["its boxes are damaged; `synthgen check` names it"] += 1
                continue
            if self.kind == "words" and not meta.words:
                meta.words = [Word(item.label, corners((0, 0, meta.width, meta.height)))]
            yield item, meta

    def fits_a_line(self, item: Item) -> bool:
        """Whether a file with no escapes can hold the label. If not, the sample is counted."""
        fits = len(item.record.label.translate(None, b"\t\r\n")) == len(item.record.label)
        if not fits:
            advice = "; see --multiline" if b"\n" in item.record.label else ""
            self.left_out[f"the label has a tab or a line break{advice}"] += 1
        return fits

    def fits_a_trimmed_line(self, item: Item) -> bool:
        """As `fits_a_line`, where the reader also strips the line."""
        if not item.label or item.label != item.label.strip():
            self.left_out["the label is empty or has white space at an end"] += 1
            return False
        return self.fits_a_line(item)

    def quad(self, word: Word) -> Points:
        """For a format that has no polygons."""
        if word.polygon is not None:
            self.notes["curved words have a four-cornered box in place of their outline"] += 1
        return word.quad

    def only_readable(self, item: Item, meta: Meta) -> list[Word]:
        """For a format that cannot ignore a word, or hold an image with none.

        Ignored words are painted out of `item`, or a detector would learn that they are no text.
        """
        words = [word for word in meta.words if not word.ignore]
        if not words:
            self.left_out["the image has no readable word"] += 1
        elif ignored := [word for word in meta.words if word.ignore]:
            try:
                image = painted_out(item.record.image, ignored, words)
            except ValueError:
                self.left_out["its image does not decode"] += 1
                return []
            item.record = item.record._replace(image=image)
            self.notes["ignored words were painted out"] += len(ignored)
        return words


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


@contextmanager
def json_members(file: BinaryIO, opening: bytes, closing: bytes) -> Iterator[Callable[..., None]]:
    """Streams a JSON list, as `add(value)`, or an object, as `add(key, value)`."""
    comma = b""

    def add(*parts: Any) -> None:
        nonlocal comma
        file.write(comma + b":".join(map(to_json, parts)))
        comma = b",\n"

    file.write(opening)
    yield add
    file.write(closing)
