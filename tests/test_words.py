"""The label of a crop is true, judged from its pixels."""

import re
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from synthgen.errors import SynthgenError
from synthgen.languages import SCRIPTS
from synthgen.photos import find_photos, load_photo
from synthgen.recipe.load import load_recipe
from synthgen.render.crops.planning import CropPlan
from synthgen.render.crops.renderer import WordRenderer
from synthgen.run.preparation import prepare
from tests.pixels import (
    BARE,
    LEVEL,
    assert_boxes_fit,
    assert_well_formed,
    centres,
    corpus,
    draw,
    font,
    grey,
    inside,
    solid,
)


def plans(count, settings):
    planner = WordRenderer(prepare("words", load_recipe("plain", settings), 0)).planner
    for plan in (CropPlan(index, 0) for index in range(count)):
        for stage in planner.stages:
            stage(plan)
        yield plan


def assert_fits_on_white(sample):
    assert_well_formed(sample)
    assert_boxes_fit(sample, grey(sample) < 140, grey(sample) < 245)


def test_boxes_hold_and_hug_the_ink_in_any_font_and_pose(tmp_path):
    settings = BARE | solid(tmp_path, 255) | {"words.curved": 0.2, "words.vertical_latin": 0.1}
    settings |= {"words.cylinder": 0.5, "type.initial": 0.5}
    for sample in draw(600, settings) + draw(30, settings | corpus(tmp_path, "Hello")):
        assert_fits_on_white(sample)


@pytest.mark.parametrize("lang", SCRIPTS)
def test_every_language_has_true_boxes(lang, tmp_path):
    settings = {"text.lang": lang, "words.curved": 0.3, "words.vertical": 0.3, "type.spaced": 0.3}
    for sample in draw(30, settings | BARE | solid(tmp_path, 255)):
        assert_fits_on_white(sample)
    settings |= {"words.occluded": 0}
    for sample in draw(30, settings | {"masks": True, "words.unit": "line", "words.lines": [1, 2]}):
        assert_well_formed(sample)
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)
        assert not any(word.ignore for word in sample.words)


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize(("recipe", "faintest"), [("plain", 12), ("default", 7)])  # It dims some.
def test_paint_reads_in_grey_on_any_solid_ground(level, recipe, faintest, tmp_path):
    settings = solid(tmp_path, level) | {"masks": True, "type.outline": 0, "ink.materials": "paint"}
    for sample in draw(300, settings, recipe=recipe):
        picture, ink = grey(sample).astype(float), sample.mask > 0.6 * sample.mask.max()
        near = cv2.dilate(sample.mask, np.ones((9, 9), np.uint8)) > 0
        assert abs(picture[ink].mean() - picture[near & (sample.mask < 30)].mean()) > faintest, (
            sample.label
        )
        assert sample.background.file == f"solid{level}.png"


def test_text_that_cannot_be_read_is_never_delivered(tmp_path):
    noise = np.random.default_rng(0).integers(0, 2, (12, 12), np.uint8) * 255
    cv2.imwrite(str(tmp_path / "a.png"), np.tile(noise, (60, 60)))
    hopeless = {"backgrounds": [tmp_path / "a.png"], "camera.noise": 50, "ink.contrast": 20}
    hopeless |= {"type.outline": 0, "ink.shadow": 0, "camera.defocus": 1, "camera.defocus_by": 0.3}
    with pytest.raises(SynthgenError, match=r"gave up on sample \d+ .* to read \('a long sentence"):
        draw(1, hopeless | corpus(tmp_path, "a long sentence, on a very busy ground."))


def test_an_invisible_character_has_no_box_and_the_word_follows_its_baseline(tmp_path):
    settings = BARE | LEVEL | {"words.rotated": 1, "words.rotation": 20}
    for sample in draw(20, settings | corpus(tmp_path, "ab\u200bcd") | solid(tmp_path, 255)):
        (word,) = sample.words
        x, y = word.quad[2] - word.quad[3]
        assert np.degrees(np.arctan2(y, x)) == pytest.approx(20, abs=1)
        assert [char.text for char in word.chars] == list("abcd")
        assert_fits_on_white(sample)


@pytest.mark.parametrize("underline", [0, 1])
def test_a_box_hugs_short_letters_in_a_tall_font(underline, tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, "ace") | solid(tmp_path, 255) | {"words.margin": 0.4}
    settings |= {"fonts": [font("Pacifico-Regular")], "type.underline": underline, "words.size": 50}
    for sample in draw(10, settings):
        rows = np.flatnonzero((grey(sample) < 200).any(axis=1))
        bands = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        assert len(bands) == 1 + underline
        top, bottom = sample.words[0].quad[[0, 2], 1]
        assert (top, bottom) == pytest.approx((bands[0][0], bands[0][-1] + 1), abs=1.6)


