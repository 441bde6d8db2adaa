import os
import subprocess
import sys

import cv2
import h5py
import numpy as np
import pytest
from PIL import Image

from synthgen.errors import SynthgenError
from synthgen.photos import DEFAULT_FOCAL, find_photos
from synthgen.recipe.load import load_recipe
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.run.preparation import prepare
from synthgen.surfaces.analysis import FIT_FOR_TEXT, Plane, SurfaceClass
from synthgen.surfaces.analyze import SHIPPED, analyze_photos, load_surfaces
from synthgen.surfaces.camera import resampled, size_of, unit
from synthgen.surfaces.estimate import Geometry
from synthgen.surfaces.planes import find_surfaces
from tests.rooms import FACES, render_room

VIEWS = [(20, 10, 0), (-30, 18, 4), (0, 5, -6), (38, 25, 0)]


def analyze(folder, settings, **options):
    settings = settings.model_copy(update={"existing_text": False})
    return analyze_photos(find_photos([folder / "photos"]), settings, **options)


def surfaces_of(room, folder):
    return load_surfaces(analyze(folder, room.write(folder))[0])


def degrees(first, second):
    return np.degrees(np.arccos(np.clip(np.dot(first, second), -1, 1)))


def planes_with_faces(surfaces, room):
    faces = resampled(room.faces, size_of(surfaces.regions))
    for number, plane in enumerate(surfaces.planes, 1):
        counts = np.bincount(faces[surfaces.regions == number])
        assert counts.max() > 0.995 * counts.sum(), "a region lies on two faces"
        yield plane, counts.argmax()


def run_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("view", VIEWS)
def test_true_depth_gives_back_the_rooms_planes(view, tmp_path):
    room = render_room(*view)
    surfaces = surfaces_of(room, tmp_path)
    found = list(planes_with_faces(surfaces, room))
    visible = [face for face in range(4) if (room.faces == face).mean() > 0.04]
    assert set(visible) <= {face for _, face in found}
    for plane, face in found:
        assert degrees(plane.normal, room.normals[face]) < 3
        assert plane.distance == pytest.approx(room.distances[face] / np.median(room.depth), 0.03)
        assert plane.kind == FACES[face][2]
    assert degrees(surfaces.up, room.up) < 2
    assert (surfaces.regions > 0).mean() > 0.85 * np.isin(room.mask, FIT_FOR_TEXT).mean()
    assert surfaces.depth == pytest.approx(
        resampled(room.depth, size_of(surfaces.depth)) / np.median(room.depth), rel=0.06
    )


@pytest.mark.parametrize("view", VIEWS)
def test_inverse_depth_needs_neither_scale_nor_offset(view, tmp_path):
    room = render_room(*view)
    settings = room.write(tmp_path).model_copy(update={"inverse_depth": True})
    (tmp_path / "depth/room.png").unlink()
    np.save(tmp_path / "depth/room.npy", 37 / room.depth - 9)
    found = list(planes_with_faces(load_surfaces(analyze(tmp_path, settings)[0]), room))
    assert len(found) >= 3
    assert all(degrees(plane.normal, room.normals[face]) < 3 for plane, face in found)


def test_lines_correct_a_rough_estimate():
    room = render_room()
    wrong = unit(render_room(yaw=28, pitch=15, roll=3).normals[room.faces])
    geometry = Geometry(room.depth.astype(np.float32), wrong, room.depth > 0)
    chances = np.eye(len(SurfaceClass), dtype=np.float32)[room.mask]
    surfaces = find_surfaces(room.photo, DEFAULT_FOCAL, geometry, chances)
    found = list(planes_with_faces(surfaces, room))
    assert len(found) >= 3
    assert all(degrees(plane.normal, room.normals[face]) < 3 for plane, face in found)


def test_regions_keep_away_from_a_person_and_from_unknown_depth(tmp_path):
    room = render_room(person=True)
    room.depth[100:200, 60:160] = 0
    regions = resampled(surfaces_of(room, tmp_path).regions, size_of(room.mask))
    person = (room.mask == SurfaceClass.PERSON).astype(np.uint8)
    assert not regions[cv2.dilate(person, np.ones((9, 9), np.uint8)) > 0].any()
    assert not regions[room.depth == 0].any()
    assert (regions > 0).mean() > 0.6


