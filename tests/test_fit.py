"""`synthgen fit`, on crops that were drawn with known settings, and the layout that it writes."""

import re
import shutil
from collections import Counter
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest
from PIL import ImageColor
from typer.testing import CliRunner

import synthgen
from synthgen.cli import app
from synthgen.errors import SynthgenError
from synthgen.fitting import kinds, look
from synthgen.fitting.patterns import fit_patterns
from synthgen.fitting.text import fit_text
from synthgen.fontbook.catalogue import Catalogue
from synthgen.rng import Rng
from synthgen.text.patterns import compile_pattern
from tests import labelled
from tests.pixels import font

PLAIN = {
    f"{section}.{name}": 0
    for section, names in {
        "type": "slant outline underline spaced initial embolden",
        "ink": "shadow extrusion texture",
        "light": "uneven shade glare glow dull",
        "camera": "overexposed sharpen",
        "words": "curved cylinder perspective rotated neighbours rule photo occluded",
    }.items()
    for name in names.split()
}
TAGS = PLAIN | {
    "text.patterns": [r"K[A-Z]{2}\d{4}"],
    "layout.faces": ["Roadgeek2014SeriesD"],
    "layout.fixed_pitch": 1,
    "layout.gaps": {3: 0.4},
    "ink.palette": [{"ground": "#c02020", "ink": "#ffffa0"}],
    "words.height": 32,
    "words.rotated": 1,
    "words.rotation": (4, 8),
}


@pytest.fixture(autouse=True)
def fewer_trial_crops(monkeypatch):
    monkeypatch.setattr(look, "_DRAWN", 30)
    monkeypatch.setattr(kinds, "_FOR_EACH_SOURCE", 40)
    monkeypatch.setattr(kinds, "_FOR_EACH_MATERIAL", 16)


def drawn(settings, count, recipe="plain"):
    return list(islice(synthgen.stream("words", recipe, settings, seed=5), count))


def matches(pattern, count, seed="drawn"):
    make, rng = compile_pattern(pattern), Rng(seed)
    return [make(rng) for _ in range(count)]


def test_a_fit_recovers_the_design_of_codes(tmp_path):
    real = drawn(TAGS, 60)
    recipe = synthgen.fit(labelled.stored(tmp_path / "real", real, "words"), tmp_path / "r.toml")
    assert recipe.words.height == 32 and recipe.words.width == 0
    assert np.mean(recipe.words.rotation) == pytest.approx(6, abs=2)
    assert recipe.layout.gaps == {3: pytest.approx(0.4, abs=0.15)} and recipe.layout.dot < 0.2
    assert recipe.layout.fixed_pitch and "Roadgeek2014SeriesD" in recipe.layout.faces
    swatch = recipe.ink.palette[0]
    assert ImageColor.getrgb(swatch.ground) == pytest.approx((192, 32, 32), abs=35)
    assert ImageColor.getrgb(swatch.ink) == pytest.approx((255, 255, 160), abs=45)
    labels = {s.label for s in islice(synthgen.stream("words", tmp_path / "r.toml", seed=0), 40)}
    assert all(re.fullmatch(r"K[A-Z]{2}\d{4}", label) for label in labels)
    assert len(labels) == 40 and labels.isdisjoint(sample.label for sample in real)


def test_a_fit_follows_soft_small_words_and_repeats_itself(tmp_path):
    soft = {"camera.defocus": 1, "camera.defocus_by": (0.06, 0.08), "words.size": (20, 26)}
    real = drawn(PLAIN | soft | {"text.case": "lower", "text.sources": "words"}, 40)
    data, out = labelled.stored(tmp_path / "real", real, "words"), tmp_path / "r.toml"
    recipe = synthgen.fit(data, out)
    assert recipe.text.case.keys() == {"lower"} and not recipe.text.corpus
    assert not recipe.text.patterns and not recipe.layout.faces
    assert 15 <= recipe.words.size[0] <= recipe.words.size[1] <= 34
    assert np.mean(recipe.camera.defocus_by) > 0.035

    first, command = out.read_bytes(), ["fit", str(data), "-o", str(out)]
    out.write_text("mine")
    assert "already exists" in str(CliRunner().invoke(app, command).exception)
    assert out.read_text() == "mine"
    assert CliRunner().invoke(app, [*command, "--overwrite"]).exit_code == 0
    assert out.read_bytes() == first


def fitted(real, tmp_path, **options):
    return synthgen.fit(
        labelled.stored(tmp_path / "real", real, "words"), tmp_path / "out/r.toml", **options
    )


def test_a_fit_finds_the_segments_of_a_display(tmp_path, caplog):
    recipe = fitted(drawn({}, 50, "lcd"), tmp_path)
    assert recipe.type.glyphs.keys() & {"segments7", "segments14"} and "lcd" in recipe.ink.materials
    assert "looks like" not in caplog.text


def test_a_fit_finds_relief(tmp_path):
    real = drawn({"ink.materials": "embossed", "type.glyphs": "strokes"}, 60, "embossed")
    recipe = fitted(real, tmp_path)
    assert max(recipe.type.glyphs, key=recipe.type.glyphs.get) == "strokes"
    assert recipe.ink.materials["embossed"] > recipe.ink.materials["paint"]


def test_a_fit_keeps_to_your_fonts_and_names_them_from_its_own_folder(tmp_path, monkeypatch):
    shutil.copy(font("Oswald-Regular"), tmp_path)
    monkeypatch.chdir(tmp_path)
    real = drawn(TAGS | {"layout.faces": ["Oswald-Regular"]}, 30)
    recipe = fitted(real, tmp_path, fonts=["Oswald-Regular.woff2"])
    assert 'fonts = ["../Oswald-Regular.woff2"]' in (tmp_path / "out/r.toml").read_text("utf-8")
    assert {sample.words[0].font for sample in drawn({}, 10, recipe)} == {"Oswald-Regular"}


