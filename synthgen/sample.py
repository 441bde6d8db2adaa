"""A picture with its labels. Crops and scenes share one shape.

These classes are also the schema of the stored JSON, which is checked when it is read.
"""

from dataclasses import dataclass, field, fields
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple, Self

import cv2
import numpy as np
import orjson
from pydantic import AfterValidator, Field, GetPydanticSchema, PositiveInt, TypeAdapter

from synthgen.geometry import Image, Mask, Matrix, Points

Direction = Literal["ltr", "rtl", "ttb"]
Kind = Literal["words", "scenes"]
FARTHEST = 1e7  # pixels; no true coordinate comes near it


def stored_as(rows: Any) -> GetPydanticSchema:
    """Marks an array that JSON holds as `rows`."""
    return GetPydanticSchema(lambda _, build: build(Annotated[rows, AfterValidator(np.array)]))


Coordinate = Annotated[float, Field(gt=-FARTHEST, lt=FARTHEST)]
_Point = tuple[Coordinate, Coordinate]
_Row = tuple[float, float, float]
Quad = Annotated[Points, stored_as(tuple[_Point, _Point, _Point, _Point])]
Polygon = Annotated[Points, stored_as(Annotated[list[_Point], Field(min_length=3)])]


@dataclass(slots=True)
class Char:
    """One visible grapheme cluster."""

    text: str
    quad: Quad


@dataclass(slots=True)
class Word:
    text: str
    quad: Quad
    """4 x 2 pixels, clockwise on screen from the text's own top left."""
    ignore: bool = False
    line: int | None = None
    lang: str | None = None
    font: str | None = None
    chars: list[Char] = field(default_factory=list)
    polygon: Polygon | None = None
    """Of a curved word: along its top, then back along its bottom."""
    source: Literal["drawn", "rewritten", "photo"] | None = None
    """Of a scene's word."""


@dataclass(slots=True)
class Line:
    text: str
    quad: Quad
    direction: Direction = "ltr"


@dataclass(slots=True)
class Background:
    file: str
    to_image: Annotated[Matrix, stored_as(tuple[_Row, _Row, _Row])]
    """From the photo's upright pixels to the sample's."""


@dataclass(slots=True)
class Meta:
    """What is stored as JSON."""

    width: PositiveInt
    height: PositiveInt
    background: Background | None
    lines: list[Line]
    words: list[Word]

    @staticmethod
    def parse(stored: bytes) -> "Meta":
        """Raises ValueError if it is damaged."""
        meta = _schema().validate_json(stored, strict=True)
        if any(w.line is not None and not 0 <= w.line < len(meta.lines) for w in meta.words):
            raise ValueError("a word is on a line that does not exist")
        return meta


class Record(NamedTuple):
    """A sample as it is stored."""

    image: bytes
    label: bytes
    meta: bytes
    mask: bytes | None


@dataclass(slots=True)
class Sample:
    encoded: bytes = field(repr=False)
    """The picture as JPEG or PNG."""
    label: str
    width: int
    height: int
    lines: list[Line] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    background: Background | None = None
    mask: Mask | None = None

    @property
    def image(self) -> Image:
        """The picture, decoded: height x width x RGB."""
        return cv2.cvtColor(decode(self.encoded, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        return cv2.imencode(".png", decode(self.encoded, cv2.IMREAD_COLOR))[1].tobytes()

    def to_record(self) -> Record:
        meta = {
            "width": self.width,
            "height": self.height,
            "background": self.background,
            "lines": self.lines,
            "words": list(map(_stored_word, self.words)),
        }
        return Record(
            self.encoded,
            self.label.encode(),
            orjson.dumps(meta, option=orjson.OPT_SERIALIZE_NUMPY),
            None if self.mask is None else cv2.imencode(".png", self.mask)[1].tobytes(),
        )

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Raises ValueError if it is damaged."""
        meta = Meta.parse(record.meta)
        return cls(
            record.image,
            record.label.decode(),
            meta.width,
            meta.height,
            meta.lines,
            meta.words,
            meta.background,
            None if record.mask is None else decode(record.mask, cv2.IMREAD_GRAYSCALE),
        )


def decode(encoded: bytes, mode: int) -> Image:
    pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), mode) if encoded else None
    if pixels is None:
        raise ValueError("the image does not decode")
    return pixels


@cache
def _schema() -> TypeAdapter[Meta]:
    return TypeAdapter(Meta)


_WORD_FIELDS = [each.name for each in fields(Word)]
_word_values = attrgetter(*_WORD_FIELDS)


def _stored_word(word: Word) -> dict[str, Any]:
    stored = dict(zip(_WORD_FIELDS, _word_values(word), strict=False))
    # orjson takes several times as long over a class with slots, and characters are many.
    stored["chars"] = [{"text": char.text, "quad": char.quad} for char in word.chars]
    for name in ("polygon", "source"):
        if stored[name] is None:
            del stored[name]
    return stored
