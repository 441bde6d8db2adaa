"""The scoring protocols, on cases worked out from their rules."""

import json
import subprocess
import zipfile

import numpy as np
import pytest
from hypothesis import given, strategies
from synthgen.trainers.metrics.boxes import PROTOCOLS, score_boxes
from synthgen.trainers.metrics.texts import score_texts
from synthgen.trainers.scoring import score

from synthgen.errors import SynthgenError
from synthgen.geometry import bounds, corners
from synthgen.sample import Word
from tests.test_run import SYNTHGEN


def box(left, right, top=0, bottom=10, text="", ignore=False):
    return Word(text, corners((left, top, right, bottom)), ignore)


def turned(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return Word("", corners((-50, -5, 50, 5)) @ [[cos, sin], [-sin, cos]])


def recall_and_precision(truths, detections, *options):
    scores = score_boxes([(truths, detections)], *options)
    return pytest.approx((scores["recall"], scores["precision"]))


def test_iou_needs_more_than_half_and_matches_once():
    assert recall_and_precision([box(0, 100)], [box(0, 50)]) == (0, 0)
    assert recall_and_precision([box(0, 100)], [box(0, 51), box(0, 100)]) == (1, 0.5)


def test_a_detection_mostly_in_an_ignored_box_does_not_count():
    truths = [box(0, 100), box(200, 300, ignore=True)]
    assert recall_and_precision(truths, [box(0, 100), box(280, 310)]) == (1, 1)
    assert recall_and_precision(truths, [box(0, 100), box(290, 320)]) == (1, 0.5)


def test_deteval_scores_splits_and_merges():
    halves = [box(0, 48), box(52, 100)]
    assert recall_and_precision([box(0, 100)], [box(0, 150)], "deteval") == (1, 1)
    assert recall_and_precision([box(0, 100)], [box(0, 70)], "deteval") == (0, 0)
    assert recall_and_precision([box(0, 100)], halves, "deteval") == (0.8, 0.8)
    assert recall_and_precision(halves, [box(0, 100)], "deteval") == (1, 1)


@pytest.mark.parametrize(
    "truths",
    [
        [box(0, 50), box(50, 100)],
        [box(0, 50), box(48, 100), box(99, 160)],
        [box(0, 50), box(0, 50, top=10, bottom=20)],
    ],
)
def test_deteval_takes_no_word_that_touches_another_for_a_split(truths):
    assert recall_and_precision(truths, truths, "deteval") == (1, 1)


def arch(degrees):
    """A curved word, whose quad is mostly background."""
    angles = np.radians(np.linspace(-degrees / 2, degrees / 2, 7))
    rays = np.stack((np.sin(angles), -np.cos(angles)), 1)
    polygon = (np.concatenate((100 * rays, 85 * rays[::-1])) + 120).round()
    return Word("ARCH", corners(bounds(polygon)), polygon=polygon)


@pytest.mark.parametrize("degrees", [140, 180, 270])
def test_a_curved_word_is_scored_by_its_polygon(degrees):
    word = arch(degrees)
    for end_to_end in (False, True):
        assert recall_and_precision([word], [Word("ARCH", word.quad)], "iou", end_to_end) == (0, 0)
        assert recall_and_precision([word], [word], "iou", end_to_end) == (1, 1)


def test_score_reads_polygons_from_files(tmp_path):
    word = arch(180)
    for name, points, text in (
        ("truth/gt_img_1", word.polygon, ["ARCH"]),
        ("curved/res_img_1", word.polygon + 1, []),
        ("boxed/res_img_1", word.quad, []),
    ):
        (path := tmp_path / f"{name}.txt").parent.mkdir()
        path.write_text(",".join([*map(str, points.astype(int).ravel()), *text]))
    assert score(tmp_path / "truth", tmp_path / "curved")["f1"] == 1
    assert score(tmp_path / "truth", tmp_path / "boxed", format="icdar-polygons")["f1"] == 0


def test_msra_compares_level_boxes_and_their_angles():
    assert recall_and_precision([turned(30)], [turned(50)], "msra") == (1, 1)
    assert recall_and_precision([turned(30)], [turned(55)], "msra") == (0, 0)
    assert recall_and_precision([turned(85)], [turned(-85)], "msra") == (1, 1)
    assert recall_and_precision([turned(30)], [turned(50)], "iou") == (0, 0)


def test_end_to_end_needs_the_text_too():
    truths = [box(0, 50, text="Exit!"), box(60, 99, text="Open")]
    found = [box(0, 50, text="EXIT"), box(60, 99, text="Oven")]
    assert recall_and_precision(truths, found, "iou", True) == (0.5, 0.5)


quads = strategies.lists(strategies.integers(0, 30), min_size=8, max_size=8)
words = strategies.builds(
    lambda numbers, ignore: Word("", np.reshape(numbers, (4, 2)).astype(float), ignore),
    quads,
    strategies.booleans(),
)


@given(strategies.lists(words, max_size=4), strategies.lists(words, max_size=4))
def test_any_quads_give_scores_between_0_and_1(truths, detections):
    for protocol in PROTOCOLS:
        scores = score_boxes([(truths, detections)], protocol)
        assert all(0 <= scores[name] <= 1 for name in ("precision", "recall", "f1"))


def test_words_are_folded_and_edit_distance_is_normalised():
    scores = score_texts([("Café!", "café"), ("出口", "出日"), ("...", "x"), ("Ａ1", "Ａ1")])
    assert scores == pytest.approx(
        {"word_accuracy": 2 / 3, "exact_accuracy": 1 / 3, "one_minus_ned": 2.5 / 3}
        | {"samples": 3, "left_out": 1}
    )


def test_the_truth_is_never_taken_for_the_results_beside_it(tmp_path):
    (tmp_path / "gt_img_1.txt").write_text("0,0,9,0,9,9,0,9,a")
    (tmp_path / "res_img_1.txt").write_text("")
    with pytest.raises(SynthgenError, match="keep them apart"):
        score(tmp_path, tmp_path)


def test_score_reads_a_folder_and_a_zip(tmp_path):
    (tmp_path / "truth").mkdir()
    for number in (1, 2):
        (tmp_path / f"truth/gt_img_{number}.txt").write_text(
            "0,0,50,0,50,10,0,10,a,b\r\n", "utf-8-sig"
        )
    with zipfile.ZipFile(tmp_path / "found.zip", "w") as archive:
        archive.writestr("res_img_1.txt", "1,0,50,0,50,10,1,10\n")
    printed = subprocess.check_output(
        [SYNTHGEN, "score", "truth", "found.zip", "--json"], cwd=tmp_path
    )
    assert json.loads(printed).items() >= {"precision": 1, "recall": 0.5}.items()
    with zipfile.ZipFile(tmp_path / "found.zip", "a") as archive:
        archive.writestr("res_img_3.txt", "")
    with pytest.raises(SynthgenError, match="img_3"):
        score(tmp_path / "truth", tmp_path / "found.zip")
