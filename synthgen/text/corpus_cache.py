"""A corpus cleaned once into the cache, and read from there by every process."""

import csv
import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

from synthgen.errors import SynthgenError
from synthgen.files import cache_folder, digest, legible, replacing, stamp
from synthgen.fontbook.scripts import script_of
from synthgen.recipe.text import Case, CorpusFormat
from synthgen.text.case import recase
from synthgen.text.clean import read_chunks, squeeze
from synthgen.text.rules import NO_FONT, NO_ONE_FONT, Rules

_VERSION = 3
_CODE_POINTS = 0x110000
_CHUNK = 1 << 20
# About how many places are kept for each character, for balancing.
_PLACES = 200
_LARGEST_COUNT = 1e100  # Any number of them has a finite sum.
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_TOTAL = re.compile(r"(?i)(grand |sub)?total:?|sum:?|[合总總]计|[合總]計")
# A spreadsheet quotes every cell, or those that hold a comma, a tab or a quotation mark.
_QUOTED = re.compile(r'"(?:[^"]|"")*+"\t".*"|"(?=[^"]*(?:[,\t]|""))(?:[^"]|"")*+"\t.*')


@dataclass(frozen=True)
class Reading:
    """How the files of a corpus are read, and which lines are kept."""

    format: CorpusFormat
    encoding: str
    rules: Rules
    cases: tuple[Case, ...]
    lang: str


@dataclass
class Summary:
    fingerprint: str = ""
    lines: int = 0
    char_counts: dict[str, int] = field(default_factory=dict)
    notes: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For each kind of line worth telling about: how many, and where the first is."""
    lost_scripts: dict[str, int] = field(default_factory=dict)
    """How many lines were skipped for want of a font, by script."""
    sizes: list[int] = field(default_factory=list)

    def note(self, kind: str, where: Callable[[], str]) -> None:
        count, first = self.notes.get(kind) or (0, where())
        self.notes[kind] = (count + 1, first)


BLANK = "blank"
TABBED = "tabbed"


class CleanCorpus:
    """The usable lines of some files as UTF-8, with the offset of each."""

    def __init__(self, files: list[Path], reading: Reading) -> None:
        key = digest(
            _VERSION,
            [stamp(path) for path in files],
            (reading.format, reading.encoding, reading.cases, reading.lang),
            reading.rules.fingerprint,
        )
        self._stem = cache_folder("corpora") / key
        self.summary = self._cached() or self._build(files, reading)

    def _cached(self) -> Summary | None:
        """The summary, if every part is there and whole."""
        with suppress(FileNotFoundError, orjson.JSONDecodeError):
            summary = Summary(**orjson.loads(self._path("json").read_bytes()))
            if summary.sizes == self._sizes():
                return summary
        return None

    def _sizes(self) -> list[int]:
        return [self._path(part).stat().st_size for part in ("txt", "ends", "totals")]

    def _path(self, part: str) -> Path:
        return self._stem.with_suffix(f".{part}")

    def _read(self, part: str, start: int, end: int) -> bytes:
        # Not mapped: every page touched would count towards the memory of every worker.
        with open(f"{self._stem}.{part}", "rb", buffering=0) as file:  # noqa: PTH123
            file.seek(start)
            return file.read(end - start)

    @cached_property
    def size(self) -> int:
        return self._path("txt").stat().st_size

    def text(self, start: int, end: int) -> bytes:
        return self._read("txt", max(0, start), end)

    def line(self, number: int) -> str:
        ends = memoryview(self._read("ends", 8 * max(0, number - 1), 8 * (number + 1))).cast("q")
        return self.text(ends[0] if number else 0, ends[-1] - 1).decode()

    @cached_property
    def _ends(self) -> NDArray[np.int64]:
        """The offset just past each line's newline."""
        return np.asarray(np.memmap(self._path("ends"), np.int64, "r"))

    def line_at(self, offset: int) -> str:
        return self.line(int(self._ends.searchsorted(offset, "right")))

    @cached_property
    def _totals(self) -> NDArray[np.float64]:
        """The running total of the lines' counts, in the `counts` format."""
        return np.asarray(np.memmap(self._path("totals"), np.float64, "r"))

    def line_by_count(self, share: float) -> str:
        return self.line(int(self._totals.searchsorted(share * self._totals[-1])))

    def _build(self, files: list[Path], reading: Reading) -> Summary:
        summary, content = Summary(), hashlib.sha256(reading.format.encode())
        char_counts = np.zeros(_CODE_POINTS, np.int64)
        total = np.zeros(1)
        with (
            replacing(self._path("txt")) as text_path,
            replacing(self._path("ends")) as ends_path,
            replacing(self._path("totals")) as totals_path,
            text_path.open("wb") as text_file,
            ends_path.open("wb") as ends_file,
            totals_path.open("wb") as totals_file,
        ):
            for path in files:
                for lines, counts in _usable(path, reading, summary):
                    text = "\n".join(lines) + "\n"
                    data = text.encode()
                    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
                    ends_file.write((ends + text_file.tell()).astype(np.int64).tobytes())
                    text_file.write(data)
                    content.update(data)
                    if counts:
                        total = np.cumsum([total[-1], *counts])[1:]
                        totals_file.write(total.tobytes())
                    found = np.bincount(_code_points(text))
                    char_counts[: len(found)] += found
                    summary.lines += len(lines)
            totals_file.flush()
            with totals_path.open("rb") as totals:
                content.update(hashlib.file_digest(totals, "sha256").digest())
        summary.fingerprint = content.hexdigest()[:24]
        summary.char_counts = {
            chr(code): int(char_counts[code]) for code in np.flatnonzero(char_counts)
        }
        summary.sizes = self._sizes()
        with replacing(self._path("json")) as scratch:
            scratch.write_bytes(orjson.dumps(asdict(summary)))
        return summary

    @cached_property
    def _places(self) -> NDArray[np.int64]:
        """Two rows, sorted by the first: code points, and offsets at which they stand."""
        path = self._path("npy")
        with suppress(FileNotFoundError, EOFError, ValueError):  # missing, or cut short
            return np.asarray(np.load(path, mmap_mode="r"))
        with replacing(path) as scratch:
            np.save(scratch, self._sample_places())
        return np.asarray(np.load(path, mmap_mode="r"))

    def places(self, char: str) -> NDArray[np.int64]:
        """Some of the offsets of `char`: all of them, if it is rare."""
        codes, offsets = self._places
        start, end = np.searchsorted(codes, [ord(char), ord(char) + 1])
        return np.asarray(offsets[start:end])

    def _sample_places(self) -> NDArray[np.int64]:
        share = np.zeros(_CODE_POINTS)
        for char, count in self.summary.char_counts.items():
            share[ord(char)] = _PLACES / count
        random, found, start = np.random.default_rng(0), [], 0
        with self._path("txt").open("rb") as file:
            while data := b"".join(file.readlines(_CHUNK)):
                codes = _code_points(data.decode())
                offsets = start + np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 != 0x80)
                kept = random.random(len(codes)) < share[codes]
                found.append(np.stack([codes[kept], offsets[kept]]))
                start += len(data)
        places = np.concatenate(found, axis=1)
        return np.ascontiguousarray(places[:, np.argsort(places[0], kind="stable")], np.int64)


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.dtype("<u4"))


