"""`synthgen fit`."""

from collections.abc import Sequence
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.fitting.colours import fit_palette, measure_colours
from synthgen.fitting.design import fit_design
from synthgen.fitting.look import columns, fit_look
from synthgen.fitting.measures import measure
from synthgen.fitting.real import as_row, fit_files, read_crops, usable
from synthgen.fitting.strokes import find_strokes
from synthgen.fitting.text import fit_text
from synthgen.fitting.writing import comparison, to_toml
from synthgen.fontbook.catalogue import Catalogue
from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe

FEWEST = 20
_MOST = 600  # crops of each set; more would only take longer
_MOST_SWATCHES = 320
_DESIGNED = 0.8  # of the labels are codes, in a set that is taken to have one design


def fit(
    data: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    colours_only: bool = False,
    overwrite: bool = False,
) -> Recipe:
    """Writes to `out` a recipe that imitates the labelled crops in `data`, and returns it.

    `colours_only` fits a large `ink.palette` to every crop, and nothing else.
    """
    paths = [Path(data)] if isinstance(data, str | Path) else list(map(Path, data))
    out = Path(out)
    if out.suffix != ".toml" or out.is_dir():
        raise SynthgenError(f"{out}: should be a .toml file")
    if out.exists() and not overwrite:
        raise SynthgenError(f"{out}: already exists; --overwrite replaces it")
    text = _palette(paths) if colours_only else _recipe(paths)
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return load_recipe(out)


def _enough(count: int, paths: Sequence[Path]) -> None:
    if count < FEWEST:
        names = ", ".join(map(str, paths))
        raise SynthgenError(f"{names}: {count} usable crops, and a fit needs {FEWEST} or more")


def _palette(paths: Sequence[Path]) -> str:
    found = (measure_colours(find_strokes(c.image), c.height) for c in read_crops(paths, None))
    colours = [crop for crop in found if crop]
    _enough(len(colours), paths)
    note = f"The colours of {len(colours):,} real crops, by `synthgen fit --colours-only`."
    return to_toml({"ink.palette": fit_palette(colours, _MOST_SWATCHES)}, [note])


def _recipe(paths: Sequence[Path]) -> str:
    catalogue = Catalogue()
    crops = usable(list(read_crops(paths, _MOST)), catalogue.alphabet)
    labels = [crop.label.replace("\n", " ") for crop in crops]
    measured = [found for crop in crops if (found := measure(as_row(crop), crop.label))]
    _enough(len(measured), paths)
    settings, codes = fit_text(labels, catalogue.alphabet)
    settings |= fit_files(crops)
    if designed := codes >= _DESIGNED:
        settings |= fit_design(measured, catalogue)
    try:
        settings, drawn = fit_look(measured, settings, designed)
    except SynthgenError as error:
        raise SynthgenError(f"{paths[0]}: cannot draw legible crops like these: {error}") from None
    notes = [f"Fitted to {len(crops):,} real crops by `synthgen fit`. Lengths are in ems.", ""]
    return to_toml(settings, notes + comparison(columns(measured), drawn))
