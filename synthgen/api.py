"""The public functions. Each mirrors a command, and `import synthgen` hands them on."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from synthgen.datasets.checking import check
from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.exporting import export
from synthgen.datasets.merging import merge
from synthgen.datasets.reading import Dataset, open_data
from synthgen.datasets.report.page import write_report
from synthgen.datasets.sheet import contact_sheet, font_sheet, save_picture
from synthgen.errors import SynthgenError
from synthgen.fitting.fit import fit
from synthgen.photos import find_photos
from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe
from synthgen.render import RENDERERS
from synthgen.run.generate import Summary, generate, generate_on_cluster
from synthgen.run.preparation import prepare, require_whole
from synthgen.sample import Kind, Sample
from synthgen.surfaces.analyze import analyze_photos
from synthgen.typeset.catalogue import Catalogue
from synthgen.typeset.listing import FontListing

__all__ = [
    "Dataset",
    "Recipe",
    "Sample",
    "Summary",
    "SynthgenError",
    "analyze",
    "check",
    "export",
    "fit",
    "list_fonts",
    "load_recipe",
    "merge",
    "open_dataset",
    "preview",
    "scenes",
    "stream",
    "words",
]

RecipeSource = str | Path | Recipe
Overrides = Mapping[str, Any] | None


class _Maker:
    """`words` and `scenes`."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    def __call__(
        self,
        out: str | Path,
        n: int,
        recipe: RecipeSource = "default",
        settings: Overrides = None,
        *,
        seed: int = 0,
        workers: int | None = None,
        overwrite: bool = False,
        shard: tuple[int, int] | None = None,
        ray: str | None = None,
    ) -> Summary:
        """Writes `n` samples to the LMDB folder `out`, or finishes an earlier run there.

        `settings` are dotted overrides of the recipe, such as `{"text.lang": "en,zh"}`. `shard` is
        (I, N), to write only that part, and `ray` the address of a cluster that writes them all.
        """
        resolved = load_recipe(recipe, settings)
        if not ray:
            return generate(self._kind, Path(out), n, resolved, seed, workers, overwrite, shard)
        if shard or workers:
            raise SynthgenError("--ray shares the work out itself: leave out --shard and --workers")
        return generate_on_cluster(self._kind, Path(out), n, resolved, seed, overwrite, ray)


words = _Maker("words")
scenes = _Maker("scenes")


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
    require_whole("start", start, 0, 2**62)
    job = prepare(kind, load_recipe(recipe, settings), seed)
    return RENDERERS[kind](job).render(range(start, job.limit or sys.maxsize), Counter())


def open_dataset(path: str | Path) -> Dataset:
    """Any supported data set, ours or foreign, as a sequence of samples."""
    return open_data(Path(path))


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


def preview(
    data: str | Path,
    out: str | Path,
    n: int | None = None,
    *,
    boxes: bool = True,
    real: str | Path | None = None,
) -> None:
    """Shows `n` samples from all through `data`: a .png or .jpg sheet, or an .html report."""
    if Path(out).suffix.lower() in (".html", ".htm"):
        return write_report(data, out, real, n)
    if real:
        raise SynthgenError("--real goes with an .html report")
    if n is not None and not 1 <= n <= 1000:
        raise SynthgenError(f"-n {n}: should be from 1 to 1000")
    dataset = open_dataset(data)
    is_scenes = dataset.kind == "scenes"
    samples = list(readable_samples(dataset, n or (9 if is_scenes else 100)))
    if not samples:
        raise SynthgenError(f"{data}: holds no samples")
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