def _usable(
    path: Path, reading: Reading, summary: Summary
) -> Iterator[tuple[list[str], list[float]]]:
    """Batches of the lines to keep, with their counts if the format has them."""
    rules, number, line, total = reading.rules, 0, "", 0.0

    def place() -> str:
        return f"{legible(path)}:{number}"

    def place_and_fault() -> str:
        return f"{place()}: {rules.explain(recase(line, reading.cases[0], reading.lang))}"

    for chunk in read_chunks(path, reading.encoding, "--encoding"):
        lines, counts = [], []
        for raw in chunk:
            number += 1
            if not (line := squeeze(raw)):
                if reading.format != "prose":
                    summary.note(BLANK, place)
                continue
            if reading.format == "counts":
                line, count = _label_and_count(raw, place)
                if count == total > 0 and _TOTAL.fullmatch(line):
                    raise SynthgenError(
                        f"{place()}: {line} is the sum of the counts; delete the line"
                    )
                total += count
                if not count:
                    continue
            elif reading.format == "lines" and "\t" in raw.strip():
                summary.note(TABBED, place)
            # Prose is checked cut by cut, so that one odd character does not cost a paragraph.
            if reading.format != "prose" and not rules.fit(line, reading.cases, reading.lang):
                label = recase(line, reading.cases[0], reading.lang)
                summary.note(fault := rules.fault(label)[0], place_and_fault)
                if fault in (NO_FONT, NO_ONE_FONT):
                    script = script_of(rules.undrawn(label)[0])
                    summary.lost_scripts[script] = summary.lost_scripts.get(script, 0) + 1
                continue
            lines.append(line)
            if reading.format == "counts":
                counts.append(count)
        if lines:
            yield lines, counts


def _label_and_count(line: str, place: Callable[[], str]) -> tuple[str, float]:
    if line.startswith('"') and _QUOTED.fullmatch(line := line.rstrip()):
        line = "\t".join(next(csv.reader([line[: csv.field_size_limit()]], "excel-tab")))
    label, tab, digits = line.rstrip().rpartition("\t")
    if _POINT_OR_THOUSANDS.fullmatch(digits):
        raise SynthgenError(
            f"{place()}: the count {digits} is ambiguous; write {digits.replace('.', '')} "
            f"or {digits}0"
        )
    try:
        if tab and 0 <= (count := float(digits)) < _LARGEST_COUNT:
            return squeeze(label), count
    except ValueError:
        pass
    raise SynthgenError(f"{place()}: expected a label, a tab and a count, not {line[:40]!r}")
