"""Materials, the sun that shades them, and the recipes that mix them."""

import sys
from collections import Counter

import cv2
import numpy as np
import pytest

import synthgen
from synthgen.errors import Rejected, SynthgenError
from synthgen.paint import materials
from synthgen.paint.materials import MATERIALS
from synthgen.paint.painter import Coat, Finish, Sun, lay
from synthgen.recipe.load import BUNDLED, load_recipe
from synthgen.render.crops import painting
from synthgen.render.crops.planning import CropPlan
from synthgen.render.crops.renderer import WordRenderer
from synthgen.run.preparation import prepare
from synthgen.shelf import Shelf
from tests.pixels import BARE, assert_boxes_fit, assert_well_formed, corpus, draw, grey, solid

GREY = 150.0, 150.0, 150.0


def bar():
    return cv2.rectangle(np.zeros((40, 40), np.uint8), (15, 5), (24, 34), 255, -1)


def laid(coat, x=1.0, finish=None):
    canvas = np.full((40, 40, 3), 150, np.uint8)
    return lay(canvas, [coat], GREY, Sun(x, 0, 35, 0), finish or Finish(), 0)[20, :, 1].astype(int)


@pytest.mark.parametrize("name", MATERIALS.items)
def test_every_material_shows_each_character_in_its_box(name, tmp_path):
    settings = BARE | solid(tmp_path, 110) | {"ink.materials": name, "ink.contrast": [80, 140]}
    for sample in draw(16, settings | {"masks": True, "words.size": 36, "words.margin": 0.7}):
        assert_well_formed(sample)
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)
        change = cv2.absdiff(grey(sample), 110)
        for char in (char for word in sample.words for char in word.chars):
            held = cv2.fillPoly(np.zeros_like(change), [char.quad.round().astype(np.int32)], 1)
            assert change[held > 0].max() > 12, (sample.label, char.text)
        assert np.median(change[[0, -1]]) < 4 or name == "led"  # Its lamps fill the panel.


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("x", [1, -1])
def test_relief_is_bright_towards_the_sun_and_carving_the_reverse(sign, x):
    height = cv2.GaussianBlur(bar().astype(np.float32), (0, 0), 1.5) * sign / 60
    row = laid(Coat(bar(), None, height=height), x)
    sunny, shaded = (row[14:16].mean(), row[24:26].mean())[:: sign * x]
    assert sunny > 155 and shaded < 120
    assert row[0] == row[-1] == 150


def test_a_shadow_falls_away_from_the_sun_and_not_on_a_floor():
    coat = Coat(bar(), (255.0, 255.0, 255.0), lift=8, shadow=0.5)
    assert laid(coat)[[10, 20, 30]].tolist() == pytest.approx([150, 255, 75], abs=1)
    assert laid(coat, -1)[[10, 30]].tolist() == pytest.approx([75, 150], abs=1)
    assert laid(coat, finish=Finish(flat=True))[30] == 150


def test_emission_lights_the_ground_nearby():
    row = laid(Coat(bar(), (0.0, 200.0, 0.0), emission=1, spill=2))
    assert row[14] > 200 > row[12] > row[2] == 150


@pytest.mark.parametrize(("material", "sign"), [("led", 1), ("lcd", -1)])
def test_a_display_shows_its_unlit_segments_faintly(material, sign, tmp_path):
    settings = BARE | corpus(tmp_path, "17") | {"type.glyphs": "segments7", "masks": True}
    settings |= {"ink.materials": material, "words.photo": 0, "words.textured": 0}
    ghosts = []
    for sample in draw(30, settings | {"words.size": 60, "words.margin": 0.8}):
        picture = sign * (grey(sample).astype(int) - grey(sample)[0, 0])
        far = cv2.dilate(sample.mask, np.ones((21, 21), np.uint8)) == 0
        ghosts.append(picture[far].max() / np.median(picture[sample.mask > 200]))
    assert 0.08 < max(ghosts) < 0.3


