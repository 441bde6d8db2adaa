"""Finds, checks and fingerprints what a recipe names."""

from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import Path

from synthgen.datasets.synthtext_backgrounds import unpack_synthtext_backgrounds
from synthgen.errors import SynthgenError
from synthgen.files import cache_folder, content_digest, digest, stamp
from synthgen.fontbook.catalogue import Catalogue
from synthgen.paint.effects import Effects
from synthgen.photos import Photo, find_photos
from synthgen.recipe.model import Recipe
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.render import RENDERERS
from synthgen.render.job import Job
from synthgen.run.seeds import new_seed
from synthgen.sample import Kind
from synthgen.surfaces.analyze import analyze_photos
from synthgen.surfaces.own_text import OwnText
from synthgen.text.writer import Writer

SEEDS = -(2**63), 2**64 - 1  # What JSON headers hold.
Analyzer = Callable[[Sequence[Photo], SurfaceSettings], list[Path]]


def prepare(
    kind: Kind, recipe: Recipe, seed: int | None, analyzer: Analyzer = analyze_photos
) -> Job:
    """Checks every input, cheapest first, reports what is skipped and analyses new photos.

    With no `seed`, the job has a new one.
    """
    if kind not in RENDERERS:
        raise SynthgenError(f"kind {kind!r}: should be 'words' or 'scenes'")
    seed = new_seed() if seed is None else seed
    require_whole("--seed", seed, *SEEDS)
    if kind == "scenes" and recipe.text.once:
        raise SynthgenError("text.once is for words: a scene holds many lines")
    Effects(recipe.effects)
    catalogue = Catalogue(recipe.fonts)
    catalogue.report()
    writer = Writer(recipe.text, seed, catalogue.alphabet)
    writer.report()
    backgrounds, surfaces = _backgrounds(recipe)
    photos = find_photos(backgrounds)
    analyses = analyzer(photos, surfaces) if kind == "scenes" else []
    own_text = OwnText(photos if kind == "words" else [], surfaces.existing_text)
    fingerprints = {
        "fonts": catalogue.fingerprint,
        "text": writer.fingerprint,
        "backgrounds": digest([(photo.name, photo.digest) for photo in photos]),
    }
    if analyses:
        fingerprints["surfaces"] = digest([content_digest(path) for path in analyses])
    if own_text.fingerprint:
        fingerprints["text search"] = own_text.fingerprint
    return Job(kind, recipe, int(seed), photos, analyses, own_text, fingerprints, writer.distinct)


def require_whole(name: str, value: object, lowest: int, highest: int) -> None:
    if not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise SynthgenError(
            f"{name} {value!r}: should be a whole number from {lowest:,} to {highest:,}"
        )


def _backgrounds(recipe: Recipe) -> tuple[list[Path], SurfaceSettings]:
    """SynthText's dset.h5 brings its own depth and regions."""
    h5 = next((path for path in recipe.backgrounds if path.suffix.lower() == ".h5"), None)
    if h5 is None:
        return recipe.backgrounds, recipe.surfaces
    if len(recipe.backgrounds) > 1:
        raise SynthgenError(f"{h5}: cannot be mixed with other backgrounds")
    photos, depth, masks = unpack_synthtext_backgrounds(h5, cache_folder("synthtext") / stamp(h5))
    return [photos], SurfaceSettings(
        depth_maps=str(depth), masks=str(masks), existing_text=recipe.surfaces.existing_text
    )
