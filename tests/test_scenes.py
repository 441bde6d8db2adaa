"""Scenes: true labels, and text that lies on the surfaces of a room whose planes are known."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest
import shapely

from synthgen.errors import SynthgenError
from synthgen.geometry import project
from synthgen.paint.painter import Coat, Finish, lay, plan_sun
from synthgen.photos import DEFAULT_FOCAL
from synthgen.recipe.load import load_recipe
from synthgen.render.scenes.backdrop import Backdrop, measure_finish
from synthgen.render.scenes.renderer import SceneRenderer
from synthgen.rng import Rng
from synthgen.run.preparation import prepare
from synthgen.surfaces.analysis import SurfaceClass, load_surfaces, save_surfaces
from tests.pixels import BARE, assert_boxes_fit, assert_well_formed, centres, draw, grey, inside
from tests.rooms import render_room


def in_room(room, folder):
    surfaces = room.write(folder)
    # Seen steeply, the room's faint tiles pass for text.
    settings = surfaces.model_dump() | {"existing_text": False}
    return {"backgrounds": [folder / "photos"], "surfaces": settings}


def to_photo(sample, points):
    return cv2.perspectiveTransform(points[None], np.linalg.inv(sample.background.to_image))[0]


def change(room, sample):
    """How far each pixel's grey level is from the photo's."""
    to_centres = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    matrix = to_centres @ sample.background.to_image @ np.linalg.inv(to_centres)
    photo = cv2.warpAffine(room.photo, matrix[:2], (600, 450), borderMode=cv2.BORDER_REPLICATE)
    return cv2.absdiff(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), grey(sample))


@pytest.fixture(scope="module")
def room():
    return render_room(yaw=28, pitch=14, roll=4, person=True)


@pytest.fixture(scope="module")
def room_scenes(room, tmp_path_factory):
    settings = in_room(room, tmp_path_factory.mktemp("room"))
    settings |= {"masks": True, "scenes.rotated": 0, "scenes.curved": 0, "type.slant": 0}
    return draw(40, settings | {"scenes.vertical_latin": 0}, "scenes", "plain")


def on_its_plane(room, sample, quad):
    """The face under a quad, and the quad's corners on that face in camera coordinates."""
    pixels = to_photo(sample, quad)
    column, row = pixels.mean(axis=0).astype(int)
    face, (height, width) = room.faces[row, column], room.faces.shape
    rays = np.c_[(pixels - (width / 2, height / 2)) / (DEFAULT_FOCAL * width), np.ones(4)]
    return face, rays * (-room.distances[face] / (rays @ room.normals[face]))[:, None]


def degrees_between(first, second):
    return np.degrees(np.arccos(first @ second / np.linalg.norm(first) / np.linalg.norm(second)))


def test_each_line_is_on_one_surface_and_off_the_person(room, room_scenes):
    used = set()
    for sample in room_scenes:
        ink = centres(sample.mask > 128)
        for line in sample.lines:
            columns, rows = to_photo(sample, ink[inside(line.quad, ink)]).astype(int).T
            assert len(set(room.faces[rows, columns])) == 1
            used |= set(room.mask[rows, columns])
    assert used == {SurfaceClass.WALL, SurfaceClass.GROUND}


def test_text_is_a_rectangle_on_its_plane_and_level_on_walls(room, room_scenes):
    for sample in room_scenes:
        for line in sample.lines:
            face, (a, b, c, d) = on_its_plane(room, sample, line.quad)
            assert degrees_between(b - a + c - d, d - a + c - b) == pytest.approx(90, abs=4)
            if face < 3:
                assert degrees_between(d - a + c - b, room.up) > 175


def test_text_is_smaller_further_away(room, room_scenes):
    depths, heights = [], []
    for sample in room_scenes:
        for line in sample.lines:
            face, corners = on_its_plane(room, sample, line.quad)
            if face < 3:
                depths.append(corners[:, 2].mean())
                heights.append(np.linalg.norm(line.quad[3] - line.quad[0]))
    near = np.array(depths) < np.median(depths)
    assert np.mean(heights, where=near) > 1.05 * np.mean(heights, where=~near)


def test_one_photo_gives_many_views(room_scenes):
    assert len({sample.background.to_image.tobytes() for sample in room_scenes}) == len(room_scenes)
    assert np.std([sample.image.mean() for sample in room_scenes]) > 5


