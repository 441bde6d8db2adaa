import json
import sys
import tarfile

import cv2
import numpy as np
import pyarrow.parquet as pq
import pytest
from bidi import get_display
from hypothesis import given
from hypothesis import strategies as st
from shapely import Polygon

import synthgen
from synthgen.datasets import writing
from synthgen.datasets.exporting import export
from synthgen.datasets.formats import parquet, webdataset
from synthgen.datasets.formats.icdar import read_boxes
from synthgen.datasets.quads import well_formed
from synthgen.datasets.reading import open_data
from synthgen.datasets.relabel import visual_order
from synthgen.errors import SynthgenError
from synthgen.geometry import corners, fill, project
from synthgen.inspection.checking import check
from synthgen.sample import Line, Word
from tests.labelled import awkward_crops, awkward_scenes, boxes, crop, picture, scene, stored, word


@pytest.fixture
def exported(tmp_path):
    def run(samples, format, kind="scenes", **options):
        data = stored(tmp_path / "data", samples, kind)
        return export(data, tmp_path / "out", format, **options)

    return run


def clockwise_on_screen(quad):
    return Polygon(quad).is_valid and Polygon(quad).exterior.is_ccw  # Shapely's y runs up.


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=4, max_size=4))
def test_a_well_formed_quad_is_simple_and_clockwise(quad):
    assert not well_formed(np.array(quad, float)) or clockwise_on_screen(quad)


def test_icdar_quads_are_clockwise_after_rounding(exported):
    upside_down = [(90.4, 60.5), (10.6, 58.2), (11.1, 30.3), (91.5, 33.5)]
    sliver = [(5.1, 100.1), (50.2, 100.2), (50.2, 100.4), (5.1, 100.3)]
    anticlockwise = [(100, 100), (100, 120), (150, 120), (150, 100)]
    words = [word("مرحبا", (120.5, 10.5, 200.4, 40.6)), word("up", upside_down)]
    result = exported([scene([*words, word("-", sliver), word("x", anticlockwise)])], "icdar")
    found = read_boxes(result.out)["img_1"]
    assert len(found) == 4 and all(clockwise_on_screen(each.quad) for each in found)
    assert found[1].quad[0].tolist() == [90, 60]
    assert result.notes.total() == 1


@pytest.mark.parametrize("format", ["icdar", "paddleocr"])
@pytest.mark.parametrize("text", ["###", "*"])
def test_the_export_says_where_a_word_would_be_read_as_ignore(exported, format, text):
    words = [word(text, (10, 10, 60, 30)), word("faint", (10, 50, 60, 70), ignore=True)]
    result = exported([scene(words)], format)
    assert f'1 words are "{text}"' in str(result) and '"ignore"' in str(result)
    assert open_data(result.out)[0].words[1].ignore


@pytest.mark.parametrize("format", ["doctr", "synthtext"])
def test_ignored_words_are_counted_where_they_cannot_be_marked(exported, format):
    def faint():
        return word("faint", (10, 50, 60, 70), ignore=True)

    result = exported([scene([word("a", (10, 10, 60, 30)), faint()]), scene([faint()])], format)
    assert (result.count, result.left_out.total(), result.notes.total()) == (1, 1, 1)


@pytest.mark.parametrize(("format", "kept"), [("paddleocr", True), ("icdar", False)])
def test_a_curved_outline_is_kept_or_counted(exported, format, kept):
    arch = np.array([(10, 30), (50, 10), (90, 30), (90, 50), (50, 30), (10, 50)], float)
    result = exported([scene([word("arch", (10, 10, 90, 50), polygon=arch)])], format)
    (found,) = open_data(result.out)[0].words
    assert np.array_equal(found.polygon, arch) == kept == (not result.notes)
    assert clockwise_on_screen(found.quad)


