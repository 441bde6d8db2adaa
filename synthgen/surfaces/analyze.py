"""Photos to stored analyses, each made once."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from PIL import Image

from synthgen.errors import SynthgenError
from synthgen.files import cache_folder, replacing
from synthgen.geometry import Image as Pixels
from synthgen.photos import BUNDLED, Photo, load_photo, using_cache
from synthgen.progress import progress
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analysis import FORMAT, SUFFIX, Floats, encode_surfaces, load_surfaces
from synthgen.surfaces.estimate import Geometry
from synthgen.surfaces.estimator import Estimator
from synthgen.surfaces.picture import draw_analysis
from synthgen.surfaces.planes import find_surfaces

SHIPPED = BUNDLED / "analyses"
METHOD = 2  # raise this when a change to the code changes the analyses
BATCH = 8
_SEARCHES = 2  # One uses the model while the other sorts its boxes. More would only take memory.
# Has other machines make the analyses, and yields their files' contents.
Elsewhere = Callable[[Sequence[Photo], SurfaceSettings], Generator[tuple[Photo, bytes]]]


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
    cached = analyze_missing(own, estimator, elsewhere) if own else {}
    paths = [shipped.get(photo.digest) or cached[photo] for photo in photos]
    if pictures:
        _draw(photos, paths, pictures)
    return paths


def shipped_analyses() -> dict[str, Path]:
    """The bundled photos' analyses, by `Photo.digest`."""
    return {path.stem: path for path in SHIPPED.glob(f"*{SUFFIX}")}


def analyze_missing(
    photos: Sequence[Photo], estimator: Estimator, elsewhere: Elsewhere | None = None
) -> dict[Photo, Path]:
    """Each photo's analysis in the cache. One that is absent or damaged is made."""
    with using_cache():
        folder = cache_folder(f"surfaces-{FORMAT}.{METHOD}")
    paths = {photo: folder / f"{estimator.identity(photo)}{SUFFIX}" for photo in photos}
    missing = {path: photo for photo, path in paths.items() if not _is_sound(path)}
    if not missing:
        return paths
    # Photos of like proportions share a pass of the network.
    queue = sorted(missing.values(), key=lambda photo: photo.size[0] / photo.size[1])
    made = elsewhere(queue, estimator.settings) if elsewhere else _analyses(queue, estimator)
    with (
        closing(made),
        progress("Analysing photos", len(photos), len(photos) - len(queue)) as advance,
    ):
        for photo, analysis in made:
            with using_cache(), replacing(paths[photo]) as scratch:
                scratch.write_bytes(analysis)
            advance(1)
    return paths


def _is_sound(path: Path) -> bool:
    with suppress(SynthgenError):
        load_surfaces(path)
        return True
    return False


def _analyses(photos: Sequence[Photo], estimator: Estimator) -> Generator[tuple[Photo, bytes]]:
    """The stages overlap: while the network sees a batch, its text is searched for, the next batch
    is decoded and the planes of the last are found."""
    search, exact_classes = estimator.text_search(), bool(estimator.settings.masks)

    def finish(
        photo: Photo, image: Pixels, estimate: tuple[Geometry, Floats], texts: Future[Floats]
    ) -> tuple[Photo, bytes]:
        surfaces = find_surfaces(image, photo.focal, *estimate, texts.result(), exact_classes)
        return photo, encode_surfaces(surfaces)

    with _threads(BATCH) as decoders, _threads(BATCH) as finders, _threads(_SEARCHES) as searchers:
        decoded = decoders.map(load_photo, photos[:BATCH])
        finished: Iterable[tuple[Photo, bytes]] = ()
        for start in range(0, len(photos), BATCH):
            batch, images = photos[start : start + BATCH], list(decoded)
            decoded = decoders.map(load_photo, photos[start + BATCH : start + 2 * BATCH])
            texts = [searchers.submit(search, image) for image in images]
            earlier, estimates = finished, estimator(batch, images)
            finished = finders.map(finish, batch, images, estimates, texts)
            yield from earlier
        yield from finished


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that, after an error or Ctrl-C, drops the work that it has not begun."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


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
