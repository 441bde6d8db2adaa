"""What `check` found, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import orjson

from synthgen.files import legible
from synthgen.sample import Kind

_EXAMPLES, _SHOWN, _LONGEST_EXAMPLE = 3, 40, 500


@dataclass
class Finding:
    what: str
    count: int = 0
    examples: list[str] = field(default_factory=list)
    """The first few samples. There are none for a fault of the whole set."""

    def __str__(self) -> str:
        if not self.examples:
            return self.what
        return f"{self.count:,} {self.what} (such as {'; '.join(self.examples)})"


class Findings(dict[str, Finding]):
    def add(self, what: str, example: str = "") -> None:
        finding = self.setdefault(what, Finding(what))
        finding.count += 1
        example = example and legible(example)[:_LONGEST_EXAMPLE]
        if example and len(finding.examples) < _EXAMPLES and example not in finding.examples:
            finding.examples.append(example)


@dataclass
class Checked:
    path: Path
    kind: Kind
    samples: int
    charset: frozenset[str]
    """What the labels are compared with; it may be empty."""
    faults: Findings = field(default_factory=Findings)
    warnings: Findings = field(default_factory=Findings)
    characters: Counter[str] = field(default_factory=Counter)
    """How often each code point occurs, white space aside."""
    samples_outside_charset: int = 0

    @property
    def ok(self) -> bool:
        return not self.faults

    @property
    def missing(self) -> list[str]:
        """The charset's characters that no label has."""
        return sorted(self.charset - set(self.characters))

    @property
    def outside(self) -> list[str]:
        """The labels' characters that the charset lacks."""
        return sorted(set(self.characters) - self.charset) if self.charset else []

    @property
    def coverage(self) -> float | None:
        return 1 - len(self.missing) / len(self.charset) if self.charset else None

    def count_characters(self, label: str) -> None:
        letters = "".join(label.split())
        self.characters.update(letters)
        if self.charset and not self.charset.issuperset(letters):
            self.samples_outside_charset += 1

    def to_json(self) -> str:
        charset = {
            "size": len(self.charset),
            "coverage": self.coverage,
            "missing": self.missing,
            "outside": self.outside,
            "samples_outside": self.samples_outside_charset,
        }
        summary = {
            "ok": self.ok,
            "kind": self.kind,
            "samples": self.samples,
            "faults": list(map(asdict, self.faults.values())),
            "warnings": list(map(asdict, self.warnings.values())),
            "characters": dict(self.characters.most_common()),
            "charset": charset if self.charset else None,
        }
        return orjson.dumps(summary, option=orjson.OPT_INDENT_2).decode()

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        verdict = "no faults" if self.ok else "FAULTY"
        yield f"{legible(self.path)}: {self.samples:,} {self.kind}, {verdict}"
        yield from (f"fault: {finding}" for finding in self.faults.values())
        yield from (f"warning: {finding}" for finding in self.warnings.values())
        if rarest := self.characters.most_common()[:-9:-1]:
            counts = ", ".join(f"{printable(char)} {count:,}" for char, count in rarest)
            yield f"characters: {len(self.characters):,} different; the rarest are {counts}"
        if self.charset:
            found = len(self.charset) - len(self.missing)
            yield f"charset: {found:,} of {len(self.charset):,} occur ({self.coverage:.1%})"
        if self.missing:
            yield f"never seen: {_some(self.missing)}"
        if self.outside:
            where = f"in {self.samples_outside_charset:,} samples"
            yield f"outside the charset, {where}: {_some(self.outside)}"


def printable(char: str) -> str:
    return char if char.isprintable() else f"U+{ord(char):04X}"


def _some(chars: list[str]) -> str:
    more = f" and {len(chars) - _SHOWN:,} more" if len(chars) > _SHOWN else ""
    return " ".join(map(printable, chars[:_SHOWN])) + more