def test_what_might_be_a_plant_is_left_alone():
    room = render_room()
    chances = np.eye(len(SurfaceClass), dtype=np.float32)[room.mask]
    chances[:, :200] *= 0.7
    chances[:, :200, SurfaceClass.PLANT] = 0.3
    geometry = Geometry(
        room.depth.astype(np.float32), unit(room.normals[room.faces]), room.depth > 0
    )
    regions = find_surfaces(room.photo, DEFAULT_FOCAL, geometry, chances).regions
    assert not regions[:, :100].any()
    assert regions[:, 110:].any()


def test_blown_out_white_gets_no_text_unless_a_mask_says_so(tmp_path):
    room = render_room(0, 0)
    room.photo[:], room.depth[:], room.mask[:] = 238, 4, SurfaceClass.WALL
    room.photo[:150] = 255
    chances = np.eye(len(SurfaceClass), dtype=np.float32)[room.mask]
    flat = np.full(room.photo.shape, (0, 0, -1), np.float32)
    geometry = Geometry(room.depth.astype(np.float32), flat, room.depth > 0)
    regions = find_surfaces(room.photo, DEFAULT_FOCAL, geometry, chances).regions
    assert not regions[:75].any()
    assert regions[85:].all()
    assert surfaces_of(room, tmp_path).regions.all()
    backdrop = np.full_like(room.photo, 255)
    assert find_surfaces(backdrop, DEFAULT_FOCAL, geometry, chances).regions.all()


@pytest.mark.parametrize("parted_by", ["depth", "paint"])
def test_a_region_ends_at_a_step_in_depth_or_colour(parted_by, tmp_path):
    room = render_room(0, 0)
    room.photo[:], room.depth[:], room.mask[:] = 200, 4, SurfaceClass.WALL
    if parted_by == "depth":
        room.depth[:, 320:] = 3
    else:
        room.photo[:, 320:] = (30, 60, 140)
    regions = surfaces_of(room, tmp_path).regions
    assert {regions[120, 80], regions[120, 240]} == {1, 2}


def test_analyses_are_kept_until_a_map_changes(tmp_path):
    room = render_room(size=(160, 120))
    settings = room.write(tmp_path, "a/first")
    [path] = analyze(tmp_path, settings)
    written = path.stat().st_mtime_ns
    render_room(-20, size=(160, 120)).write(tmp_path, "b/second")
    first, second = analyze(tmp_path, settings, pictures=tmp_path / "seen")
    assert (first, first.stat().st_mtime_ns) == (path, written)
    assert second != first
    assert tmp_path not in path.parents
    assert Image.open(tmp_path / "seen/a/first.png.png").width == 640

    room.mask[:] = SurfaceClass.SKY
    room.write(tmp_path, "a/first")
    assert load_surfaces(analyze(tmp_path, settings)[0]).planes == ()


@pytest.mark.parametrize("size", [(2, 2), (900, 4), (5, 700)])
def test_odd_photos_are_analysed(size, tmp_path):
    assert max(surfaces_of(render_room(size=size), tmp_path).regions.shape) == 320


@pytest.mark.parametrize(
    ("file", "pixels", "message"),
    [
        ("depth/room.png", None, "no such map"),
        ("depth/room.png", np.ones((48, 64, 3), np.uint8), "one channel"),
        ("depth/room.png", np.ones((64, 48), np.uint8), "proportions"),
        ("masks/room.png", np.full((48, 64), 255, np.uint8), "255 is not a class"),
    ],
)
def test_a_bad_map_is_named(file, pixels, message, tmp_path):
    settings = render_room(size=(64, 48)).write(tmp_path)
    (tmp_path / file).unlink()
    if pixels is not None:
        Image.fromarray(pixels).save(tmp_path / file)
    with pytest.raises(SynthgenError, match=f"{file}.*{message}"):
        analyze(tmp_path, settings)


def test_an_array_is_neither_unpickled_nor_read_past_the_limit(tmp_path):
    settings = render_room(size=(64, 48)).write(tmp_path)
    (tmp_path / "depth/room.png").unlink()
    path = tmp_path / "depth/room.npy"
    np.save(path, np.full((48, 64), None))
    with pytest.raises(SynthgenError, match=r"room\.npy: cannot be read"):
        analyze(tmp_path, settings)
    np.lib.format.open_memmap(path, "w+", np.uint8, (12_000, 16_000))  # a sparse file
    with pytest.raises(SynthgenError, match=r"room\.npy: has over 178,000,000"):
        analyze(tmp_path, settings)


def test_two_sources_of_one_thing_are_refused():
    with pytest.raises(SynthgenError, match="depth_model or depth_maps"):
        analyze_photos([], SurfaceSettings(depth_model="a", depth_maps="b"))


