"""Where each photo has text of its own, for crops, which need no other analysis."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from synthgen.extras import needing
from synthgen.files import cache_folder, cached_bytes, content_digest, digest
from synthgen.photos import Photo, load_photo, using_cache
from synthgen.surfaces.analysis import NO_TEXTS, Floats, load_surfaces
from synthgen.surfaces.analyze import METHOD, shipped_analyses
from synthgen.surfaces.existing_text import find_texts
from synthgen.surfaces.ppocr import PPOCR, model_files


class OwnText(Sequence[Floats]):
    """Each photo's quads, as `Surfaces.texts` has them.

    A photo is searched when it is first asked for, so a short run on many photos searches few.
    The search runs on one thread of the CPU, so that every worker and machine finds the same.
    """

    def __init__(self, photos: Sequence[Photo], search: bool) -> None:
        self._photos, self._shipped = photos, shipped_analyses()
        self.fingerprint = ""
        """Of the search, if any photo needs it."""
        if search and any(photo.digest not in self._shipped for photo in photos):
            with needing(
                "photos", "unless surfaces.existing_text=false, keeping clear of photos' own text"
            ):
                import onnxruntime  # noqa: F401

                self.fingerprint = digest(METHOD, *map(content_digest, model_files()))

    def __len__(self) -> int:
        return len(self._photos)

    def __getitem__(self, index: int) -> Floats:  # type: ignore[override]
        photo = self._photos[index]
        if analysis := self._shipped.get(photo.digest):
            return load_surfaces(analysis).texts
        if not self.fingerprint:
            return NO_TEXTS
        with using_cache():
            path = cache_folder("own-text") / digest(photo.digest, self.fingerprint)
            quads = cached_bytes(path, lambda: _search(photo))
        return np.frombuffer(quads, "<f4").reshape(-1, 4, 2)


def _search(photo: Photo) -> bytes:
    return find_texts(load_photo(photo), _ocr()).astype("<f4").tobytes()


@cache
def _ocr() -> PPOCR:
    return PPOCR(threads=1)
