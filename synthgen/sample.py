"""A picture with its labels. Crops and scenes share one shape."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np
import orjson

from synthgen.geometry import Image, Mask, Matrix, Points

Direction = Literal["ltr", "rtl", "ttb"]
Kind = Literal["words", "scenes"]


@dataclass(slots=True)
class Char:
    """One visible grapheme cluster."""

    text: str
    quad: Points


@dataclass(slots=True)
class Word:
    text: str
    quad: Points
    """4 x 2 pixels, clockwise on screen from the text's own top left."""
    ignore: bool = False
    line: int | None = None
    lang: str | None = None
    font: str | None = None
    chars: list[Char] = field(default_factory=list)
    polygon: Points | None = None
    """Of a curved word: along its top, then back along its bottom."""


@dataclass(slots=True)
class Line:
    text: str
    quad: Points
    direction: Direction = "ltr"


@dataclass(slots=True)
class Background:
    file: str
    to_image: Matrix
    """From the photo's upright pixels to the sample's."""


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
            "words": [_word_to_json(word) for word in self.words],
        }
        return Record(
            self.encoded,
            self.label.encode(),
            orjson.dumps(meta, option=orjson.OPT_SERIALIZE_NUMPY),
            None if self.mask is None else cv2.imencode(".png", self.mask)[1].tobytes(),
        )

    @classmethod
    def from_record(cls, record: Record) -> "Sample":
        meta = orjson.loads(record.meta)
        photo = meta["background"]
        return cls(
            record.image,
            record.label.decode(),
            meta["width"],
            meta["height"],
            [Line(ln["text"], _points(ln["quad"]), ln["direction"]) for ln in meta["lines"]],
            [_word_from_json(word) for word in meta["words"]],
            Background(photo["file"], _points(photo["to_image"])) if photo else None,
            None if record.mask is None else decode(record.mask, cv2.IMREAD_GRAYSCALE),
        )


def decode(encoded: bytes, mode: int) -> Image:
    pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), mode) if encoded else None
    if pixels is None:
        raise ValueError("the image does not decode")
    return pixels


def _points(rows: Any) -> Points:
    return np.array(rows, np.float64)


def _word_to_json(word: Word) -> dict[str, Any]:
    fields = {
        "text": word.text,
        "quad": word.quad,
        "ignore": word.ignore,
        "line": word.line,
        "lang": word.lang,
        "font": word.font,
        "chars": word.chars,
    }
    if word.polygon is not None:
        fields["polygon"] = word.polygon
    return fields


def _word_from_json(word: dict[str, Any]) -> Word:
    return Word(
        word["text"],
        _points(word["quad"]),
        word["ignore"],
        word["line"],
        word["lang"],
        word["font"],
        [Char(char["text"], _points(char["quad"])) for char in word["chars"]],
        _points(word["polygon"]) if "polygon" in word else None,
    )
