"""What every source of text has in common."""

from dataclasses import dataclass
from typing import Literal

from synthgen.recipe.text import Case, TextSettings
from synthgen.rng import Rng
from synthgen.text.chance import Weighted
from synthgen.text.rules import Rules

Unit = Literal["word", "line", "paragraph"]


@dataclass(frozen=True)
class Context:
    """What a source is made from."""

    settings: TextSettings
    lang: str
    rules: Rules


class Source:
    """Proposes strings. The writer sets their case, and asks again if one breaks the rules.

    Subclass it and register the class in the entry-point group `synthgen.text_sources`.
    """

    cases: Weighted[Case] = Weighted([("keep", 1)])
    """Used unless the settings give `case`."""
    fingerprint = ""
    """Changes when the source's data does."""
    is_clean = False
    """Whether its strings are already as `clean.clean` would leave them."""

    def __init__(self, context: Context) -> None:
        self.lang = context.lang
        self.rules = context.rules
        if context.settings.case:
            self.cases = Weighted(context.settings.case.items())

    def write(self, rng: Rng, unit: Unit) -> str:
        """A string that depends on nothing but `rng`, `unit` and the context."""
        raise NotImplementedError

    def language(self, string: str) -> str:
        return self.lang

    def characters(self) -> frozenset[str]:
        """For balancing: the characters that `write_with` can be asked for."""
        return frozenset()

    def write_with(self, rng: Rng, unit: Unit, char: str) -> str:
        """For balancing: a string that holds `char`."""
        raise NotImplementedError