def test_a_damaged_analysis_is_named(tmp_path):
    path = tmp_path / "cut.surfaces"
    path.write_bytes(next(SHIPPED.iterdir()).read_bytes()[:60])
    with pytest.raises(SynthgenError, match=r"cut\.surfaces"):
        load_surfaces(path)


def test_every_bundled_photo_ships_with_connected_regions():
    photos = find_photos([])
    paths = analyze_photos(photos, SurfaceSettings())
    assert sorted(paths) == sorted(SHIPPED.iterdir())
    for photo, path in zip(photos, paths, strict=True):
        surfaces = load_surfaces(path)
        assert surfaces.regions.max() == len(surfaces.planes) > 0
        for number, plane in enumerate(surfaces.planes, 1):
            assert cv2.connectedComponents((surfaces.regions == number).astype(np.uint8))[0] == 2
            assert plane.kind in FIT_FOR_TEXT
            assert plane.distance > 0
        if photo.name.startswith("textures/"):
            assert surfaces.planes == (Plane((0, 0, -1), 1, SurfaceClass.WALL),)


WITHOUT_EXTRA = """
import sys
sys.modules.update(torch=None, scipy=None, rapidocr=None)
from pathlib import Path
from synthgen.photos import find_photos
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analyze import analyze_photos
settings = SurfaceSettings(**dict(zip(["depth_maps", "masks", "existing_text"], sys.argv[2:])))
analyze_photos(find_photos([Path(path) for path in sys.argv[1:2]]), settings)
"""


def test_only_the_models_need_the_extra(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    assert run_python(WITHOUT_EXTRA).returncode == 0
    assert not (tmp_path / "cache").exists()
    settings = render_room(size=(64, 48)).write(tmp_path)
    photos = tmp_path / "photos"
    own_maps = (photos, settings.depth_maps, settings.masks)
    assert "existing_text=false" in run_python(WITHOUT_EXTRA, *own_maps).stderr.splitlines()[-1]
    assert run_python(WITHOUT_EXTRA, *own_maps, "false").returncode == 0
    assert 'pip install ".[analyze]"' in run_python(WITHOUT_EXTRA, photos).stderr.splitlines()[-1]


def test_a_photo_replaced_during_analysis_leaves_nothing_in_the_cache(tmp_path):
    room = render_room(yaw=3, size=(64, 48))
    settings = room.write(tmp_path).model_copy(update={"existing_text": False})
    photos, original = find_photos([tmp_path / "photos"]), tmp_path / "original.png"
    photos[0].path.rename(original)
    Image.new("RGB", (64, 48), "white").save(photos[0].path)
    with pytest.raises(SynthgenError, match="changed during the run"):
        analyze_photos(photos, settings)
    original.replace(photos[0].path)
    assert load_surfaces(analyze_photos(photos, settings)[0]).planes


def test_each_photo_gets_its_own_analysis_and_a_damaged_one_is_made_again(tmp_path):
    for number in range(18):  # Three batches are under way at once.
        settings = render_room(yaw=2 * number, size=(64, 48)).write(tmp_path, f"{number:02}")
    settings = settings.model_copy(update={"existing_text": False})
    photos = find_photos([tmp_path / "photos"])
    paths = analyze_photos(photos, settings)
    whole = [path.read_bytes() for path in paths]
    assert len(set(whole)) == 18
    for number, length in ((0, 0), (9, 20), (17, -1)):
        paths[number].write_bytes(whole[number][:length])
        assert [path.read_bytes() for path in analyze_photos(photos, settings)] == whole


def test_a_damaged_copy_of_synthtexts_backgrounds_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    with h5py.File(tmp_path / "dset.h5", "w") as file:
        for yaw in (0, 20):
            room = render_room(yaw, size=(64, 48))
            file[f"image/{yaw}"], file[f"seg/{yaw}"] = room.photo, room.faces + 1
            file[f"depth/{yaw}"] = room.depth.T
    settings = {"backgrounds": tmp_path / "dset.h5", "surfaces.existing_text": False}
    recipe = load_recipe(overrides=settings)
    whole = prepare("scenes", recipe, 0).fingerprints
    for pattern in ("*.jpg", "*.npy", "*.png"):
        os.truncate(min((tmp_path / "cache/synthtext").rglob(pattern)), 100)
        assert prepare("scenes", recipe, 0).fingerprints == whole
    min((tmp_path / "cache/synthtext").rglob("*.jpg")).unlink()
    assert prepare("scenes", recipe, 0).fingerprints == whole