def test_hairlines_survive_in_small_text(tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, "H") | solid(tmp_path, 255) | {"words.size": 18}
    for sample in draw(30, settings | {"fonts": [font("BodoniModa-Regular")], "type.embolden": 0}):
        middle = round(sample.words[0].quad[:, 0].mean())
        assert grey(sample)[:, middle].min() < 215


def test_a_curved_word_has_a_polygon_and_a_mask_that_follow_it(tmp_path):
    settings = BARE | corpus(tmp_path, "CURVE") | solid(tmp_path, 255) | {"masks": True}
    settings |= {
        "words.curved": 1,
        "words.cylinder": 0,
        "words.perspective": 1,
        "type.curve_by": 100,
        "type.paths": "arc",
        "words.vertical_latin": 0,
    }
    for sample in draw(30, settings):
        (word,) = sample.words
        assert len(word.chars) == 5
        assert cv2.contourArea(word.polygon.astype("f4")) < 0.9 * cv2.contourArea(
            word.quad.astype("f4")
        )
        assert np.corrcoef(sample.mask.flat, grey(sample).flat)[0, 1] < -0.99
        assert_fits_on_white(sample)


def test_on_a_cylinder_strokes_stay_upright_and_the_ends_narrow(tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, "HHHHHHH") | solid(tmp_path, 255)
    settings |= {"fonts": [font("Roboto-Regular")], "type.slant": 0, "type.initial": 0}
    for sample in draw(20, settings | {"words.curved": 1, "words.cylinder": 1, "words.size": 48}):
        (word,) = sample.words
        widths = [char.quad[1, 0] - char.quad[0, 0] for char in word.chars]
        assert max(widths[0], widths[-1]) < 0.96 * widths[3]
        assert all(char.quad[0, 0] == char.quad[3, 0] for char in word.chars)
        assert word.polygon is not None
        assert_fits_on_white(sample)


@pytest.mark.parametrize(("text", "larger"), [("HEEL", True), ("COZ", False), ("Heel", False)])
def test_a_first_letter_is_larger_only_where_the_case_stays_plain(text, larger, tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, text) | {"fonts": [font("Roboto-Regular")]}
    for sample in draw(5, settings | {"type.initial": 1}):
        first, *_, last = (np.ptp(char.quad[:, 1]) for char in sample.words[0].chars)
        assert (first > 1.08 * last) == larger


def test_a_wire_hides_little_of_any_character(tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, "HIT") | solid(tmp_path, 255) | {"masks": True}
    settings |= {"fonts": [font("Roboto-Bold")], "words.size": 40, "words.margin": 0.2}
    settings |= {f"type.{key}": 0 for key in ("initial", "slant", "spaced", "tracking")}
    settings |= {"type.width": 1}
    whole = draw(1, settings)[0].mask.sum()
    kept = [sample.mask.sum() / whole for sample in draw(60, settings | {"words.occluded": 1})]
    assert 0.87 < min(kept) < 0.98


def test_synth90k_draws_rare_words_as_often_as_common_ones():
    samples = draw(300, recipe="synth90k")
    assert {sample.height for sample in samples} == {32}
    assert all(sample.label.isalnum() for sample in samples)
    assert len({sample.label.lower() for sample in samples}) > 295
    assert np.mean([len(sample.label) for sample in samples]) > 7


def test_neighbours_show_only_as_fragments(tmp_path):
    settings = BARE | corpus(tmp_path, "OO") | solid(tmp_path, 255) | {"words.neighbours": 1}
    settings |= {"fonts": [font("Roboto-Regular")], "words.margin": [0.3, 1.5], "words.curved": 0}
    crowded = 0
    for sample in draw(100, settings | {"type.tracking": 0.05, "words.tight": 0, "words.size": 40}):
        ink = grey(sample) < 128
        crowded += not inside(sample.words[0].quad, centres(ink), 1).all()
        _, nesting = cv2.findContours(ink.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
        assert (nesting[0, :, 3] >= 0).sum() == 2  # A third hole would be a whole third O.
    assert crowded > 50


def test_a_neighbour_is_another_word(tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, "OOOO", "HHHH") | {"words.neighbours": 1}
    pairs = {
        (plan.block.text, stray.block.text, stray.warp.matrix[0, 0] != 1)
        for plan in plans(60, settings | {"words.margin": 0.6})
        for stray in plan.sign.strays
    }
    assert {("OOOO", "HHHH", True), ("OOOO", "HHHH", False), ("HHHH", "OOOO", True)} <= pairs


def test_small_print_is_much_smaller_than_the_label(tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, "88") | solid(tmp_path, 255) | {"masks": True}
    settings |= {"fonts": [font("Roboto-Bold")], "words.margin": 1.5, "words.small_print": 1}
    for sample in draw(20, settings | {"words.size": 50}):
        assert (grey(sample)[cv2.dilate(sample.mask, np.ones((5, 5), np.uint8)) == 0] < 128).any()
    for plan in plans(40, settings):
        assert all(np.ptp(s.quads[..., 1]) < 0.5 * plan.block.height for s in plan.sign.strays)


@pytest.mark.parametrize("count", [7, 90, 218])
def test_ten_crops_a_photo_use_nearly_all_photos(count, tmp_path):
    for number in range(count):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((40, 60, 3), number, np.uint8))
    samples = draw(10 * count, {"backgrounds": [tmp_path], "surfaces.existing_text": False})
    assert len({sample.background.file for sample in samples}) >= 0.98 * count


