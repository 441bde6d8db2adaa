"""What Unicode says about a piece of text: clusters, scripts, direction and line breaks."""

import unicodedata
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import icu
import regex

_GRAPHEME = regex.compile(r"\X")
_VISIBLE = regex.compile(r"[^\s\p{Default_Ignorable_Code_Point}]")
_CJK = frozenset({"Hani", "Hira", "Kana", "Hang", "Bopo"})
ALPHABETS = frozenset({"Latn", "Cyrl", "Grek", "Armn", "Geor"})
# Letters join or hang from a headline, so nothing may come between them.
JOINED = frozenset(
    {"Arab", "Syrc", "Nkoo", "Adlm", "Mand", "Rohg", "Mong", "Phag", "Deva", "Beng", "Guru", "Tibt"}
)
# Unicode's Vertical_Orientation property, as ICU numbers it.
ROTATED, TRANSFORMED_OR_ROTATED = 0, 1


class Cluster(NamedTuple):
    text: str
    script: str
    """ISO 15924, "CJK" for the scripts that mix freely, or "" for digits and punctuation."""
    visible: bool
    space: bool
    bidi: bool
    """Whether it can make a line run in two directions."""
    orientation: int


class Run(NamedTuple):
    """Clusters `start` to `end`, which share a script and a direction."""

    start: int
    end: int
    script: str
    rtl: bool


@lru_cache(maxsize=1 << 15)
def _describe(text: str) -> Cluster:
    script = icu.Script.getScript(ord(text[0])).getShortName()
    return Cluster(
        text,
        "" if script in ("Zyyy", "Zinh", "Zzzz") else "CJK" if script in _CJK else script,
        bool(_VISIBLE.search(text)),
        text.isspace(),
        unicodedata.bidirectional(text[0]) in ("R", "AL", "AN", "RLE", "RLO", "RLI"),
        icu.Char.getIntPropertyValue(ord(text[0]), icu.UProperty.VERTICAL_ORIENTATION),
    )


def split_clusters(text: str) -> list[Cluster]:
    return list(map(_describe, _GRAPHEME.findall(text)))


def scripts_of(text: str) -> set[str]:
    return {_describe(char).script for char in text} - {""}


def reads_right_to_left(text: str) -> bool:
    """By its first letter, as a text editor would show it."""
    return bool(icu.Bidi.getBaseDirection(text) == icu.UBiDiDirection.RTL)


def visual_runs(clusters: list[Cluster], rtl: bool) -> list[Run]:
    """The runs of one line, from left to right."""
    script = next((cluster.script for cluster in clusters if cluster.script), "")
    scripts = [script := cluster.script or script for cluster in clusters]
    mixed = rtl or any(cluster.bidi for cluster in clusters)
    levels = _bidi_levels(clusters, rtl) if mixed else [0] * len(clusters)
    runs, run_levels, start = [], [], 0
    for (script, level), members in groupby(zip(scripts, levels, strict=True)):
        end = start + len(list(members))
        runs.append(Run(start, end, script, level % 2 == 1))
        run_levels.append(level)
        start = end
    return [runs[at] for at in icu.Bidi.reorderVisual(tuple(run_levels))] if mixed else runs


def _bidi_levels(clusters: list[Cluster], rtl: bool) -> list[int]:
    bidi = icu.Bidi()
    bidi.setPara(icu.UnicodeString("".join(cluster.text for cluster in clusters)), int(rtl))
    levels, offset = [], 0
    for cluster in clusters:
        levels.append(bidi.getLevelAt(offset))
        offset += len(cluster.text.encode("utf-16-le")) // 2
    return levels


@lru_cache(maxsize=64)
def _line_breaker(lang: str) -> icu.BreakIterator:
    # Korean may break inside a word, but signs seldom do.
    return icu.BreakIterator.createLineInstance(
        icu.Locale("ko@lw=phrase" if lang == "ko" else lang)
    )


def wrap(text: str, lang: str, lines: int) -> str:
    """`text` on up to `lines` lines of about one length, broken where its script allows."""
    if lines == 1 or "\n" in text:
        return text
    units, breaker = icu.UnicodeString(text), _line_breaker(lang).clone()
    breaker.setText(units)
    breaks = [0, *breaker]
    targets = (len(units) * line / lines for line in range(lines + 1))
    cuts = sorted({min(breaks, key=lambda at: abs(at - target)) for target in targets})
    parts = (str(units[start:end]).strip() for start, end in zip(cuts, cuts[1:], strict=False))
    return "\n".join(part for part in parts if _VISIBLE.search(part))
