"""A recipe with its inputs found, checked and fingerprinted."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from synthgen.photos import Photo
from synthgen.recipe.model import Recipe
from synthgen.sample import Kind
from synthgen.surfaces.analysis import Floats


@dataclass(frozen=True)
class Job:
    """All that a worker needs: with an index, this decides a sample."""

    kind: Kind
    recipe: Recipe
    seed: int
    photos: list[Photo]
    analyses: list[Path]
    """One for each photo, for scenes."""
    own_text: Sequence[Floats]
    """For words, each photo's `Surfaces.texts`. Asking for one may search the photo, so ask only
    for those in use, and keep the answer with the pixels."""
    fingerprints: dict[str, str]
    limit: int | None
    """How many samples there are, when each line is used once."""
