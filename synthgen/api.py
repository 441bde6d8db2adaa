"""The public functions. Each mirrors a command, and `import synthgen` hands them on."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from synthgen.datasets.sheet import contact_sheet, font_sheet, save_picture, spread
from synthgen.datasets.store import Store
from synthgen.errors import SynthgenError
from synthgen.photos import find_photos
from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe
from synthgen.render import RENDERERS
from synthgen.render.job import prepare
from synthgen.run.generate import Summary, generate
from synthgen.sample import Kind, Sample
from synthgen.surfaces.analyze import analyze_photos
from synthgen.typeset.catalogue import Catalogue
from synthgen.typeset.listing import FontListing

__all__ = [
    "Recipe",
    "Sample",
    "Summary",
    "SynthgenError",
    "analyze",
    "list_fonts",
    "load_recipe",
    "open_dataset",
    "preview",
    "scenes",
    "stream",
    "words",
]

RecipeSource = str | Path | Recipe
Overrides = Mapping[str, Any] | None


def words(
    out: str | Path,
    n: int,
    recipe: RecipeSource = "default",
    settings: Overrides = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    overwrite: bool = False,
) -> Summary:
    """Writes `n` word crops to the LMDB folder `out`, or finishes an earlier run there.

    `settings` are dotted overrides of the recipe, such as `{"text.lang": "en,zh"}`.
    """
    return generate("words", Path(out), n, load_recipe(recipe, settings), seed, workers, overwrite)


def scenes(
    out: str | Path,
    n: int,
    recipe: RecipeSource = "default",
    settings: Overrides = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    overwrite: bool = False,
) -> Summary:
    """As `words`, for whole scenes. New photos are analysed first."""
    return generate("scenes", Path(out), n, load_recipe(recipe, settings), seed, workers, overwrite)


def stream(
    kind: Kind = "words",
    recipe: RecipeSource = "default",
    settings: Overrides = None,
    *,
    seed: int = 0,
    start: int = 0,
) -> Iterator[Sample]:
    """The samples that `words` or `scenes` would store, from index `start` on, with no disk.

    It ends only under `text.once`.
    """
    if kind not in RENDERERS:
        raise SynthgenError(f"kind {kind!r}: should be 'words' or 'scenes'")
    job = prepare(kind, load_recipe(recipe, settings), seed)
    return RENDERERS[kind](job).render(range(start, job.limit or sys.maxsize), Counter())


def open_dataset(folder: str | Path) -> Store:
    """A stored data set, as a sequence of samples. Its `header` says how it was made."""
    return Store(Path(folder))


def analyze(
    photos: str | Path,
    recipe: RecipeSource = "default",
    settings: Overrides = None,
    *,
    pictures: str | Path | None = None,
) -> list[Path]:
    """Finds the surfaces of `photos` ahead of `scenes`, and returns their files in the cache."""
    surfaces = load_recipe(recipe, settings).surfaces
    return analyze_photos(
        find_photos([Path(photos)]), surfaces, Path(pictures) if pictures else None
    )


def preview(data: str | Path, out: str | Path, n: int | None = None, boxes: bool = True) -> None:
    """Draws `n` samples from all through `data`, with their labels, as a PNG or JPEG."""
    store = open_dataset(data)
    if not store:
        raise SynthgenError(f"{data}: holds no samples")
    if n is not None and not 1 <= n <= 1000:
        raise SynthgenError(f"-n {n}: should be from 1 to 1000")
    is_scenes = store.header["kind"] == "scenes"
    samples = [store[index] for index in spread(len(store), n or (9 if is_scenes else 100))]
    save_picture(contact_sheet(samples, is_scenes, boxes), Path(out))


def list_fonts(
    paths: Iterable[str | Path] = (), lang: str | None = None, sheet: str | Path | None = None
) -> FontListing:
    """What each font can draw and why others are left out, with a specimen `sheet` if asked."""
    listing = FontListing.of(Catalogue([Path(path) for path in paths]), lang)
    if sheet:
        specimens = {face: listing.specimen(face) for face in listing.languages}
        save_picture(font_sheet(listing.catalogue, specimens), Path(sheet))
    return listing
