"""Paths, badges, moved clusters and glyphs with no font: boxes stay true through all of them."""

import re

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, strategies

from synthgen.geometry import corners, shift
from synthgen.recipe.look import TypeSettings
from synthgen.rng import Rng
from synthgen.typeset.glyphs import GLYPHS
from synthgen.typeset.paths import PATHS
from synthgen.typeset.style import Style
from synthgen.warp import Warp
from tests.pixels import (
    BARE,
    LEVEL,
    assert_boxes_fit,
    assert_well_formed,
    corpus,
    draw,
    font,
    grey,
    inside,
    solid,
)

ROBOTO = {"fonts": [font("Roboto-Regular")], "type.slant": 0, "type.initial": 0, "words.size": 40}


def on_white(count, settings, tmp_path, recipe="default"):
    samples = draw(count, BARE | solid(tmp_path, 255) | settings, recipe=recipe)
    for sample in samples:
        assert_well_formed(sample)
        assert_boxes_fit(sample, grey(sample) < 140, grey(sample) < 245)
    return samples


def middles(word):
    return np.array([char.quad.mean(axis=0) for char in word.chars])


def heights(word):
    return np.array([np.linalg.norm(char.quad[3] - char.quad[0]) for char in word.chars])


@pytest.mark.parametrize("name", PATHS.items)
@given(strategies.integers(0, 10**6), strategies.floats(1, 30), strategies.floats(5, 345))
def test_any_path_can_be_undone_and_its_outline_holds_all_of_its_text(name, seed, width, degrees):
    bend = PATHS.items[name](Rng(seed), width, 1, TypeSettings(curve_by=degrees))
    flat = np.random.default_rng(seed).uniform(-0.5, 0.5, (1, 300, 2)) * (width, 1)
    bent = bend.apply(flat)
    back = bend.undo(*bent.astype(np.float32).transpose(2, 0, 1).copy())
    assert np.abs(np.dstack(back) - flat).max() < 0.01

    warp, quad = Warp(shift(0, 0), bend), corners((-width / 2, -0.5, width / 2, 0.5))[None]
    (outline,), (around,) = warp.polygons(quad), warp.quads(quad)
    assert shapely.Polygon(outline).is_valid and shapely.Polygon(outline).area < 1.35 * width
    assert inside(outline, bent[0], 0.005).all() and inside(around, outline, 1e-6).all()


@pytest.mark.parametrize("name", PATHS.items)
def test_text_on_any_path_has_true_boxes(name, tmp_path):
    settings = {"words.curved": 1, "words.cylinder": 0, "type.paths": name, "words.unit": "line"}
    settings |= {"type.curve_by": [30, 345], "words.steep": 0.5, "words.steep_by": [0, 180]}
    settings |= {"words.vertical_latin": 0}
    assert all(s.words[0].polygon is not None for s in on_white(25, settings, tmp_path))


def test_a_word_can_run_nearly_all_round_a_circle(tmp_path):
    settings = LEVEL | ROBOTO | corpus(tmp_path, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
    settings |= {"words.curved": 1, "words.cylinder": 0, "type.paths": "arc", "type.curve_by": 330}
    for sample in on_white(4, settings, tmp_path):
        points = middles(sample.words[0])
        assert np.linalg.norm(points[0] - points[-1]) < 0.4 * np.ptp(points[:, 0])


def test_a_whole_seal_labels_both_texts_and_neither_its_rings_nor_its_star():
    samples = draw(12, BARE | {"words.badge": 1, "masks": True}, recipe="seal")
    assert any(len(sample.lines) == 2 for sample in samples)
    for sample in samples:
        assert_well_formed(sample)
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)
        unlabelled = cv2.dilate(sample.mask, np.ones((5, 5), np.uint8)) == 0
        assert np.ptp(grey(sample)[unlabelled]) > 60


def test_badges_in_scenes_have_true_boxes():
    settings = {"masks": True, "scenes.badge": 1, "scenes.occluded": 0, "scenes.close_up": 0}
    samples = draw(8, settings, "scenes")
    assert sum(word.polygon is not None for sample in samples for word in sample.words) > 8
    for sample in samples:
        assert_well_formed(sample)
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)


def test_jittered_letters_each_have_a_size_and_a_turn(tmp_path):
    settings = LEVEL | ROBOTO | corpus(tmp_path, "HHHHHHHH") | {"type.jitter": 1}
    for sample in on_white(8, settings, tmp_path):
        (word,) = sample.words
        assert 1.02 < heights(word).max() / heights(word).min() < 1.35
        assert np.ptp([char.quad[1, 1] - char.quad[0, 1] for char in word.chars]) > 1


