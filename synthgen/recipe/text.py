"""The `[text]` section: what to write."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import icu
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from synthgen.recipe.types import (
    BY_NAME,
    NO_ZEROS,
    Chance,
    IntSpan,
    Settings,
    Weight,
    Weights,
    within,
)

Case = Literal["keep", "upper", "title", "lower"]
CorpusFormat = Literal["lines", "counts", "prose"]

LONGEST = 1000


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _is_language_tag(tag: str) -> bool:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,5}", tag):
        return False
    try:
        icu.Locale.forLanguageTag(tag.replace("_", "-")).addLikelySubtags()
    except icu.ICUError:
        return False
    return True


def _language_tags(weights: dict[str, float]) -> dict[str, float]:
    tags = {}
    for tag, weight in weights.items():
        if not _is_language_tag(tag):
            raise ValueError(f"{tag!r:.40} is not a language tag such as en or zh-Hant")
        language, *rest = re.split("[-_]", tag)
        subtags = (part.title() if len(part) == 4 else part.upper() for part in rest)
        tags["-".join([language.lower(), *subtags])] = weight
    return tags


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("should be an encoding such as utf-8 or gb18030") from None
    return name


_LIST = BeforeValidator(_listed)


class TextSettings(Settings):
    """What to write."""

    lang: Annotated[dict[str, Weight], BY_NAME, AfterValidator(_language_tags), NO_ZEROS] = Field(
        default={}
    )
    """Languages and their weights, such as "en:3,zh:1". Empty: English, or that of the corpus."""
    corpus: Annotated[list[Path], _LIST] = Field(default=[])
    """Your own text, as files or folders of .txt files. It replaces all the bundled text."""
    corpus_weights: Annotated[list[Weight], _LIST] = Field(default=[])
    """One weight for each corpus. Empty: in proportion to their lines."""
    corpus_format: Annotated[list[CorpusFormat], _LIST] = Field(default=["lines"])
    """For all corpora or for each: lines (a label a line), counts (label TAB count) or prose."""
    encoding: Annotated[str, AfterValidator(_text_encoding)] = "utf-8"
    """The encoding of the corpus."""
    patterns: Annotated[list[str], _LIST] = Field(default=[])
    """Regular expressions to write matches of, such as '[A-Z]{2}[0-9]{4}'."""
    sources: Weights = Field(default={})
    """Weights of words, signs, prose, random, corpus and patterns. Empty: yours, else a mix."""
    frequency: Annotated[float, Field(ge=0, le=1)] = 0.68
    """How far bundled words follow their use: 0 draws all alike, 1 as often as in books."""
    length: Annotated[IntSpan, within(1, LONGEST)] = (1, 100)
    """Characters in a word or a line, spaces included."""
    case: Annotated[dict[Case, Weight], BY_NAME, NO_ZEROS] = Field(default={})
    """Weights of keep, upper, title and lower. Empty: bundled text varies and yours is kept."""
    charset: str = Field(default="", coerce_numbers_to_str=True)
    """Write only these: the characters, a class such as [A-Z0-9], or ascii, alnum, gb2312, big5."""
    charset_file: str = ""
    """A file whose characters are added to `charset`."""
    charset_encoding: Annotated[str, AfterValidator(lambda name: name and _text_encoding(name))] = (
        ""
    )
    """The encoding of `charset_file`. Empty: that of the corpus."""
    once: bool = False
    """Use each line of the corpus exactly once, in a shuffled order."""
    balance: Chance = 0.0
    """The share of samples that are made to hold the next character of the charset in turn."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        corpora = len(self.corpus)
        if self.corpus_weights and len(self.corpus_weights) != corpora:
            raise ValueError(
                f"corpus_weights has {len(self.corpus_weights)} weights, but corpus lists {corpora}"
            )
        if self.corpus_weights and not any(self.corpus_weights):
            raise ValueError("corpus_weights needs a weight above 0")
        if len(self.corpus_format) not in (1, corpora or 1):
            raise ValueError(
                f"corpus_format has {len(self.corpus_format)} formats, but corpus lists {corpora}"
            )
        for name, given in (("corpus", self.corpus), ("patterns", self.patterns)):
            if name in self.sources and not given:
                raise ValueError(f"sources gives {name} a weight, but {name} is empty")
        if self.once:
            if not self.corpus or "prose" in self.corpus_format:
                raise ValueError("once needs a corpus with a label on each line")
            if self.balance or self.patterns or self.corpus_weights:
                raise ValueError("once cannot go with balance, patterns or corpus_weights")
        return self
