"""The public functions. Each mirrors a command, and `import synthgen` hands them on."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from synthgen.datasets.exporting import export
from synthgen.datasets.reading import Dataset, open_dataset
from synthgen.datasets.store.merging import merge
from synthgen.errors import SynthgenError
from synthgen.fitting.fit import fit
from synthgen.inspection.checking import check
from synthgen.inspection.preview import preview
from synthgen.inspection.specimens import list_fonts
from synthgen.photos import find_photos
from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe
from synthgen.render import RENDERERS
from synthgen.run.generate import Summary, generate, generate_on_cluster
from synthgen.run.preparation import prepare, require_whole
from synthgen.sample import Kind, Sample
from synthgen.surfaces.analyze import analyze_photos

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
        seed: int | None = None,
        workers: int | None = None,
        overwrite: bool = False,
        shard: tuple[int, int] | None = None,
        ray: str | None = None,
    ) -> Summary:
        """Writes `n` samples to the LMDB folder `out`, or finishes an earlier run there.

        `settings` are dotted overrides of the recipe, such as `{"text.lang": "en,zh"}`. `shard` is
        (I, N), to write only that part, and `ray` the address of a cluster that writes them all.
        With no `seed`, a new data set gets a new one, and one that has been begun keeps its own.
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
    seed: int | None = None,
    start: int = 0,
) -> Iterator[Sample]:
    """The samples that `words` or `scenes` would store, from index `start` on, with no disk.

    It ends only under `text.once`. With no `seed`, every call gives other samples.
    """
    require_whole("start", start, 0, 2**62)
    job = prepare(kind, load_recipe(recipe, settings), seed)
    return RENDERERS[kind](job).render(range(start, job.limit or sys.maxsize), Counter())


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
