"""Photos to stored analyses, each made once."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PIL import Image

from synthgen.errors import SynthgenError
from synthgen.files import cache_folder, replacing
from synthgen.photos import BUNDLED, Photo, load_photo, using_cache
from synthgen.progress import progress
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analysis import FORMAT, SUFFIX, load_surfaces, save_surfaces
from synthgen.surfaces.estimator import Estimator
from synthgen.surfaces.picture import draw_analysis
from synthgen.surfaces.planes import find_surfaces

__all__ = ["analyze_photos", "load_surfaces"]

SHIPPED = BUNDLED / "analyses"
METHOD = 2  # raise this when a change to the code changes the analyses
BATCH = 8
# Has other machines make the analyses, and yields their files' contents.
Elsewhere = Callable[[Sequence[Photo], SurfaceSettings], Iterable[tuple[Photo, bytes]]]


def analyze_photos(
    photos: Sequence[Photo],
    settings: SurfaceSettings,
    pictures: Path | None = None,
    elsewhere: Elsewhere | None = None,
) -> list[Path]:
    """The analysis file of each photo, for `load_surfaces`. Only the missing ones are made.

    With `pictures`, what was seen in the photo `a/b.jpg` is drawn in `pictures/a/b.jpg.png`.
    """
    estimator = Estimator(settings)
    built_in = estimator.built_in_depth and estimator.built_in_classes
    shipped = shipped_analyses() if built_in else {}
    own = [photo for photo in photos if photo.digest not in shipped]
    cached = _analyze_missing(own, estimator, elsewhere) if own else {}
    paths = [shipped.get(photo.digest) or cached[photo] for photo in photos]
    if pictures:
        _draw(photos, paths, pictures)
    return paths


def shipped_analyses() -> dict[str, Path]:
    """The bundled photos' analyses, by `Photo.digest`."""
    return {path.stem: path for path in SHIPPED.glob(f"*{SUFFIX}")}


def _analyze_missing(
    photos: Sequence[Photo], estimator: Estimator, elsewhere: Elsewhere | None
) -> dict[Photo, Path]:
    with using_cache():
        folder = cache_folder(f"surfaces-{FORMAT}.{METHOD}")
    paths = {photo: folder / f"{estimator.identity(photo)}{SUFFIX}" for photo in photos}
    missing = {path: photo for photo, path in paths.items() if not path.exists()}
    # Photos of like proportions share a pass of the network.
    queue = sorted(missing.values(), key=lambda photo: photo.size[0] / photo.size[1])
    find = partial(find_surfaces, exact_classes=bool(estimator.settings.masks))
    with (
        ThreadPoolExecutor(BATCH) as pool,
        progress("Analysing photos", len(photos), len(photos) - len(queue)) as advance,
    ):
        if elsewhere:
            for photo, analysis in elsewhere(queue, estimator.settings):
                with using_cache(), replacing(paths[photo]) as scratch:
                    scratch.write_bytes(analysis)
                advance(1)
            return paths
        for start in range(0, len(queue), BATCH):
            batch = queue[start : start + BATCH]
            images = list(pool.map(load_photo, batch))
            estimates = zip(*estimator(batch, images), strict=True)
            focals = [photo.focal for photo in batch]
            found = pool.map(find, images, focals, *estimates)
            for photo, surfaces in zip(batch, found, strict=True):
                with using_cache():
                    save_surfaces(surfaces, paths[photo])
            advance(len(batch))
    return paths


def _draw(photos: Sequence[Photo], paths: Sequence[Path], folder: Path) -> None:
    with progress("Drawing pictures", len(photos)) as advance:
        for photo, path in zip(photos, paths, strict=True):
            picture = draw_analysis(load_photo(photo), photo.focal, load_surfaces(path))
            target = folder / f"{photo.name}.png"
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(picture).save(target, compress_level=1)
            except OSError as error:
                raise SynthgenError(f"{target}: cannot be written ({error.strerror})") from error
            advance(1)
