"""The lines of ICDAR's files of boxes. They come in several forms, which look much alike.

`Q,Latin,EXIT` could be a sign that says "Latin,EXIT", and `Q,1,500` could end in a fifth point.
So the form is decided from all the lines of a set.
"""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from synthgen.datasets.formats.common.given import two_readings
from synthgen.datasets.formats.common.listed import IGNORED, foreign_word
from synthgen.errors import SynthgenError
from synthgen.geometry import Points, corners
from synthgen.sample import Word

QUADS, POLYGONS, MLT, RCTW = FORMS = "icdar2015", "icdar-polygons", "mlt", "rctw"
SCRIPT = re.compile(
    r"(Arabic|Bangla|Bengali|Chinese|Cyrillic|Devanagari|English|Greek|Hebrew|Hindi|Japanese"
    r"|Korean|Latin|Mixed|None|null|Symbols|Thai) *,",
    re.IGNORECASE,
)
_NUMBER = r"[-+]?[0-9]{1,7}(?:\.[0-9]*+)?(?:[eE](?:-[0-9]++|\+0?[0-4]))?"
_QUAD = re.compile(r"\s*+,\s*+".join([f"({_NUMBER})"] * 8) + r"(?:\s*+,(.*))?")
# Text outside quotes is one word here, so that a damaged line of eight numbers is not misread.
_UPRIGHT = re.compile(r"[,\s]++".join([f"({_NUMBER})"] * 4) + r'(?:[,\s]++(".*"|[^,\s]*))?')
_FROM_A_SPREADSHEET = re.compile(rf'(?:"{_NUMBER}"([,;\t])|{_NUMBER}([;\t])){{8}}').match
_COORDINATE = re.compile(rf"\s*+(?!0[0-9]){_NUMBER}\s*+").fullmatch  # not the 000 of 1,000
_THOUSANDS = re.compile(r"[0-9]{1,3}(,[0-9]{3})+(?![0-9,])").match
_FLAG = re.compile(r"[01] *,").match
_FLAG_AND_WORD = re.compile(r"[01] *,(?![0-9])").match
_CTW = "####"  # before each text in SCUT-CTW1500


class BoxLine(NamedTuple):
    place: str
    quad: Points
    rest: str
    """All that follows the first four points."""


def is_box_line(line: str) -> bool:
    """Of a file whose name does not say so. YOLO's `0 0.5 0.5 0.2 0.1` is none."""
    line = _with_commas(line)
    return bool(_QUAD.fullmatch(line) or (_UPRIGHT.fullmatch(line) and re.search('[",]', line)))


def split_line(place: str, line: str) -> BoxLine:
    line = _with_commas(line)
    if not (match := _QUAD.fullmatch(line) or _UPRIGHT.fullmatch(line)):
        raise SynthgenError(
            f'{place}: should be x1,y1,x2,y2,x3,y3,x4,y4,text or left, top, right, bottom, "text"'
        )
    *numbers, rest = match.groups("")
    values = np.array(numbers, np.float64)
    quad = values.reshape(4, 2) if len(values) == 8 else corners(tuple(values))
    return BoxLine(place, quad, rest.strip())


def _with_commas(line: str) -> str:
    if not (match := _FROM_A_SPREADSHEET(line := line.strip())) or len(line) > 100_000:
        return line
    *cells, last = filter(None, next(csv.reader([line], delimiter=match[1] or match[2])))
    return ",".join((*cells, written(last, False)))


def read_words(lines: Sequence[BoxLine], format: str | None) -> list[Word]:
    """A word for each line of a whole set. Any other `format` than a form settles only doubts."""
    form = format if format in FORMS else _form(lines, sure=format is not None)
    if form == POLYGONS:
        return _polygons(lines)
    if form == QUADS:
        return [foreign_word(unquoted(line.rest), line.quad) for line in lines]
    words = []
    for place, quad, rest in lines:
        tag, comma, text = rest.partition(",")
        if rest != IGNORED and (not comma or (form == RCTW and not _FLAG(rest))):
            column = "script" if form == MLT else "0 or 1"
            raise SynthgenError(f"{place}: should be x1,y1,x2,y2,x3,y3,x4,y4,{column},text")
        hard = form == RCTW and tag.strip() == "1"
        words.append(foreign_word(unquoted(text if comma else rest), quad, hard))
    return words


def unquoted(text: str) -> str:
    """Inside quotes, ICDAR puts a backslash before a quote, and a spreadsheet doubles it."""
    text = text.strip()
    if not re.fullmatch('".*"', text):
        return text
    if re.fullmatch(r'(?:[^"\\]|"")*+', inner := text[1:-1]):
        return inner.replace('""', '"')
    return re.sub(r'\\([\\"])', r"\1", inner)


