"""`synthgen fit`."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.fitting.colours import fit_palette, measure_colours
from synthgen.fitting.design import fit_design
from synthgen.fitting.kinds import UNLIKE, fit_glyphs, fit_materials
from synthgen.fitting.likeness import compare, normalised, shapes
from synthgen.fitting.look import columns, fit_look, measured
from synthgen.fitting.measures import measure
from synthgen.fitting.real import as_row, fit_files, read_crops, usable
from synthgen.fitting.strokes import find_strokes
from synthgen.fitting.text import fit_text
from synthgen.fitting.writing import comparison, to_toml
from synthgen.fontbook.catalogue import Catalogue
from synthgen.recipe.faces import BUNDLED
from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe

FEWEST = 20
_MOST = 600  # crops of each set; more would only take longer
_COMPARED = 200
_NOTHING_ALIKE = "nothing that synthgen draws looks like these crops; try their font, with --fonts"
_MOST_SWATCHES = 320
_DESIGNED = 0.8  # of the labels are codes, in a set that is taken to have one design


def fit(
    data: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    fonts: Sequence[str | Path] = (),
    format: str | None = None,
    colours_only: bool = False,
    overwrite: bool = False,
) -> Recipe:
    """Writes to `out` a recipe that imitates the labelled crops in `data`, and returns it.

    `fonts` replace the bundled ones. `colours_only` fits just a large `ink.palette`.
    """
    paths = [Path(data)] if isinstance(data, str | Path) else list(map(Path, data))
    out = Path(out)
    if out.suffix != ".toml" or out.is_dir():
        raise SynthgenError(f"{out}: should be a .toml file")
    if out.exists() and not overwrite:
        raise SynthgenError(f"{out}: already exists; --overwrite replaces it")
    if colours_only:
        text = _palette(paths, format)
    else:
        text = _recipe(paths, format, list(map(Path, fonts)), out.parent)
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return load_recipe(out)


def _enough(count: int, paths: Sequence[Path]) -> None:
    if count < FEWEST:
        names = ", ".join(map(str, paths))
        raise SynthgenError(f"{names}: {count} usable crops, and a fit needs {FEWEST} or more")


def _palette(paths: Sequence[Path], format: str | None) -> str:
    found = (
        measure_colours(find_strokes(c.image), c.height) for c in read_crops(paths, None, format)
    )
    colours = [crop for crop in found if crop]
    _enough(len(colours), paths)
    note = f"The colours of {len(colours):,} real crops, by `synthgen fit --colours-only`."
    return to_toml({"ink.palette": fit_palette(colours, _MOST_SWATCHES)}, [note])


def _recipe(paths: Sequence[Path], format: str | None, fonts: list[Path], folder: Path) -> str:
    catalogue = Catalogue(fonts)
    crops = usable(list(read_crops(paths, _MOST, format)), catalogue.alphabet)
    labels = [crop.label.replace("\n", " ") for crop in crops]
    real = [found for crop in crops if (found := measure(as_row(crop), crop.label))]
    _enough(len(real), paths)
    pictures = [
        normalised(as_row(crop), crop.label) for crop in crops[:: len(crops) // _COMPARED + 1]
    ]
    settings, codes = fit_text(labels, catalogue.alphabet)
    settings |= fit_files(crops) | ({"fonts": fonts} if fonts else {})
    designed = codes >= _DESIGNED
    try:
        rough, _ = fit_look(real, settings, designed, rounds=2)
        settings |= fit_glyphs(pictures, labels, rough)
        if designed:
            settings |= fit_design(real, catalogue, settings.get("type.glyphs", ["font"]))
        settings |= fit_materials(
            pictures, rough | settings | {"words.margin": rough["words.margin"]}
        )
        settings, drawn = fit_look(real, settings, designed)
    except SynthgenError as error:
        raise SynthgenError(f"{paths[0]}: cannot draw legible crops like these: {error}") from None

    notes = [f"Fitted to {len(crops):,} real crops by `synthgen fit`. Lengths are in ems.", ""]
    pool = [normalised(sample.image, sample.label) for sample in drawn]
    if compare(pictures, pool, [""] * len(pool), shapes).distance > UNLIKE:
        logging.getLogger("synthgen").warning("%s: %s", paths[0], _NOTHING_ALIKE)
        notes += [f"{_NOTHING_ALIKE.capitalize()}.", ""]
    if fonts:
        settings["fonts"] = [_seen_from(folder, path) for path in fonts]
    return to_toml(settings, notes + comparison(columns(real), columns(measured(drawn))))


def _seen_from(folder: Path, font: Path) -> str:
    """Paths in a recipe file are relative to it."""
    return BUNDLED if str(font) == BUNDLED else Path(os.path.relpath(font, folder)).as_posix()