def test_letters_get_colours_of_their_own(tmp_path):
    settings = BARE | corpus(tmp_path, "HHHHHH") | solid(tmp_path, 255) | {"masks": True}
    for sample in draw(10, settings | {"ink.materials": "harlequin", "words.size": 50}):
        inks = sample.image[sample.mask == 255] // 4
        assert len([n for n in Counter(map(tuple, inks)).values() if n > len(inks) / 20]) > 1


def test_painting_draws_no_random_number():
    renderer = WordRenderer(prepare("words", load_recipe("hard"), 0))
    for index in range(60):
        plan = CropPlan(index, 0)
        try:
            for stage in renderer.planner.stages:
                stage(plan)
            plan.rng, pictures = None, [painting.Picture(plan) for _ in range(2)]
            for picture in pictures:
                for stage in (painting.draw_ink, painting.lay_ground, painting.paint):
                    stage(picture)
                painting.light(renderer.effects, picture)
                painting.shoot(picture)
        except Rejected:
            continue
        assert np.array_equal(*(picture.exposed for picture in pictures))


def test_a_sample_does_not_depend_on_its_batch():
    renderer = WordRenderer(prepare("words", load_recipe("hard"), 0))
    together = [sample.to_record() for sample in renderer.render(range(150), Counter())]
    alone = [next(renderer.render(range(at, at + 1), Counter())).to_record() for at in range(150)]
    assert together == alone


def test_a_new_material_is_one_new_file(tmp_path, monkeypatch):
    (tmp_path / "chalk.py").write_text(
        "from synthgen.paint.materials import MATERIALS, Material\n"
        "from synthgen.paint.painter import Coat\n"
        "@MATERIALS.add('chalk')\n"
        "class Chalk(Material):\n"
        "    def coats(self, letters):\n"
        "        return [Coat(letters.face, (255, 0, 0))]\n"
    )
    shelf = Shelf(materials.__name__)
    monkeypatch.setattr(materials, "__path__", [str(tmp_path)])
    monkeypatch.setattr(materials, "MATERIALS", shelf)
    monkeypatch.setattr("synthgen.render.typesetter.MATERIALS", shelf)
    settings = BARE | solid(tmp_path, 255) | {"ink.materials": "chalk", "masks": True}
    (sample,) = draw(1, settings)
    assert (sample.image[sample.mask == 255] == (255, 0, 0)).all() and sample.mask.max() == 255
    del sys.modules[f"{materials.__name__}.chalk"]


@pytest.mark.parametrize("setting", ["ink.materials", "type.paths", "type.glyphs"])
def test_an_unknown_kind_is_named_beside_the_known(setting):
    with pytest.raises(SynthgenError, match=rf"{setting}: none is called velvet; there are \w+, "):
        draw(1, {setting: "velvet"})


@pytest.mark.parametrize("recipe", BUNDLED)
def test_every_bundled_recipe_draws_true_crops(recipe):
    for sample in draw(40, {"masks": True, "words.occluded": 0}, recipe=recipe):
        assert_well_formed(sample)
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)


def test_a_recipe_changes_only_what_it_lists_of_its_base(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('base = "hard"\n[words]\ncurved = 0\n')
    assert load_recipe(path) == load_recipe("hard", {"words.curved": 0})
    assert load_recipe(path).type.superscript == load_recipe("default").type.superscript > 0
    path.write_text("[words]\ncurved = 0\n")
    assert load_recipe(path) == load_recipe("plain", {"words.curved": 0})
    path.write_text('base = "mine.toml"\n')
    with pytest.raises(SynthgenError, match="base should be one of caption, "):
        load_recipe(path)


def test_classes_of_faces_follow_their_weights():
    faces = {face.name: face.style for face in synthgen.list_fonts().catalogue.faces}
    settings = {"text.patterns": "[a-z]{4}", "type.glyphs": "font"}

    def share(styles):
        samples = draw(100, settings | styles, recipe="plain")
        return np.mean([faces[sample.words[0].font] == "script" for sample in samples])

    assert share({}) < 0.15 and share({"type.styles": "script:200"}) > 0.8
