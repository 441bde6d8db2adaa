"""Finds, checks and fingerprints what a recipe names."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path

from filelock import FileLock

from synthgen.datasets.synthtext_backgrounds import unpack_synthtext_backgrounds
from synthgen.errors import SynthgenError
from synthgen.files import cache_folder, content_digest, digest, require_file, stamp
from synthgen.paint.effects import Effects
from synthgen.photos import Photo, find_photos, using_cache
from synthgen.recipe.model import Recipe
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.render import RENDERERS
from synthgen.render.job import Job
from synthgen.render.typesetter import Typesetter, catalogue_of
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
    catalogue = catalogue_of(recipe)
    Typesetter(recipe, catalogue)
    catalogue.report()
    writer = Writer(recipe.text, seed, catalogue.alphabet)
    writer.report()
    backgrounds, surfaces = _backgrounds(recipe)
    photos = find_photos(backgrounds)
    analyses = analyzer(photos, surfaces) if kind == "scenes" else []
    # Copies of a photo go by one name, which keeps their samples on one side of `export --val`.
    names = {photo.digest: photo.name for photo in reversed(photos)}
    photos = [replace(photo, name=names[photo.digest]) for photo in photos]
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
    photos, depth, masks = _unpacked(h5)
    return [photos], SurfaceSettings(
        depth_maps=str(depth), masks=str(masks), existing_text=recipe.surfaces.existing_text
    )


def _unpacked(h5: Path) -> tuple[Path, Path, Path]:
    """From the cache, unless a file there has been lost or cut short."""
    require_file(h5)
    with using_cache():
        folder = cache_folder("synthtext") / stamp(h5)
        receipt = folder.with_suffix(".sizes")

        def sizes() -> bytes:
            files = sorted(folder.glob("*/*"))
            return digest([(path.name, path.stat().st_size) for path in files]).encode()

        with FileLock(folder.with_suffix(".lock")):  # Shards start together.
            if not receipt.exists() or receipt.read_bytes() != sizes():
                shutil.rmtree(folder, ignore_errors=True)
            unpacked = unpack_synthtext_backgrounds(h5, folder)
            receipt.write_bytes(sizes())
    return unpacked
