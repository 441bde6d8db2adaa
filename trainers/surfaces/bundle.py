"""Remakes the bundled photos' analyses: `python -m synthgen.trainers.surfaces.bundle`."""

import shutil

import numpy as np

from synthgen.photos import Photo, find_photos, load_photo
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analysis import SUFFIX, Plane, SurfaceClass, Surfaces, save_surfaces
from synthgen.surfaces.analyze import SHIPPED
from synthgen.surfaces.camera import map_size
from synthgen.surfaces.estimator import Estimator
from synthgen.surfaces.planes import COARSE_SIDE, REGION_SIDE, find_surfaces


def frontal_wall(photo: Photo) -> Surfaces:
    coarse, fine = (map_size(photo.size, side)[::-1] for side in (COARSE_SIDE, REGION_SIDE))
    wall = Plane((0, 0, -1), 1, SurfaceClass.WALL)
    return Surfaces(
        depth=np.ones(coarse, np.float32),
        normals=np.full((*coarse, 3), wall.normal, np.float32),
        classes=np.full(coarse, wall.kind, np.uint8),
        up=(0, -1, 0),
        regions=np.ones(fine, np.uint8),
        planes=(wall,),
    )


def main() -> None:
    # These photos hold no text, so whatever the detector found would be a mistake.
    estimator = Estimator(SurfaceSettings(device="cpu", existing_text=False))
    analyses = {}
    for photo in find_photos([]):
        if photo.name.startswith("textures/"):
            analyses[photo] = frontal_wall(photo)
        else:
            image = load_photo(photo)
            analyses[photo] = find_surfaces(image, photo.focal, *estimator([photo], [image])[0])
    shutil.rmtree(SHIPPED, ignore_errors=True)
    SHIPPED.mkdir()
    for photo, surfaces in analyses.items():
        save_surfaces(surfaces, SHIPPED / f"{photo.digest}{SUFFIX}")


if __name__ == "__main__":
    main()