def test_a_fit_says_when_nothing_looks_like_the_crops(tmp_path, caplog):
    random, real = np.random.default_rng(0), []
    for sample in drawn(TAGS, 30):
        cells = random.integers(0, 2, (8, sample.width // 4), np.uint8) * 255
        code = cv2.resize(cells, (sample.width, sample.height), interpolation=cv2.INTER_NEAREST)
        real.append(replace(sample, encoded=cv2.imencode(".png", code)[1].tobytes()))
    fitted(real, tmp_path)
    assert "nothing that synthgen draws looks like these crops" in caplog.text
    assert "# Nothing that synthgen draws" in (tmp_path / "out/r.toml").read_text("utf-8")


def test_colours_alone_need_no_labels(tmp_path):
    real = [replace(sample, label="", words=[], lines=[]) for sample in drawn(TAGS, 20)]
    data = labelled.stored(tmp_path / "real", real, "words")
    with pytest.raises(SynthgenError, match="20 of 20 crops have no label"):
        synthgen.fit(data, tmp_path / "r.toml")
    recipe = synthgen.fit(data, tmp_path / "r.toml", colours_only=True)
    assert recipe.ink.palette and recipe.ink.fitted == 1
    assert recipe.words == synthgen.Recipe().words


@pytest.mark.parametrize(
    ("samples", "kind", "name", "message"),
    [
        (labelled.awkward_scenes(), "scenes", "r.toml", "holds scenes"),
        ([labelled.crop("word")] * 5, "words", "r.toml", "5 usable crops, and a fit needs 20"),
        ([labelled.crop("word")], "words", "r.png", "should be a .toml file"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(samples, kind, name, message, tmp_path):
    with pytest.raises(SynthgenError, match=message):
        synthgen.fit(labelled.stored(tmp_path / "real", samples, kind), tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    "truth",
    [
        r"202[0-4]-0[1-9]-[0-2]\d",
        r"\$\d{1,3}\.\d\d",
        r"\(\d{3}\) \d{4}\*",
        r"[A-Z]{5}",
        r"[京沪][A-F]\d{5}",
    ],
)
def test_patterns_cover_new_codes_and_little_else(truth):
    labels = matches(truth, 400, "real")
    patterns, left = fit_patterns(labels[:200])
    assert not left
    assert all(any(re.fullmatch(p, label) for p in patterns) for label in labels[200:])
    written = [label for pattern in patterns for label in matches(pattern, 100)]
    assert np.mean([bool(re.fullmatch(truth, label)) for label in written]) > 0.8
    assert len(set(written) - set(labels[:200])) > 50


def test_a_common_character_stays_common_and_a_few_codes_are_not_given_away():
    rare = [f"{letter}{number}" for number, letter in enumerate("ABCDE", 100)]
    ((pattern, _),) = fit_patterns([f"X{n}" for n in range(200, 900, 9)] + rare)[0].items()
    firsts = Counter(label[0] for label in matches(pattern, 400))
    assert 0.65 < firsts["X"] / 400 < 0.9 and len(firsts) > 15
    assert fit_patterns(["AB-1234", "AB-1235", "AB-1299"])[0] == {r"[A-Z]{2}-\d{4}": 3}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["全场包邮", "新品", "正品保证假一赔十"], {"text.lang": {"zh": 30}}),
        (["Straße", "Bäckerei", "Tür"], {"text.lang": {"de": 30}, "words.unit": "word"}),
        (["MIND THE GAP", "NO PARKING AT ANY TIME", "WAY OUT HERE"], {"words.unit": "line"}),
        (["οδός", "ναι", "καφενείο"], {"text.patterns": ["[ίαδεικνοςφό]{3,8}"]}),
    ],
)
def test_free_text_keeps_its_language_and_unit_but_not_its_words(labels, expected):
    settings, codes = fit_text(labels * 10, Catalogue().alphabet)
    assert expected.items() <= settings.items() and codes == 0
    assert not any(label in str(settings) for label in labels)


def test_a_layout_spaces_its_characters_and_keeps_their_boxes_true():
    settings = TAGS | {"text.patterns": ["京W1M1W"], "words.rotated": 0, "masks": True}
    for sample in drawn(settings | {"words.height": 64, "layout.frame": 1}, 6):
        quads = np.array([char.quad for char in sample.words[0].chars])
        steps = np.diff(quads[..., 0].mean(axis=1))
        assert np.delete(steps, 2) == pytest.approx(steps[0], abs=0.5)
        assert steps[2] > 1.3 * steps[0]
        assert (quads[1:, 0, 0] > quads[:-1, 1, 0] - 1).all()
        ink = sample.mask > 128
        for (left, top), _, (right, bottom), _ in quads.round().astype(int):
            box = np.s_[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
            assert np.ptp(np.flatnonzero((sample.mask[box] > 64).any(axis=0))) >= right - left - 5
            ink[box] = False
        assert not ink.any()


def test_a_dot_is_drawn_in_the_gap_and_left_out_of_the_label():
    for dot in (0, 1):
        (sample,) = drawn(TAGS | {"layout.dot": dot, "words.rotated": 0, "masks": True}, 1)
        before, after = (char.quad[:, 0] for char in sample.words[0].chars[2:4])
        gap = sample.mask[:, int(before.max()) + 2 : int(after.min()) - 1]
        assert (gap.max() > 128) == bool(dot) and sample.label.isalnum()


def test_a_missing_face_is_named():
    with pytest.raises(SynthgenError, match="no font in use is called Nonesuch"):
        drawn({"layout.faces": ["Nonesuch"]}, 1)