@pytest.mark.parametrize("own_photo", [0, 1])
def test_a_photos_own_text_never_shows_in_a_crop(own_photo, tmp_path):
    photo = np.full((300, 400, 3), 255, np.uint8)
    photo[100:180, 120:300] = 235
    cv2.imwrite(str(tmp_path / "sign.png"), photo)
    settings = BARE | {"backgrounds": [tmp_path], "surfaces.existing_text": False, "masks": True}
    settings |= {"words.own_photo": own_photo, "words.busy": 1, "words.textured": 1}
    job = prepare("words", load_recipe("plain", settings | {"ink.contrast": 100}), 0)
    quad = np.array([(120, 100), (300, 100), (300, 180), (120, 180)]) / (400, 300)

    def showing(texts):
        samples = WordRenderer(replace(job, own_text=[texts])).render(range(256), Counter())
        return sum(np.ptp(grey(s)[s.mask == 0]) > 2 for s in samples)

    assert showing(quad[None]) == 0 and showing(quad[None][:0]) > 10


def test_to_image_maps_the_photo_onto_the_crop(tmp_path):
    y, x = np.mgrid[:900, :1500]
    cv2.imwrite(str(tmp_path / "ramp.png"), np.dstack((x * 0, y / 4, x / 6)).astype(np.uint8))
    (photo,) = find_photos([tmp_path])
    assert load_photo(photo).shape[1] < 1500
    settings = BARE | {"backgrounds": [tmp_path], "words.margin": 0.3}
    for sample in draw(20, settings | {"surfaces.existing_text": False}):
        x, y, _ = np.linalg.solve(sample.background.to_image, (2.5, 2.5, 1))
        assert sample.image[2, 2, :2] == pytest.approx((x / 6, y / 4), abs=2)


def test_a_character_that_no_font_has_is_named(tmp_path):
    settings = corpus(tmp_path, "abc玥")
    with pytest.raises(SynthgenError, match=r"U\+73A5"):
        draw(1, settings | {"fonts": [font("Roboto-Regular")]})
    fonts = [font("Roboto-Regular"), font("NotoSansCJKsc-Regular")]
    assert {s.words[0].font for s in draw(9, settings | {"fonts": fonts})} == {
        "NotoSansCJKsc-Regular"
    }


def test_a_capitals_only_font_never_draws_a_label_with_small_letters(tmp_path):
    settings = corpus(tmp_path, "Cafe")
    both = [font("Bungee-Regular"), font("Roboto-Regular")]
    drawn = {(s.label, s.words[0].font) for s in draw(30, settings | {"fonts": both})}
    assert drawn == {("Cafe", "Roboto-Regular")}
    free = {"fonts": both[:1], "text.case": "keep,upper"}
    assert {sample.label for sample in draw(30, settings | free)} == {"CAFE"}


def test_a_pattern_on_two_lines_gives_each_line_a_box():
    for sample in draw(20, {"text.patterns": [r"[A-Z]{2}\d{4}\n[A-Z]{2}\d{4}"]} | LEVEL):
        first, second = sample.lines
        assert all(re.fullmatch(r"[A-Z]{2}\d{4}", line.text) for line in sample.lines)
        assert first.quad[:, 1].max() <= second.quad[:, 1].min()
        assert_well_formed(sample)


def test_chinese_lines_have_the_classic_shape():
    for sample in draw(100, recipe="chinese-lines"):
        assert (sample.width, sample.height, len(sample.label)) == (280, 32, 10)
        assert_well_formed(sample)


def test_a_crop_can_hold_one_character_of_dense_text(tmp_path):
    settings = corpus(tmp_path, "北京2号", "Road") | {"words.single": 1}
    assert {sample.label for sample in draw(60, settings)} == {"北", "京", "号", "Road"}


def test_chinese_signs_run_across_and_down():
    assert {s.lines[0].direction for s in draw(100, recipe="chinese")} >= {"ltr", "ttb"}


def test_a_size_that_nobody_could_read_is_refused():
    with pytest.raises(SynthgenError, match=r"too small .* words\.height"):
        draw(1, {"words.height": 3})
