"""What a format's `read` is given: the files of a set."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from synthgen.datasets.sources import Files
from synthgen.errors import SynthgenError
from synthgen.photos import SUFFIXES

IMAGE_SUFFIX = rf"\.(?i:{'|'.join(sorted(suffix[1:] for suffix in SUFFIXES))}|p[bgp]m)"
is_image = re.compile(rf"{IMAGE_SUFFIX}\Z").search
_MOST_OPENED = 50  # files looked into for one format; some sets have one for every image
T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass
class Given:
    path: Path
    files: Files
    names: list[str]
    format: str | None
    """If the user named one."""
    warnings: list[str] = field(default_factory=list)

    def starting(self, names: list[str], suffixes: str, fits: Callable[[str], object]) -> list[str]:
        """Those with such a suffix whose opening `fits`."""
        candidates = matching(names, rf".*\.({suffixes})")[:_MOST_OPENED]
        return [name for name in candidates if fits(self.files.opening(name))]

    def only(self, found: list[str]) -> str:
        """A folder of several sets is never read as just one of them."""
        if len(found) > 1:
            raise SynthgenError(
                f"{self.path}: holds both {found[0]} and {found[1]}; give one of them"
            )
        return found[0]

    def one_folder(self, found: list[str]) -> list[str]:
        """As `only`, where each image has its own file: train/ and test/ are two sets."""
        self.only(sorted({f"{posixpath.dirname(name) or '.'}/" for name in found}))
        return found

    def json(self, name: str, schema: type[T]) -> T:
        return validated(schema, self.files.text(name), self.files.where(name))

    def image_folder(self, listing: str, paths: Sequence[str]) -> str:
        """Where a list's paths start: beside it, unless its first few are only found elsewhere."""
        home = posixpath.dirname(listing)
        above = posixpath.dirname(home)
        for folder in (home, posixpath.join(home, "images"), above):
            for path in paths[:5]:
                name = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
                if not name.startswith(("/", "..")) and self.files.has(name):
                    return folder
        return home

    def images_for(self, label_file: str, stem: str) -> list[str]:
        """Those of that stem: beside it if there are any, and in the same case if there are."""
        images, home = self._images.get(stem.lower(), []), posixpath.dirname(label_file)
        images = [name for name in images if posixpath.dirname(name) == home] or images
        return [name for name in images if stem_of(name) == stem] or images

    def paired(self, label_files: Sequence[tuple[str, str]]) -> list[str]:
        """The image of each (file, stem). One that is missing fails when it is asked for."""
        owners: dict[str, str] = {}
        for name, stem in label_files:
            missing = posixpath.join(posixpath.dirname(name), f"{stem}.jpg")
            image, *others = self.images_for(name, stem) or [missing]
            if others:
                raise SynthgenError(f"{self.files.where(name)}: fits both {image} and {others[0]}")
            if owners.setdefault(image, name) != name:
                raise SynthgenError(f"{self.path}: {owners[image]} and {name} label one image")
        folders = set(map(posixpath.dirname, owners))
        images = (name for names in self._images.values() for name in names)
        if spare := [n for n in images if n not in owners and posixpath.dirname(n) in folders]:
            self.warnings.append(f"{len(spare):,} images have no labels, such as {spare[0]}")
        return list(owners)

    @cached_property
    def _images(self) -> dict[str, list[str]]:
        images: dict[str, list[str]] = {}
        for name in sorted(filter(is_image, self.names)):
            images.setdefault(stem_of(name).lower(), []).append(name)
        return images


def matching(names: list[str], pattern: str) -> list[str]:
    """Those whose own name, without its folders, fits in any case."""
    fits = re.compile(pattern, re.IGNORECASE).fullmatch
    return [name for name in names if fits(name.rpartition("/")[2])]


def stem_of(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def in_number_order(name: str) -> tuple[str, int, str]:
    """A key that puts img_2 before img_10."""
    return posixpath.dirname(name), len(name), name.lower()


def validated(schema: type[T], json: str | bytes, where: str) -> T:
    try:
        value: T = _adapter(schema).validate_json(json)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        at = ".".join(map(str, first["loc"]))[:120]
        raise SynthgenError(f"{where}: {at and f'at {at}: '}{first['msg']}") from None
    return value


def two_readings(place: str, doubt: str, readings: dict[str, str]) -> SynthgenError:
    choices = ", or ".join(f"--format {name} if {case}" for name, case in readings.items())
    return SynthgenError(f"{place}: {doubt}; give {choices}")
