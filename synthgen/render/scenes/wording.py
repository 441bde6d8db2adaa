"""Chooses the text of a sign to suit its room, by rough measures, before any is typeset."""

import math

from synthgen.errors import Rejected
from synthgen.recipe.kinds import SceneSettings
from synthgen.render.scenes.placement import NO_ROOM
from synthgen.render.scenes.spot import Spot
from synthgen.rng import Rng
from synthgen.text.source import Unit
from synthgen.text.writer import Text, Writer
from synthgen.typeset.clusters import scripts_of, wrap
from synthgen.typeset.style import detail_of

_TRIES, _SHRINK_PER_TRY = 8, 0.75
_MOST_LISTED = 5  # lines
_SHORTEST_LINE = 6  # ems
_COLUMNS = 20, 16, 13, 11  # ems: the widths that a paragraph tries
# In lines and ems: with less, a draw would be wasted.
_LEAST_ROOM = {"word": (1, 2.5), "line": (1, 6), "paragraph": (1, _COLUMNS[-1])}
# About the ems that a letter, a Chinese character and a line take.
_PITCH, _DENSE_PITCH, _LINE = 0.62, 1.05, 1.2


def rough_width(string: str) -> float:
    dense = not string.isascii() and "CJK" in scripts_of(string)
    return len(string) * (_DENSE_PITCH if dense else _PITCH)


class Wording:
    def __init__(
        self,
        writer: Writer,
        rng: Rng,
        settings: SceneSettings,
        spot: Spot,
        margins: tuple[float, float],
    ) -> None:
        self._writer, self._rng, self._settings = writer, rng, settings
        self._spot, self._margins = spot, margins
        self._scale, self._width, self._lines = 1.0, 0.0, 0

    def text(self, least: float) -> Text:
        """Text, broken into lines, for `least` times the spot's size or more."""
        for tries in range(_TRIES):
            self._scale = max(least, _SHRINK_PER_TRY**tries)
            if tries % 3 == 0:  # Smaller letters are tried before shorter text.
                unit = self._unit(self._rng.random() ** (1 / (1 + tries**2 / 12)))
            if not self.has_room(*_LEAST_ROOM[unit]):
                if tries < _TRIES - 2:
                    continue
                unit = "word"
            text = self._draw(unit)
            self._scale = max(least * detail_of(scripts_of(text.string)), self._scale)
            if string := (self._add_start if unit == "paragraph" else self._add)(text):
                break
        else:
            raise Rejected(NO_ROOM)
        if self._rng.chance(self._settings.listed):
            misses = 0
            while misses < 2 and self._lines < _MOST_LISTED and self.has_room(1):
                more = self._draw("line" if self.has_room(1, 7) else "word")
                if more.lang == text.lang and (rows := self._add(more)):
                    string += f"\n{rows}"
                else:
                    misses += 1
        return Text(string, text.lang)

    def has_room(self, lines: int, width: float = 0) -> bool:
        """For so many more lines, of this width if it is more than that of the others."""
        across = max(width, self._width) + self._margins[0]
        down = (self._lines + lines) * _LINE - 0.3 + self._margins[1]
        return bool(self._spot.room_for(across * self._scale, down * self._scale))

    def _unit(self, draw: float) -> Unit:
        """The higher `draw`, from 0 to 1, the shorter."""
        paragraph, line = self._settings.paragraph, self._settings.line
        return "paragraph" if draw < paragraph else "line" if draw < paragraph + line else "word"

    def _draw(self, unit: Unit) -> Text:
        return self._writer.draw(self._rng, self._rng.below(2**30), unit)

    def _add_start(self, text: Text) -> str:
        """As `_add`, but keeps only as many lines as there is room for."""
        for column in _COLUMNS[self._rng.below(2) :]:
            if self.has_room(1, column):
                lines = math.ceil(rough_width(text.string) / (0.9 * column))
                rows = wrap(text.string, text.lang, lines).split("\n")[:_MOST_LISTED]
                while rows and not self.has_room(len(rows), max(map(rough_width, rows))):
                    rows.pop()
                return self._take(rows)
        return ""

    def _take(self, rows: list[str]) -> str:
        self._width = max([self._width, *map(rough_width, rows)])
        self._lines += len(rows)
        return "\n".join(rows)

    def _add(self, text: Text) -> str:
        """Takes room for `text` and returns it in lines; empty if it has none."""
        length = rough_width(text.string)
        # Words side by side teach a detector to part them, so lines are kept long.
        most = max(int(length / _SHORTEST_LINE), 1)
        wished = round(math.sqrt(length / self._rng.within((4, 14))))
        for lines in dict.fromkeys(min(max(wished + change, 1), most) for change in (0, 1, -1)):
            if self.has_room(lines, length / lines):
                rows = wrap(text.string, text.lang, lines).split("\n")
                if self.has_room(len(rows), max(map(rough_width, rows))):
                    return self._take(rows)
        return ""