def test_icdar_gt_mat_and_crops_agree_on_words_and_corners(tmp_path):
    scenes = awkward_scenes()
    for each in scenes:
        each.background = scene([], photo="a.jpg").background
    data = stored(tmp_path / "data", scenes, "scenes")
    icdar, mat, crops = (
        open_data(export(data, tmp_path / format, format, crops=format == "lmdb").out)
        for format in ("icdar", "synthtext", "lmdb")
    )
    words = [each for sample in icdar for each in sample.words]
    assert boxes(words) == boxes(each for sample in mat for each in sample.words)
    assert [each.text for each in words] == [each.label for each in crops]
    for each, cut in zip(words, crops, strict=True):
        frame = corners((0, 0, cut.width, cut.height))
        assert np.allclose(project(cut.background.to_image, each.quad), frame, atol=0.01)
    assert [boxes(w.chars) for w in mat[0].words] == [boxes(w.chars) for w in scenes[0].words]
    assert check(crops.path).ok


def test_a_crop_is_upright_with_its_characters_and_mask(exported):
    upside_down = word("ab", [(200, 120), (100, 110), (104, 70), (204, 80)])
    sample = scene([upside_down, word("faint", (10, 10, 60, 30), ignore=True)])
    sample.mask = fill((320, 240), upside_down.chars[0].quad)
    sample.encoded = cv2.imencode(".png", sample.mask)[1].tobytes()
    result = exported([sample], "lmdb", crops=True, margin=0.25)
    (cut,) = open_data(result.out)
    assert (cut.width, cut.height, result.left_out.total()) == (121, 61, 1)
    expected = fill((121, 61), cut.words[0].chars[0].quad).astype(int)
    assert expected[30, 30] and not expected[30, 90]
    assert abs(cut.image[..., 0] - expected).mean() < 5 and abs(cut.mask - expected).mean() < 5


def test_a_word_that_curves_round_another_is_not_cut(exported):
    arch = word("arch", (10, 10, 200, 100), polygon=corners((10, 10, 200, 30)))
    result = exported([scene([arch, word("in", (80, 60, 120, 90))])], "folder", crops=True)
    assert [sample.label for sample in open_data(result.out)] == ["in"]


def test_lines_take_the_place_of_words(exported):
    sample = scene([word("Hello,", (10, 10, 60, 30)), word("world", (70, 10, 120, 30))])
    sample.lines, sample.words[1].line = [Line("Hello, world", corners((10, 10, 120, 30)))], 0
    sample.words.append(Word("", corners((10, 100, 50, 120)), ignore=True))
    found = read_boxes(exported([sample], "icdar", lines=True).out)["img_1"]
    assert boxes(found[:1]) == boxes(sample.lines) and found[1].ignore


@pytest.mark.parametrize("crops", [False, True])
def test_a_split_keeps_a_photo_on_one_side(exported, crops):
    scenes = [
        scene([word(f"w{n}", (5, 5, 40, 20))], photo=f"{n % 10}.jpg", size=(48, 32))
        for n in range(60)
    ]
    out = exported(scenes, "lmdb", val=0.2, crops=crops).out
    train, val = ([s.background.file for s in open_data(out / part)] for part in ("train", "val"))
    assert (len(train), len(val)) == (48, 12) and not set(train) & set(val)


def test_a_paddleocr_split_shares_one_dictionary(exported):
    out = exported(awkward_crops(), "paddleocr", "words", val=0.3).out
    labels = [s.label for part in ("train", "val") for s in open_data(out / f"{part}.txt")]
    assert sorted(labels) == sorted(sample.label for sample in awkward_crops())
    assert (out / "dict.txt").read_text("utf-8").split("\n")[:-1] == sorted(
        set("".join(labels)) - {" "}
    )


def test_visual_order_keeps_numbers_as_they_are_read(exported):
    out = exported([crop("سعر 25"), crop("ab 25")], "lmdb", "words", visual_order=True).out
    assert [sample.label for sample in open_data(out)] == ["25 رعس", "ab 25"]
    assert check(out).ok


@given(st.text("سعرשלab25٢٥ .-", min_size=1, max_size=12))
def test_visual_order_agrees_with_another_implementation(text):
    assert visual_order(text) == get_display(text)


def test_paddleocr_is_told_of_labels_in_logical_order(exported):
    assert "--visual-order" in str(exported([crop("سعر 25")], "paddleocr", "words"))


def test_a_broken_image_is_counted_and_named(exported):
    broken = crop("b")
    broken.encoded = broken.encoded[:300]
    result = exported([crop("a"), broken], "folder", "words")
    assert result.count == 1 and "sample 2: the image does not decode" in str(result)


