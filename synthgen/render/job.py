"""A recipe with its inputs found, checked and fingerprinted."""

from dataclasses import dataclass
from pathlib import Path

from synthgen.photos import Photo
from synthgen.recipe.model import Recipe
from synthgen.sample import Kind


@dataclass(frozen=True)
class Job:
    """All that a worker needs: with an index, this decides a sample."""

    kind: Kind
    recipe: Recipe
    seed: int
    photos: list[Photo]
    analyses: list[Path]
    """One for each photo, for scenes."""
    fingerprints: dict[str, str]
    limit: int | None
    """How many samples there are, when each line is used once."""
