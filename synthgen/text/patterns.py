"""Strings that match a regular expression, parsed by Python's own `re`."""

import re
import string
import warnings
from collections.abc import Callable, Iterator, Mapping
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from synthgen.errors import SynthgenError
from synthgen.recipe.text import LONGEST
from synthgen.rng import Rng

Maker = Callable[[Rng], str]

MOST_CLASS_MEMBERS = 2_000_000  # in all the ranges of a pattern
# How many repeats `*`, `+` and `{n,}` may add.
_OPEN_REPEATS = 8
# What `.`, `[^...]` and `\D` choose from.
_PRINTABLE = string.ascii_letters + string.digits + string.punctuation
_CATEGORIES = {"DIGIT": string.digits, "WORD": _PRINTABLE[:62] + "_", "SPACE": " "}
_MISTAKES = (re.error, ValueError, OverflowError, RecursionError)
_REFUSED = {
    "ASSERT": "look-around",
    "ASSERT_NOT": "look-around",
    "FAILURE": "look-around",
    "AT": "a word boundary",
    "GROUPREF": "a back-reference",
    "GROUPREF_EXISTS": "a back-reference",
}


def compile_pattern(pattern: str, slots: Mapping[str, Maker] | None = None) -> Maker:
    """A function that writes matches. A character that is a key of `slots` stands for its maker."""
    try:
        nodes = _parse(pattern)
        if _longest(nodes) > LONGEST:
            raise ValueError(f"a match could be longer than {LONGEST} characters")
        return _sequence(nodes, slots or {})
    except _MISTAKES as error:
        raise SynthgenError(f"text.patterns: {pattern:.80}: {error}") from None


def class_members(pattern: str) -> str:
    """The characters of a class such as `[A-Z0-9]`."""
    try:
        ((kind, value),) = _parse(pattern)
        return _members(value if kind.name == "IN" else [(kind, value)])
    except _MISTAKES:
        raise SynthgenError(
            f"text.charset: {pattern:.80} is not a class such as [A-Z0-9]"
        ) from None


def _parse(pattern: str) -> Any:
    if re.search(r"\[\[:[a-z]+:]", pattern):
        raise ValueError("Python has no classes such as [[:alpha:]]; write [A-Za-z]")
    with warnings.catch_warnings(action="ignore"):  # on syntax that a later Python may change
        nodes = _parser.parse(pattern)
    if nodes.state.flags != re.UNICODE:
        raise ValueError("flags are not supported")
    if sum(_range_sizes(nodes)) > MOST_CLASS_MEMBERS:
        raise ValueError(f"its classes hold over {MOST_CLASS_MEMBERS:,} characters in all")
    return nodes


def _parts(kind: Any, value: Any) -> list[Any]:
    """The sequences of nodes inside a node."""
    if kind.name == "BRANCH":
        return list(value[1])
    return [value[-1]] if kind.name in ("SUBPATTERN", "MAX_REPEAT", "MIN_REPEAT") else []


def _range_sizes(nodes: Any) -> Iterator[int]:
    for kind, value in nodes:
        if kind.name == "IN":
            yield from (ends[1] - ends[0] for member, ends in value if member.name == "RANGE")
        for part in _parts(kind, value):
            yield from _range_sizes(part)


def _longest(nodes: Any) -> int:
    """An empty part counts as a character, since it too takes time to repeat."""
    total = 0
    for kind, value in nodes:
        repeats = _repeats(value)[1] if kind.name in ("MAX_REPEAT", "MIN_REPEAT") else 1
        total += repeats * max([kind.name != "AT", *map(_longest, _parts(kind, value))])
    return total


def _repeats(value: Any) -> tuple[int, int]:
    low, high, _ = value
    return low, low + _OPEN_REPEATS if high == _parser.MAXREPEAT else high


def _sequence(nodes: Any, slots: Mapping[str, Maker]) -> Maker:
    if all(kind.name == "LITERAL" and chr(value) not in slots for kind, value in nodes):
        literal = "".join(chr(value) for _, value in nodes)
        return lambda rng: literal
    parts = [_node(kind, value, slots) for kind, value in nodes]
    return parts[0] if len(parts) == 1 else lambda rng: "".join([part(rng) for part in parts])


def _node(kind: Any, value: Any, slots: Mapping[str, Maker]) -> Maker:
    match kind.name:
        case "LITERAL":
            char = chr(value)
            return slots.get(char, lambda rng: char)
        case "IN" | "ANY" | "NOT_LITERAL":
            chars = _members(value if kind.name == "IN" else [(kind, value)])
            if slots.keys().isdisjoint(chars):
                return lambda rng: rng.pick(chars)
            # The parser turns alternatives of one character each into a class.
            return _any_of([_node(_parser.LITERAL, ord(char), slots) for char in chars])
        case "BRANCH":
            return _any_of([_sequence(branch, slots) for branch in value[1]])
        case "SUBPATTERN" if not (value[1] or value[2]):
            return _sequence(value[3], slots)
        case "MAX_REPEAT" | "MIN_REPEAT":
            (low, high), part = _repeats(value), _sequence(value[2], slots)
            return lambda rng: "".join([part(rng) for _ in range(low + rng.below(high - low + 1))])
        case "AT" if "BOUNDARY" not in value.name:
            return lambda rng: ""
    raise ValueError(f"{_REFUSED.get(kind.name, 'this kind of group')} is not supported")


def _any_of(makers: list[Maker]) -> Maker:
    return lambda rng: rng.pick(makers)(rng)


def _members(items: Any) -> str:
    chars: set[str] = set()
    for kind, value in items:
        match kind.name:
            case "LITERAL":
                chars.add(chr(value))
            case "RANGE":
                chars.update(map(chr, range(value[0], value[1] + 1)))
            case "CATEGORY":
                listed = set(_CATEGORIES[value.name.rpartition("_")[2]])
                chars |= set(_PRINTABLE) - listed if "NOT" in value.name else listed
            case "ANY" | "NOT_LITERAL":
                chars.update(char for char in _PRINTABLE if ord(char) != value)
    if items[0][0].name == "NEGATE":
        chars = set(_PRINTABLE) - chars
    if not chars:
        raise ValueError("a class holds no characters")
    return "".join(sorted(chars))