def test_words_with_no_character_boxes_are_counted_in_gt_mat(exported):
    result = exported([scene([Word("abc", corners((5, 5, 50, 20)))])], "synthtext")
    assert "no character boxes" in str(result) and not open_data(result.out)[0].words[0].chars


def test_webdataset_rolls_over_and_keeps_one_set_of_fields(exported, monkeypatch):
    monkeypatch.setattr(webdataset, "SHARD_BYTES", 8000)
    samples = awkward_crops()
    samples[1].encoded = picture(suffix=".png")
    tars, names = sorted(exported(samples, "webdataset", "words").out.iterdir()), []
    for path in tars:
        with tarfile.open(path) as tar:
            names += tar.getnames()
    assert len(tars) > 2
    assert names == [f"{n:09}.{field}" for n in range(1, 20) for field in ("jpg", "txt", "json")]


def test_parquet_rolls_over(exported, monkeypatch):
    monkeypatch.setattr(writing, "_BATCH_RECORDS", 4)
    monkeypatch.setattr(parquet, "_GROUPS_PER_FILE", 2)
    files = sorted(exported(awkward_crops(), "parquet", "words").out.glob("data/*"))
    assert [path.name for path in files] == [f"train-0000{n}-of-00003.parquet" for n in range(3)]
    assert pq.read_table(files)["label"].to_pylist() == [s.label for s in awkward_crops()]


def test_a_missing_library_is_explained(exported, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(SynthgenError, match=r"parquet needs pyarrow.*\[formats\]"):
        exported([crop("a")], "parquet", "words")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "yolo"}, "should be one of lmdb"),
        ({"val": 1}, "between 0 and 1"),
        ({"val": float("nan")}, "between 0 and 1"),
        ({"val": 0.5}, "too few samples"),
        ({"crops": True}, "holds crops already"),
        ({"polygons": True}, "goes with --format icdar"),
        ({"multiline": "stack"}, "join, space or split"),
        ({"from_format": "yolo"}, "--from yolo: should be one of"),
        ({"margin": 0.1}, "goes with --crops"),
        ({"format": "paddleocr"}, "nothing to export: the label has a tab"),
    ],
)
def test_mistakes_are_named_and_write_nothing(exported, tmp_path, options, message):
    with pytest.raises(SynthgenError, match=message):
        exported([crop("a\tb")], **{"format": "lmdb", "kind": "words", **options})
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_drawn_crops_keep_their_boxes_and_masks_and_no_run_extends_an_export(tmp_path):
    synthgen.words(tmp_path / "data", 4, settings={"masks": True}, seed=0, workers=1)
    out = export(tmp_path / "data", tmp_path / "out", "folder").out
    rows = map(json.loads, (out / "metadata.jsonl").read_bytes().splitlines())
    for sample, row in zip(open_data(tmp_path / "data"), rows, strict=True):
        assert row["meta"] == sample.to_record().meta.decode()
        assert np.array_equal(cv2.imread(str(out / row["mask_file_name"]), 0), sample.mask)
    with pytest.raises(SynthgenError, match="choose another folder"):
        synthgen.words(export(tmp_path / "data", tmp_path / "copy", "lmdb").out, 8, workers=1)


def test_tall_crops_are_turned_as_paddleocr_turns_them(tmp_path):
    settings = {"text.patterns": "北京东路", "words.vertical": 0.5, "masks": True}
    data = synthgen.words(tmp_path / "data", 8, settings=settings, seed=0, workers=1).out
    assert "--turn-tall" in str(export(data, tmp_path / "plain", "paddleocr"))
    out = export(data, tmp_path / "out", "lmdb", turn_tall=True).out
    assert synthgen.check(out).ok
    turns = set()
    for before, after in zip(open_data(data), open_data(out), strict=True):
        turn = int(before.lines[0].direction == "ttb")
        assert np.array_equal(after.image, np.rot90(before.image, turn))
        assert np.array_equal(after.mask, np.rot90(before.mask, turn))
        centres = [char.quad[:, 0].mean() for char in after.words[0].chars]
        assert centres == sorted(centres) and centres[-1] - centres[0] > after.width / 3
        turns.add(turn)
    assert turns == {0, 1}
