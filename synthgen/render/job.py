"""A recipe with its inputs found, checked and fingerprinted."""

from dataclasses import dataclass
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.files import content_digest, digest
from synthgen.paint.effects import Effects
from synthgen.photos import Photo, find_photos
from synthgen.recipe.model import Recipe
from synthgen.sample import Kind
from synthgen.surfaces.analyze import analyze_photos
from synthgen.text.writer import Writer
from synthgen.typeset.catalogue import Catalogue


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


def prepare(kind: Kind, recipe: Recipe, seed: int) -> Job:
    """Checks every input, cheapest first, reports what is skipped and analyses new photos."""
    if kind == "scenes" and recipe.text.once:
        raise SynthgenError("text.once is for words: a scene holds many lines")
    Effects(recipe.effects)
    catalogue = Catalogue(recipe.fonts)
    catalogue.report()
    writer = Writer(recipe.text, seed, catalogue.alphabet)
    writer.report()
    photos = find_photos(recipe.backgrounds)
    analyses = analyze_photos(photos, recipe.surfaces) if kind == "scenes" else []
    fingerprints = {
        "fonts": catalogue.fingerprint,
        "text": writer.fingerprint,
        "backgrounds": digest([(photo.name, photo.digest) for photo in photos]),
    }
    if analyses:
        fingerprints["surfaces"] = digest([content_digest(path) for path in analyses])
    return Job(kind, recipe, seed, photos, analyses, fingerprints, writer.distinct)