def test_steps_raise_letters_and_leave_them_upright(tmp_path):
    settings = LEVEL | ROBOTO | corpus(tmp_path, "HHHH") | {"type.steps": 1}
    for sample in on_white(8, settings, tmp_path):
        assert np.abs(np.diff(middles(sample.words[0])[:, 1])).min() > 2
        assert all(char.quad[0, 1] == char.quad[1, 1] for char in sample.words[0].chars)


@pytest.mark.parametrize(("setting", "edge"), [("type.superscript", 0), ("type.subscript", 3)])
def test_an_ending_is_small_and_high_or_low(setting, edge, tmp_path):
    settings = LEVEL | ROBOTO | {"type.superscript": 0, setting: 1}
    for sample in on_white(5, settings | corpus(tmp_path, "44.44"), tmp_path):
        (word,) = sample.words
        assert (heights(word)[3:] < 0.75 * heights(word)[0]).all()
        assert word.chars[-1].quad[edge, 1] == pytest.approx(word.chars[0].quad[edge, 1], abs=1.5)
    for sample in on_white(3, settings | corpus(tmp_path, "4444"), tmp_path):
        assert np.ptp(heights(sample.words[0])) < 0.3


def test_each_row_of_a_plate_has_its_own_size_and_gaps(tmp_path):
    rows = [{"size": 0.6, "gaps": {1: 1.5}}, {"size": 1}]
    settings = LEVEL | ROBOTO | {"text.patterns": [r"HH\nHHHHH"], "layout.rows": rows}
    for sample in on_white(5, settings, tmp_path):
        upper, lower = sample.words
        assert sample.label == "HH\nHHHHH" and upper.quad[:, 1].max() < lower.quad[:, 1].min()
        assert heights(upper)[0] / heights(lower)[0] == pytest.approx(0.6, abs=0.02)
        assert np.diff(middles(upper)[:, 0])[0] > 1.3 * np.diff(middles(lower)[:, 0]).max()


def test_a_skipped_cell_is_not_a_space_in_the_label(tmp_path):
    settings = LEVEL | ROBOTO | corpus(tmp_path, "8888") | {"layout.skip": 1}
    for sample in on_white(5, settings, tmp_path):
        narrow, _, wide = sorted(np.diff(middles(sample.words[0])[:, 0]))
        assert sample.label == "8888" and wide == pytest.approx(2 * narrow, abs=1)


@pytest.mark.parametrize("name", GLYPHS.items)
def test_a_glyph_source_draws_each_of_its_characters_in_its_own_way(name, tmp_path):
    source = GLYPHS.items[name]
    pattern = f"[{re.escape(''.join(sorted(source.characters - {' '})))}]{{6}}"
    settings = {"type.glyphs": name, "text.patterns": [pattern], "words.size": [36, 50]}
    assert {s.words[0].font for s in on_white(40, settings, tmp_path)} == {name}

    for seed in range(12):
        design = source(Rng(seed), Style())
        # Like most faces, a stroke face has one shape for a zero and an O.
        chars = sorted(source.characters - {" ", "O"})
        figures = {np.concatenate(design.figure(c, Rng(0)).lit).tobytes() for c in chars}
        assert len(figures) == len(chars)


def test_seven_segments_are_the_usual_ones():
    counts = dict(zip("0123458", (6, 2, 5, 5, 4, 5, 7), strict=True))
    design = GLYPHS.items["segments7"](Rng(0), Style())
    for digit, count in counts.items():
        figure = design.figure(digit, Rng(0))
        assert (len(figure.lit), len(figure.unlit)) == (count, 7 - count)


def test_a_font_draws_what_a_glyph_source_cannot(tmp_path):
    settings = corpus(tmp_path, "Bakery") | {"type.glyphs": "segments7"}
    assert all(s.words[0].font != "segments7" for s in on_white(5, settings, tmp_path))


def test_your_own_fonts_replace_the_glyphs_that_a_material_would_choose():
    settings = {"fonts": ROBOTO["fonts"], "ink.materials": "lcd,inkjet", "text.patterns": r"\d{4}"}
    assert {sample.words[0].font for sample in draw(20, settings)} == {"Roboto-Regular"}


def test_a_clipped_crop_loses_little_of_any_letter(tmp_path):
    settings = BARE | LEVEL | ROBOTO | corpus(tmp_path, "TEL") | solid(tmp_path, 255)
    settings |= {"type.embolden": 0, "type.width": 1, "words.margin": 0.2, "masks": True}

    def inks(sample):
        cuts = [round(char.quad[0, 0]) for char in sample.words[0].chars[1:]]
        return np.array([part.sum() for part in np.split(sample.mask, cuts, axis=1)])

    whole = inks(draw(1, settings)[0])
    samples = draw(60, settings | {"words.clipped": 1})
    kept = [(inks(sample) / whole).min() for sample in samples]
    assert 0.84 < min(kept) < 0.96
    for sample in samples:
        assert_well_formed(sample)
        assert_boxes_fit(sample, sample.mask > 128, sample.mask > 10)