def test_only_the_labelled_words_change_the_photo(room, tmp_path):
    settings = BARE | in_room(room, tmp_path) | {"scenes.board": 0, "scenes.recolour": 0}
    for sample in draw(12, settings, "scenes"):
        assert_boxes_fit(sample, change(room, sample) > 80, change(room, sample) > 10)


def test_a_thousand_scenes_in_strong_perspective_have_sound_boxes(tmp_path):
    for number, yaw in enumerate((-50, -10, 35, 60)):
        settings = in_room(render_room(yaw, 25, 5, (320, 240)), tmp_path / str(number))
        settings |= {
            "masks": True,
            "scenes.size": [256, 192],
            "scenes.texts": 2,
            "scenes.curved": 0.3,
            "scenes.occluded": 0,
        }
        for sample in draw(250, settings, "scenes"):
            assert_well_formed(sample)
            ink = centres(sample.mask > 40)
            assert all(inside(word.quad, ink).any() for word in sample.words)


@pytest.mark.parametrize(
    "recipe", ["default", "chinese", "multilingual", "synthtext", "verisimilar"]
)
def test_bundled_scenes_are_true_and_never_collide(recipe):
    samples = draw(16, {"masks": True, "scenes.occluded": 0}, "scenes", recipe)
    for sample in samples:
        assert_well_formed(sample)
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)
        straight = {word.line for word in sample.words if word.polygon is None and word.text}
        for first, second in combinations(straight, 2):
            shapes = (shapely.Polygon(sample.lines[number].quad) for number in (first, second))
            assert shapely.intersection(*shapes).area < 1
    assert np.mean([sum(not word.ignore for word in s.words) for s in samples]) >= 5


def test_words_lost_in_the_final_picture_are_ignored():
    murky = {"masks": True, "ink.contrast": [20, 150], "camera.noise": 20, "type.outline": 0}
    murky |= {"scenes.weathered": 1}
    contrasts = {True: [], False: []}
    for sample in draw(16, murky, "scenes", "plain"):
        picture = grey(sample)
        for word in sample.words:
            held = cv2.fillPoly(np.zeros_like(picture), [word.quad.astype(np.int32)], 1) > 0
            ink, ground = picture[held & (sample.mask > 100)], picture[held & (sample.mask < 40)]
            if len(ink) and len(ground):
                contrasts[word.ignore].append(abs(ink.mean() - ground.mean()))
    assert min(contrasts[False]) > 12
    assert len(contrasts[True]) > 20


def test_words_behind_a_pole_are_ignored_and_leave_the_mask(room, tmp_path):
    settings = BARE | in_room(room, tmp_path) | {"masks": True, "scenes.board": 0}
    hidden = 0
    clear, crossed = (draw(24, settings | {"scenes.occluded": on}, "scenes") for on in (0, 1))
    for before, after in zip(clear, crossed, strict=True):
        assert before.label == after.label
        for word in after.words:
            shares = []
            for char in word.chars:
                held = cv2.fillPoly(np.zeros_like(before.mask), [char.quad.astype(np.int32)], 1) > 0
                shares.append(after.mask[held].sum() / before.mask[held].sum())
            assert word.ignore or min(shares) > 0.6
            hidden += min(shares) < 0.6
    assert hidden > 5


def test_the_photos_own_text_is_ignored_and_not_written_over(room, tmp_path):
    quad = np.array([(200, 150), (420, 170), (415, 230), (195, 210)])
    job = prepare("scenes", load_recipe("synthtext", in_room(room, tmp_path)), 0)
    surfaces = replace(load_surfaces(job.analyses[0]), texts=quad[None] / (640, 480))
    save_surfaces(surfaces, tmp_path / "with_text")
    recipe = load_recipe(
        "default", in_room(room, tmp_path) | {"masks": True, "scenes.zoom": [1, 4]}
    )
    job = replace(prepare("scenes", recipe, 0), analyses=[tmp_path / "with_text"])
    cut = 0
    for sample in SceneRenderer(job).render(range(24), Counter()):
        assert_well_formed(sample)
        seen = shapely.Polygon(project(sample.background.to_image, quad.astype(float)))
        shown = seen & shapely.box(0, 0, 600, 450)
        own = [word for word in sample.words if not word.text]
        assert all(word.ignore and word.line is None and not word.chars for word in own)
        covered = shapely.union_all([shapely.Polygon(word.quad).buffer(0.2) for word in own])
        assert (shown - covered).area < 4
        assert not inside(seen.exterior.coords, centres(sample.mask > 0)).any()
        cut += 0 < shown.area < 0.99 * seen.area
    assert cut


