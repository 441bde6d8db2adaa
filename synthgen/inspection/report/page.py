"""Puts the page together."""

import re
from html import escape
from pathlib import Path
from string import Template

import tomli_w

from synthgen.datasets.dataset import Dataset
from synthgen.datasets.reading import open_data
from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.inspection.report.charts import charts
from synthgen.inspection.report.gallery import gallery
from synthgen.inspection.report.privacy import with_names_for_paths
from synthgen.inspection.report.survey import Survey

MOST_SHOWN = 1000
_SHOWN = {"words": 100, "scenes": 12}


def write_report(
    data: str | Path,
    out: str | Path,
    real: str | Path | None = None,
    n: int | None = None,
    format: str | None = None,
) -> None:
    """Writes a page with `n` samples of `data`, its charts and its recipe, beside a `real` set."""
    out = Path(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise SynthgenError(f"{out}: should end in .html")
    if n is not None and not 1 <= n <= MOST_SHOWN:
        raise SynthgenError(f"-n {n}: should be from 1 to {MOST_SHOWN}")
    sets = [open_data(Path(path), format=format) for path in (data, real) if path is not None]
    for dataset in sets:
        if not dataset:
            raise SynthgenError(f"{dataset.path}: holds no samples")
    surveys = list(map(Survey, sets))
    page = Template(Path(__file__).with_name("page.html").read_text("utf-8")).substitute(
        title=escape(_name(sets[0])),
        galleries="".join(_section(*pair, n) for pair in zip(sets, surveys, strict=True)),
        legend="".join(f"<span><i></i>{escape(_name(dataset))}</span>" for dataset in sets),
        charts="".join(charts(surveys, sets[0].header.get("rejections", {}))),
        recipe=escape(_recipe(sets[0])),
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as scratch:
        scratch.write_text(page, "utf-8", "replace")


def _name(data: Dataset) -> str:
    """Without the folders above it, as the page may be passed on."""
    return data.path.resolve().name


def _section(data: Dataset, survey: Survey, n: int | None) -> str:
    about = f"{len(data):,} {data.kind}"
    if survey.samples + survey.unreadable < len(data):
        about += f"; the charts count {survey.samples:,} from all through it"
    faults = [*data.faults, *data.warnings]
    if survey.unreadable:
        faults.append(f"{survey.unreadable:,} samples could not be read")
    warnings = "".join(f'<p class="broken">{escape(fault)}</p>' for fault in faults)
    heading = f"<h2>{escape(_name(data))} <small>{about}</small></h2>"
    return f"<section>{heading}{warnings}{gallery(data, n or _SHOWN[data.kind])}</section>"


def _recipe(data: Dataset) -> str:
    if not (recipe := data.header.get("recipe")):
        return "None: this set did not come straight from a synthgen run."
    made = f"# synthgen {data.header.get('version')}, seed {data.header.get('seed')}"
    try:
        printed = tomli_w.dumps(with_names_for_paths(recipe))
    except TypeError:
        raise SynthgenError(f"{data.path}: its header is damaged") from None
    # tomli_w gives each item of a list its own line.
    settings = re.sub(r"\n +|,\n *(?=])", "", printed.replace(",\n    ", ", "))
    return f"{made}\n\n{settings}"
