"""A sample's words for the formats of detectors, as plain numbers.

Making a `Sample`, with an array for each character, would take most of an export's time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from pydantic import Field, TypeAdapter

from synthgen.datasets.listed import FARTHEST

_Coordinate = Annotated[float, Field(gt=-FARTHEST, lt=FARTHEST)]
Point = tuple[_Coordinate, _Coordinate]
Quad = tuple[Point, Point, Point, Point]


@dataclass(slots=True)
class CharBox:
    text: str
    quad: Quad


@dataclass(slots=True)
class WordBox:
    text: str
    quad: Quad
    ignore: bool = False
    polygon: Annotated[list[Point], Field(min_length=3)] | None = None

    @property
    def outline(self) -> Sequence[Point]:
        return self.polygon or self.quad


@dataclass(slots=True)
class SpeltWord(WordBox):
    chars: tuple[CharBox, ...] = ()


W = TypeVar("W", bound=WordBox)


@dataclass(slots=True)
class Boxes(Generic[W]):
    width: int
    height: int
    words: list[W]


read_words = TypeAdapter(Boxes[WordBox]).validate_json
read_spelt_words = TypeAdapter(Boxes[SpeltWord]).validate_json


def flat(points: Sequence[Point]) -> list[float]:
    return [number for point in points for number in point]


def extent(points: Sequence[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def upright(left: float, top: float, right: float, bottom: float) -> Quad:
    return (left, top), (right, top), (right, bottom), (left, bottom)