def test_only_synthtext_writes_on_the_sky(tmp_path):
    sky = render_room()
    sky.mask[:] = SurfaceClass.SKY
    assert draw(1, in_room(sky, tmp_path), "scenes", "synthtext")[0].words


def test_poisson_blending_keeps_the_ground_under_and_round_the_letters():
    ground = np.dstack([np.tile(np.linspace(120, 250, 120), (60, 1))] * 3).astype(np.uint8)
    face = cv2.rectangle(np.zeros((60, 120), np.uint8), (20, 25), (100, 35), 255, -1)
    coats = [Coat(face, (105, 105, 105))]
    blend = lay(ground, coats, (185, 185, 185), plan_sun(Rng(0)), Finish(poisson=True), 0)
    change = blend.mean(axis=2) - ground.mean(axis=2)
    assert np.abs(change[face == 0]).mean() < 6
    assert np.abs(change[30, 25:95]).min() > 40
    assert np.ptp(change[30, 25:95]) < 12


def test_night_is_dark_and_its_signs_can_be_read():
    day, night = (draw(8, {"scenes.night": on, "scenes.weathered": 0}, "scenes") for on in (0, 1))
    assert np.mean([s.image for s in night]) < 0.7 * np.mean([s.image for s in day])
    assert np.mean([not word.ignore for s in night for word in s.words]) > 0.6


@pytest.mark.parametrize(("decoy", "contrast"), [("scenes.ornaments", 80), ("scenes.pictures", 25)])
def test_decoys_are_painted_and_never_labelled(room, tmp_path, decoy, contrast):
    settings = BARE | in_room(room, tmp_path) | {"scenes.board": 0}
    settings |= {"masks": True, "scenes.recolour": 0, decoy: 1}
    for sample in draw(4, settings, "scenes"):
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)
        assert ((change(room, sample) > contrast) & (sample.mask == 0)).sum() > 100


def test_a_picture_on_the_wall_never_shows_the_photos_own_text(tmp_path):
    room = render_room()
    room.photo[:] = 128
    room.photo[200:260, 250:400] = 255, 0, 0
    job = prepare("scenes", load_recipe("default", in_room(room, tmp_path)), 0)
    backdrop = Backdrop(job.photos[0], job.analyses[0], anywhere=False)
    quad = np.array([(245, 195), (405, 195), (405, 265), (245, 265)]) / (640, 480)
    backdrop.surfaces = replace(backdrop.surfaces, texts=quad[None])
    rng = Rng(0)
    pieces = [backdrop.piece((90, 40), rng.within((1, 4)), rng) for _ in range(300)]
    kept = [piece for piece in pieces if piece is not None]
    assert 100 < len(kept) < 300
    assert all(piece[..., 0].max() < 160 for piece in kept)


def test_a_photo_with_no_surface_stops_the_run_with_the_cause(tmp_path):
    sky = render_room()
    sky.mask[:] = SurfaceClass.SKY
    with pytest.raises(SynthgenError, match=r"no surface .*room\.png"):
        draw(1, in_room(sky, tmp_path), "scenes")


def test_a_photo_of_noise_ends_in_a_clear_error(tmp_path):
    noisy = render_room()
    noisy.photo[:] = np.random.default_rng(0).integers(0, 2, (480, 640, 1)) * 255
    with pytest.raises(SynthgenError, match=r"gave up on sample \d+ after 60 attempts"):
        draw(1, in_room(noisy, tmp_path) | {"scenes.paragraph": 1, "scenes.texts": 1}, "scenes")


def test_a_photos_blur_and_noise_are_measured():
    board = np.kron(np.indices((8, 8)).sum(axis=0) % 2, np.ones((50, 50))) * 140 + 50
    for blur, noise in ((0, 0), (0, 3), (1.2, 0)):
        picture = cv2.GaussianBlur(board, (11, 11), blur) if blur else board
        picture = picture + np.random.default_rng(0).normal(0, noise, board.shape)
        finish = measure_finish(np.dstack([picture.round().astype(np.uint8)] * 3))
        assert finish.blur == pytest.approx(blur, abs=0.3)
        assert finish.noise == pytest.approx(noise, abs=0.8)
