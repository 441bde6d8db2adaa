"""What Unicode says about a piece of text: clusters, scripts, direction and line breaks."""

import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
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
SUFFIX_SPACE = "\u202f"  # Mongolian has it inside a word, before a suffix.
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
    script = "Mong" if text == SUFFIX_SPACE else icu.Script.getScript(ord(text[0])).getShortName()
    return Cluster(
        text,
        "" if script in ("Zyyy", "Zinh", "Zzzz") else "CJK" if script in _CJK else script,
        bool(_VISIBLE.search(text)),
        text.isspace() and text != SUFFIX_SPACE,
        unicodedata.bidirectional(text[0]) in ("R", "AL", "AN", "RLE", "RLO", "RLI"),
        icu.Char.getIntPropertyValue(ord(text[0]), icu.UProperty.VERTICAL_ORIENTATION),
    )


def split_clusters(text: str) -> list[Cluster]:
    return list(map(_describe, text if text.isascii() else _GRAPHEME.findall(text)))


def scripts_of(text: str) -> set[str]:
    if text.isascii():
        return {"Latn"} if text.lower() != text.upper() else set()
    return {cluster.script for cluster in map(_describe, text)} - {""}


def undrawn_part(text: str, one_face_draws: Callable[[str], object]) -> str:
    """The first cluster or joined word that no single face draws; empty if there is none."""
    if one_face_draws(text := text.replace("\n", " ")):
        return ""
    for script, members in groupby(split_clusters(text), lambda cluster: cluster.script):
        texts = [cluster.text for cluster in members]
        if not one_face_draws(whole := "".join(texts)):
            for part in [whole] if script in JOINED else texts:
                if not one_face_draws(part):
                    return part
    return ""


def reads_right_to_left(text: str) -> bool:
    """By its first letter, as a text editor would show it."""
    return not text.isascii() and icu.Bidi.getBaseDirection(text) == icu.UBiDiDirection.RTL


def visual_order(text: str, rtl: bool, mirrored: bool = False) -> str:
    """The code points from left to right as they are shown, with brackets `mirrored` or not."""
    if not text:
        return text
    bidi, units = icu.Bidi(), icu.UnicodeString(text)
    bidi.setPara(units, int(rtl))
    return str(bidi.writeReordered(icu.Bidi.DO_MIRRORING if mirrored else 0))


def visual_runs(clusters: list[Cluster], rtl: bool) -> list[Run]:
    """The runs of one line, from left to right."""
    named = [cluster.script for cluster in clusters if cluster.script]
    script = named[0] if named else ""
    mixed = rtl or any([cluster.bidi for cluster in clusters])  # noqa: C419
    if clusters and not mixed and named.count(script) == len(named):
        return [Run(0, len(clusters), script, False)]
    scripts = [script := cluster.script or script for cluster in clusters]
    levels, places = _bidi(clusters, rtl) if mixed else ([0] * len(clusters), range(len(clusters)))
    runs, start = [], 0
    for (script, level), members in groupby(zip(scripts, levels, strict=True)):
        end = start + len(list(members))
        runs.append(Run(start, end, script, level % 2 == 1))
        start = end
    return sorted(runs, key=lambda run: places[run.start])


def _bidi(clusters: list[Cluster], rtl: bool) -> tuple[list[int], list[int]]:
    """Each cluster's embedding level, and its place from the left."""
    bidi, text = icu.Bidi(), icu.UnicodeString("".join(cluster.text for cluster in clusters))
    bidi.setPara(text, int(rtl))
    lengths = (len(cluster.text.encode("utf-16-le")) // 2 for cluster in clusters[:-1])
    offsets = [0, *accumulate(lengths)]
    return list(map(bidi.getLevelAt, offsets)), list(map(bidi.getVisualIndex, offsets))


def wrap(text: str, lang: str, lines: int) -> str:
    """`text` on up to `lines` lines of about one length, broken where its script allows."""
    if lines == 1 or "\n" in text:
        return text
    # Korean may break inside a word, but signs seldom do.
    locale = icu.Locale("ko@lw=phrase" if lang == "ko" else lang)
    units, breaker = icu.UnicodeString(text), icu.BreakIterator.createLineInstance(locale)
    breaker.setText(units)
    breaks = [0, *breaker]
    targets = (len(units) * line / lines for line in range(lines + 1))
    cuts = sorted({min(breaks, key=lambda at: abs(at - target)) for target in targets})
    parts = (str(units[start:end]).strip() for start, end in pairwise(cuts))
    return "\n".join(part for part in parts if _VISIBLE.search(part))
