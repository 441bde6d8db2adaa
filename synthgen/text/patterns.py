"""Strings that match a regular expression, parsed by Python's own `re`."""

import re
import string
from collections.abc import Callable, Mapping
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from synthgen.errors import SynthgenError
from synthgen.recipe.text import LONGEST
from synthgen.rng import Rng

Maker = Callable[[Rng], str]

# How many repeats `*`, `+` and `{n,}` may add.
_OPEN_REPEATS = 8
# What `.`, `[^...]` and `\D` choose from.
_PRINTABLE = string.ascii_letters + string.digits + string.punctuation
_CATEGORIES = {"DIGIT": string.digits, "WORD": _PRINTABLE[:62] + "_", "SPACE": " "}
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
        nodes = _parser.parse(pattern)
        if nodes.state.flags != re.UNICODE:
            raise ValueError("flags are not supported")
        if nodes.getwidth()[0] > LONGEST:
            raise ValueError(f"its matches are longer than {LONGEST} characters")
        return _sequence(nodes, slots or {}, LONGEST)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise SynthgenError(f"text.patterns: {pattern}: {error}") from None


def class_members(pattern: str) -> str:
    """The characters of a class such as `[A-Z0-9]`."""
    try:
        ((kind, value),) = _parser.parse(pattern)
        return _members(value if kind.name == "IN" else [(kind, value)])
    except (re.error, ValueError):
        raise SynthgenError(f"text.charset: {pattern} is not a class such as [A-Z0-9]") from None


def _sequence(nodes: Any, slots: Mapping[str, Maker], budget: int) -> Maker:
    if all(kind.name == "LITERAL" and chr(value) not in slots for kind, value in nodes):
        literal = "".join(chr(value) for _, value in nodes)
        return lambda rng: literal
    parts = [_node(kind, value, slots, budget) for kind, value in nodes]
    return parts[0] if len(parts) == 1 else lambda rng: "".join([part(rng) for part in parts])


def _node(kind: Any, value: Any, slots: Mapping[str, Maker], budget: int) -> Maker:
    match kind.name:
        case "LITERAL":
            char = chr(value)
            return slots.get(char, lambda rng: char)
        case "IN" | "ANY" | "NOT_LITERAL":
            chars = _members(value if kind.name == "IN" else [(kind, value)])
            if slots.keys().isdisjoint(chars):
                return lambda rng: rng.pick(chars)
            # The parser turns alternatives of one character each into a class.
            return _any_of([_node(_parser.LITERAL, ord(char), slots, budget) for char in chars])
        case "BRANCH":
            return _any_of([_sequence(branch, slots, budget) for branch in value[1]])
        case "SUBPATTERN" if not (value[1] or value[2]):
            return _sequence(value[3], slots, budget)
        case "MAX_REPEAT" | "MIN_REPEAT":
            low, high, nodes = value
            high = low + _OPEN_REPEATS if high == _parser.MAXREPEAT else high
            if high > budget:
                raise ValueError(
                    f"it repeats too often: a match holds {LONGEST} characters at most"
                )
            part = _sequence(nodes, slots, budget // max(high, 1))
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
