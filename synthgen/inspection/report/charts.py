"""Bar charts, each of one data set or of two side by side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from synthgen.inspection.findings import printable
from synthgen.inspection.report.survey import HEIGHTS, LONGEST, Survey

_CHARACTERS, _ROWS = 40, 12


def charts(surveys: Sequence[Survey], rejections: Mapping[str, int]) -> Iterator[str]:
    lengths = {n: f"{n}+" if n == LONGEST else str(n) for n in range(1, LONGEST + 1)}
    yield _chart("Length in characters", "columns", lengths, [s.lengths for s in surveys])
    heights = {step: f"{step}+" for step in HEIGHTS}
    yield _chart("Height in pixels", "columns", heights, [s.heights for s in surveys])

    characters = [survey.characters for survey in surveys]
    commonest = {char: printable(char) for char in _commonest(characters, _CHARACTERS)}
    title = f"Characters: the commonest of {len(characters[0]):,}"
    yield _chart(title, "columns wide", commonest, characters)
    if unseen := Counter({c: n for c, n in characters[-1].items() if c not in characters[0]}):
        listed = " ".join(printable(char) for char, _ in unseen.most_common(200))
        yield (
            f'<section class="wide"><h3>Only in the real set: {len(unseen):,} characters</h3>'
            f"<p>{escape(listed)}</p></section>"
        )

    for title, counts in (
        (f"Fonts: the commonest of {len(surveys[0].fonts):,}", surveys[0].fonts),
        (f"Rejections: {sum(rejections.values()):,} draws made again", Counter(rejections)),
    ):
        if counts:
            yield _chart(title, "rows", {key: key for key in _commonest([counts], _ROWS)}, [counts])


def _commonest(series: Sequence[Counter[str]], most: int) -> list[str]:
    shares: dict[str, float] = {}
    for counts in series:
        total = counts.total()
        for key, count in counts.items():
            shares[key] = shares.get(key, 0) + count / total
    return sorted(shares, key=shares.__getitem__, reverse=True)[:most]


def _chart(title: str, style: str, names: Mapping[Any, str], series: Sequence[Counter[Any]]) -> str:
    """Bars show shares of each set, so that sets of any two sizes compare."""
    totals = [counts.total() or 1 for counts in series]
    shares = {
        key: [c[key] / total for c, total in zip(series, totals, strict=True)] for key in names
    }
    tallest = max(map(max, shares.values()), default=0) or 1
    groups = []
    for key, name in names.items():
        bars = "".join(
            f'<i style="--size:{share / tallest:.1%}" title="{counts[key]:,} ({share:.1%})"></i>'
            for counts, share in zip(series, shares[key], strict=True)
        )
        count = f"<em>{series[0][key]:,}</em>" if style == "rows" else ""
        groups.append(f"<li><bdi>{escape(name)}</bdi><span>{bars}</span>{count}</li>")
    scale = "" if style == "rows" else f" <small>tallest bar {tallest:.1%}</small>"
    return f'<section class="{style}"><h3>{title}{scale}</h3><ol>{"".join(groups)}</ol></section>'
