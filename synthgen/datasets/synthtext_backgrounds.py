"""SynthText's `dset.h5`, unpacked into photos with their own depth maps and masks."""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from synthgen.datasets.writing import new_folder
from synthgen.errors import SynthgenError
from synthgen.extras import needing
from synthgen.geometry import Mask
from synthgen.progress import progress
from synthgen.surfaces.analysis import SurfaceClass

MOST_VALUES = 150_000_000  # in one array: a 50-megapixel photo
_GROUPS = ("image", "depth", "seg")


class Unpacked(NamedTuple):
    backgrounds: Path
    depth_maps: Path
    class_masks: Path


def unpack_synthtext_backgrounds(h5: Path, folder: Path) -> Unpacked:
    """Fills a new or empty `folder`. One that this has filled before is taken as it is."""
    unpacked = Unpacked(*(folder / name for name in Unpacked._fields))
    if all(path.is_dir() for path in unpacked):
        return unpacked
    with needing("formats", h5.name):
        import h5py  # type: ignore[import-untyped]

    def member(parent: Any, name: str) -> Any:
        # A link, or an array stored elsewhere, would read other files.
        if not isinstance(parent.get(name, getlink=True), h5py.HardLink):
            raise ValueError(f"it has no {parent.name.rstrip('/')}/{name} of its own")
        found = parent[name]
        if isinstance(found, h5py.Dataset) and (found.external or found.is_virtual):
            raise ValueError(f"{found.name} is stored in another file")
        return found

    if not h5.is_file():
        raise SynthgenError(f"{h5}: no such file")
    with new_folder(folder) as scratch:
        try:
            with h5py.File(h5) as file:
                groups = [member(file, name) for name in _GROUPS]
                if not (names := sorted(groups[0].keys())):
                    raise ValueError("it has no images")
                with progress("Unpacking photos", len(names)) as advance:
                    for number, name in enumerate(names, 1):
                        arrays = _arrays(*(member(group, name) for group in groups))
                        _save(scratch, _stem(number, name), *arrays)
                        advance(1)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
            if getattr(error, "errno", None):  # the system's, such as a full disk
                raise
            raise SynthgenError(f"{h5}: not SynthText's backgrounds ({error})") from error
    return unpacked


def _stem(number: int, name: str) -> str:
    """Safe on any file system, and never the same for two photos."""
    return f"{number:06}-" + "".join(c if c.isascii() and c.isalnum() else "_" for c in name[:80])


def _arrays(image: Any, depth: Any, regions: Any) -> tuple[NDArray[Any], NDArray[Any], Mask]:
    for array, dimensions in ((image, (2, 3)), (depth, (2, 3)), (regions, (2,))):
        if array.ndim not in dimensions or array.dtype.kind not in "uif" or not array.size:
            raise ValueError(f"{array.name} is of shape {array.shape} and type {array.dtype}")
        if array.size > MOST_VALUES:
            raise ValueError(f"{array.name} has over {MOST_VALUES:,} values")
    if image.dtype != np.uint8:
        raise ValueError(f"{image.name} should be of type uint8")
    # Depth is stored as 2 x width x height, and SynthText uses the second channel.
    distances = np.asarray(depth[-1] if depth.ndim == 3 else depth, np.float32).T
    return image[:], distances, _classes(regions[:], regions.attrs.get("label"))


def _classes(regions: NDArray[Any], listed: NDArray[Any] | None) -> Mask:
    """Regions have no classes, so all may take text, but not across the border of two."""
    usable = regions != 0 if listed is None else np.isin(regions, listed)
    border = np.zeros_like(usable)
    border[1:] |= regions[1:] != regions[:-1]
    border[:, 1:] |= regions[:, 1:] != regions[:, :-1]
    # Wide enough to outlast the analysis, which looks at a smaller copy.
    width = max(regions.shape) // 100 * 2 + 3
    usable &= cv2.dilate(border.view(np.uint8), np.ones((width, width), np.uint8)) == 0
    return np.where(usable, SurfaceClass.OBJECT, SurfaceClass.UNKNOWN).astype(np.uint8)


def _save(folder: Path, stem: str, image: NDArray[Any], depth: NDArray[Any], mask: Mask) -> None:
    """The three may differ in size, and the depth's is the one that counts."""
    photos, depths, masks = paths = [folder / name for name in Unpacked._fields]
    for path in paths:
        path.mkdir(exist_ok=True)
    size = depth.shape[1], depth.shape[0]
    photo = PIL.Image.fromarray(image).convert("RGB").resize(size, PIL.Image.Resampling.LANCZOS)
    photo.save(photos / f"{stem}.jpg", quality=96, subsampling=0)
    np.save(depths / f"{stem}.npy", np.nan_to_num(depth, posinf=0, neginf=0))
    PIL.Image.fromarray(mask).resize(size, PIL.Image.Resampling.NEAREST).save(masks / f"{stem}.png")