def written(text: str, among_polygons: bool) -> str:
    """In quotes only where it could be misread, since some trainers would keep them."""
    numbers, tail = _leading_numbers(text)
    doubtful = (
        text.startswith(('"', _CTW))
        or text != text.strip()
        or text.endswith(f",{IGNORED}")
        or SCRIPT.match(text)
        or _FLAG_AND_WORD(text)
        or len(numbers) >= (1 if among_polygons else 2 if tail else 4)
    )
    return '"' + re.sub(r'([\\"])', r"\\\1", text) + '"' if doubtful else text


def _form(lines: Sequence[BoxLine], sure: bool) -> str:
    texts = [line for line in lines if line.rest != IGNORED]
    padded = [line for line in texts if line.rest.endswith(",")]
    if not sure and len(padded) > max(len(texts) / 2, 1):
        raise SynthgenError(
            f"{padded[0].place}: most lines end in a comma; remove the empty column, "
            "or give --format icdar if the pictures show those commas"
        )
    scripts = [line for line in texts if SCRIPT.match(line.rest)]
    flagged = [line for line in texts if _FLAG_AND_WORD(line.rest)]
    if scripts and len(scripts) == len(texts):
        return MLT
    if flagged and all(_FLAG(line.rest) for line in texts):
        return RCTW
    outlines = []
    for line in lines:
        numbers, tail = _leading_numbers(line.rest)
        if len(numbers) < (2 if tail else 4):
            continue
        points = _points(line, numbers, len(numbers) // 2)
        if tail and not tail[0].isdigit() and (len(numbers) >= 4 or _closes(points)):
            return POLYGONS
        if len(numbers) >= 4 and _closes(points) and shapely.Polygon(points).is_valid:
            outlines.append(line)
    # A detector's results have no words to go by, but at most a confidence.
    wordless = outlines and not any(_leading_numbers(line.rest)[1] for line in texts)
    if wordless or 2 * len(outlines) > len(texts):
        return POLYGONS
    if not sure:
        _refuse_doubts(texts, outlines, scripts, flagged)
    return QUADS


def _refuse_doubts(
    texts: list[BoxLine], outlines: list[BoxLine], scripts: list[BoxLine], flagged: list[BoxLine]
) -> None:
    def doubt(line: BoxLine, form: str, case: str) -> SynthgenError:
        readings = {QUADS: "all of it is the text", form: case}
        return two_readings(line.place, f"four points, and then {line.rest[:40]!r}", readings)

    if outlines:
        raise doubt(outlines[0], POLYGONS, "it starts with more points")
    if 2 * len(flagged) >= len(texts) and flagged:
        raise doubt(flagged[0], RCTW, "a 1 marks a difficult word")
    tagged = [line for line in texts if re.match(r'[^",]+,.', line.rest)]
    tags = {line.rest.partition(",")[0] for line in tagged}
    hidden = [line for line in tagged if line.rest.endswith(f",{IGNORED}")]
    # The same few words before every text, with different things after them.
    recurring = len(tagged) == len(texts) and len(tags) < len({line.rest for line in tagged})
    recurring &= not any(tag[-1].isdigit() for tag in tags)
    if hidden or recurring or (scripts and 2 * len(scripts) >= len(texts)):
        raise doubt((hidden or scripts or tagged)[0], MLT, "a script comes before the text")


def _polygons(lines: Sequence[BoxLine]) -> list[Word]:
    parts = [_leading_numbers(line.rest) for line in lines]
    has_text = any(tail not in ("", IGNORED) or len(numbers) % 2 for numbers, tail in parts)
    prefix = _CTW if all(tail.startswith(_CTW) for _, tail in parts) else ""
    words = []
    for line, (numbers, _) in zip(lines, parts, strict=True):
        cells = line.rest.split(",")
        pairs = max(len(numbers) - (has_text and len(cells) == len(numbers)), 0) // 2
        # The 12,345 of 12,345,678 is no point if it would lie far from the others.
        while (
            pairs
            and _THOUSANDS(",".join(cells[2 * pairs - 2 :]))
            and not _closes(_points(line, numbers, pairs))
        ):
            pairs -= 1
        text = unquoted(",".join(cells[2 * pairs :]).removeprefix(prefix))
        words.append(foreign_word(text, _points(line, numbers, pairs)))
    return words


def _leading_numbers(rest: str) -> tuple[list[str], str]:
    cells = rest.split(",")
    count = next((at for at, cell in enumerate(cells) if not _COORDINATE(cell)), len(cells))
    return cells[:count], ",".join(cells[count:]).strip()


def _points(line: BoxLine, numbers: list[str], pairs: int) -> Points:
    return np.vstack((line.quad, np.array(numbers[: 2 * pairs], np.float64).reshape(-1, 2)))


def _closes(points: Points) -> bool:
    """Whether the last point is about as near its neighbours as the others are to theirs."""
    steps = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)
    return bool(max(steps[0], steps[-1]) <= 1.5 * steps[1:-1].max())
