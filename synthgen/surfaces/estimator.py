"""Takes each photo's geometry, classes and own text from where the settings say."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from synthgen.errors import SynthgenError
from synthgen.extras import needing
from synthgen.files import content_digest, digest, find_files, stamp
from synthgen.photos import Photo
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analysis import NO_TEXTS, Floats
from synthgen.surfaces.estimate import Geometry
from synthgen.surfaces.existing_text import find_texts
from synthgen.surfaces.own_maps import find_map, read_depth, read_mask
from synthgen.surfaces.ppocr import PPOCR

if TYPE_CHECKING:
    import torch

    from synthgen.surfaces.models import BuiltInModel, DepthModel, Segmenter

HEADS = Path(__file__).with_name("heads.safetensors")


class Estimator:
    """Models are loaded, and torch imported, only when a photo first needs them."""

    def __init__(self, settings: SurfaceSettings) -> None:
        if settings.depth_model and settings.depth_maps:
            raise SynthgenError("surfaces: set depth_model or depth_maps, not both")
        if settings.segmenter and settings.masks:
            raise SynthgenError("surfaces: set segmenter or masks, not both")
        if settings.inverse_depth and not settings.depth_maps:
            raise SynthgenError("surfaces.inverse_depth describes depth_maps, which is not set")
        self.settings = settings
        self._needs_torch = not (settings.depth_maps and settings.masks)
        self.built_in_depth = not (settings.depth_model or settings.depth_maps)
        self.built_in_classes = not (settings.segmenter or settings.masks)

    def identity(self, photo: Photo) -> str:
        """Changes with anything that changes the photo's estimate, the device apart."""
        folders = (self.settings.depth_maps, self.settings.masks)
        own_maps = [folder and stamp(find_map(folder, photo)) for folder in folders]
        switches = (self.settings.inverse_depth, self.settings.existing_text)
        return digest(photo.digest, self._model_identities, own_maps, switches)

    def __call__(
        self, photos: Sequence[Photo], images: Sequence[NDArray[np.uint8]]
    ) -> list[tuple[Geometry, Floats]]:
        """Each photo's geometry, and its chances of each class."""
        settings = self.settings
        built_in, depth_model, segmenter = self._models
        both = built_in(images) if built_in else []
        geometries, chances = [pair[0] for pair in both], [pair[1] for pair in both]
        if depth_model:
            geometries = depth_model(photos, images)
        if segmenter:
            chances = segmenter(images)
        if folder := settings.depth_maps:
            inverse = settings.inverse_depth
            geometries = [read_depth(find_map(folder, photo), photo, inverse) for photo in photos]
        if folder := settings.masks:
            chances = [read_mask(find_map(folder, photo), photo) for photo in photos]
        return list(zip(geometries, chances, strict=True))

    def text_search(self) -> Callable[[NDArray[np.uint8]], Floats]:
        """A function that gives a photo's own text, and that several threads may call."""
        if not self.settings.existing_text:
            return lambda _: NO_TEXTS
        return partial(find_texts, ocr=self._ocr)

    @cached_property
    def _model_identities(self) -> list[str]:
        heads = content_digest(HEADS) if self.built_in_depth or self.built_in_classes else ""
        return [heads, *map(_model_identity, (self.settings.depth_model, self.settings.segmenter))]

    @cached_property
    def _models(self) -> tuple["BuiltInModel | None", "DepthModel | None", "Segmenter | None"]:
        if not self._needs_torch:
            return None, None, None
        with needing("analyze", "analysing new photos"):
            from synthgen.surfaces.models import BuiltInModel, DepthModel, Segmenter

        settings, device = self.settings, self._device
        return (
            BuiltInModel(HEADS, device) if self.built_in_depth or self.built_in_classes else None,
            DepthModel(settings.depth_model, device) if settings.depth_model else None,
            Segmenter(settings.segmenter, device) if settings.segmenter else None,
        )

    @cached_property
    def _device(self) -> "torch.device":
        with needing("analyze", "analysing new photos"):
            from synthgen.surfaces.hub import choose_device

        return choose_device(self.settings.device)

    @cached_property
    def _ocr(self) -> PPOCR:
        threads, device = 0, self.settings.device
        if self._needs_torch:
            device = str(self._device)
            threads = import_module("torch").get_num_threads()
        with needing("photos", "unless surfaces.existing_text=false, analysing photos"):
            return PPOCR(threads, device)


def _model_identity(name: str) -> str:
    """A folder is known by its content. A hub model is known by name, which needs no network."""
    if name and Path(name).is_dir():
        return digest(*map(content_digest, find_files(Path(name), {".json", ".safetensors"})[0]))
    return name
