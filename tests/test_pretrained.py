"""The bundled models, on text that synthgen did not draw."""

import json
import subprocess
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image, ImageDraw, ImageFont
from synthgen.trainers.detect.east import East
from synthgen.trainers.engine.model import Prediction
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.lines import in_lines
from synthgen.trainers.reader import Reader
from synthgen.trainers.registry import PRETRAINED, load_model

import synthgen
from synthgen.cli.models import read
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.rng import Rng
from tests.pixels import draw, grey
from tests.test_run import SYNTHGEN


def test_read_finds_words_in_a_large_photos_own_pixels(tmp_path):
    photo, font = Image.new("RGB", (2000, 1200), (30, 70, 130)), ImageFont.load_default(110)
    spots = {"Harbour": (200, 200), "EXIT": (1300, 550), "2468": (500, 900)}
    for text, spot in spots.items():
        ImageDraw.Draw(photo).text(spot, text, "white", font)
    photo.save(tmp_path / "sign.jpg")
    command = [SYNTHGEN, "read", "sign.jpg", "--json", "--pictures", "seen"]
    (result,) = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert [word["text"] for word in result["words"]] == list(spots)
    for word in result["words"]:
        assert np.min(word["quad"], axis=0) == pytest.approx(spots[word["text"]], abs=50)
    assert (tmp_path / "seen/sign.jpg.png").exists()
    assert [word["line"] for word in result["words"]] == [0, 1, 2]
    assert all(0.8 < word["confidence"] <= 1 for word in result["words"])


def poster(lines, degrees):
    photo = Image.new("RGB", (900, 700), (240, 235, 220))
    font = ImageFont.load_default(44)
    for row, line in enumerate(lines):
        ImageDraw.Draw(photo).text((450, 280 + 66 * row), line, "black", font, "mm")
    return photo.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=(240, 235, 220))


def test_tilted_text_is_printed_line_by_line_with_confidences(tmp_path, capsys):
    lines = ["FRESH   BREAD   BAKED   HERE", "EVERY   MORNING   SINCE   1982"]
    for degrees in (-18, 9, 20):
        poster(lines, degrees).save(tmp_path / f"{degrees}.png")
    read([tmp_path])
    rows = [row.rpartition(": ")[2].split("\t") for row in capsys.readouterr().out.splitlines()]
    assert [text.split() for text, _ in rows] == 3 * [line.split() for line in lines]
    assert all(len(list(map(float, confidences.split()))) == 4 for _, confidences in rows)


@pytest.mark.parametrize("size", [(5120, 1024), (1024, 3840), (34_000, 300)])
def test_crops_are_cut_from_the_photos_own_pixels(size, tmp_path, monkeypatch):
    photo, spot = Image.new("RGB", size, "white"), np.array(size) - 200
    ImageDraw.Draw(photo).text(tuple(spot), "Harbour", "black", ImageFont.load_default(20))
    photo.save(tmp_path / "large.jpg")

    def find(self, images, lexicon):
        quad = (corners((0, 3, 78, 22)) + spot) * images[0].shape[1] / size[0]
        return [[Prediction("", quad, confidence=1)]]

    monkeypatch.setattr(East, "find", find)
    ((word,),) = Reader().read_files([tmp_path / "large.jpg"]).values()
    assert word.text == "Harbour"


def test_a_script_that_the_model_lacks_is_read_with_low_confidence():
    model, medians = load_model("crnn"), []
    for lang in ("en", "zh", "ar"):
        crops = [grey(sample) for sample in draw(30, {"text.lang": [lang]})]
        medians.append(np.median([confidence for _, confidence in model.read(crops)]))
    assert medians[0] > 0.5 > max(medians[1:])
    assert model.read([np.zeros((32, 32), np.uint8)] * 2)[0][1] < 0.5


def placed(text, left, top, degrees=0, width=80):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    quad = corners((left, top, left + width, top + 20)) @ [[cos, sin], [-sin, cos]]
    return Prediction(text, quad, confidence=1)


def lines_of(words):
    ordered = in_lines(Rng(0).sample(words, len(words)))
    return [" ".join(w.text for w in line) for _, line in groupby(ordered, lambda w: w.line)]


@given(strategies.integers(-44, 44), strategies.integers(1, 5), strategies.integers(1, 6))
def test_lines_at_any_tilt_keep_their_order(degrees, rows, columns):
    lines = [[f"{row}.{column}" for column in range(columns)] for row in range(rows)]
    words = [
        placed(text, 95 * column + 17 * row, 24 * row, degrees)
        for row, line in enumerate(lines)
        for column, text in enumerate(line)
    ]
    assert lines_of(words) == list(map(" ".join, lines))


def test_each_sign_has_its_own_tilt_and_its_own_direction():
    rising = [placed(text, 95 * at, 100, -20) for at, text in enumerate("abcd")]
    falling = [placed(text, 200 + 95 * at, 400, 25) for at, text in enumerate("efg")]
    assert lines_of(rising + falling) == ["a b c d", "e f g"]
    assert lines_of([placed("left", 0, 4), placed("right", 600, 0)]) == ["left", "right"]
    shown = ["חדש", "Tel", "Aviv", "שלום"]
    words = [placed(text, 95 * at, 0) for at, text in enumerate(shown)]
    assert lines_of(words) == ["שלום Tel Aviv חדש"]


def test_both_models_score_on_scenes_alone_and_together(tmp_path):
    synthgen.scenes(tmp_path, 6, seed=99)
    assert evaluate("crnn", tmp_path)["word_accuracy"] > 0.7
    found, read = evaluate("east", tmp_path), evaluate("east", tmp_path, reader="crnn")
    assert found["f1"] > 0.7 and 0.5 < read["f1"] <= found["f1"] + 0.02


def test_a_blank_photo_has_no_words_and_models_are_not_mixed_up():
    assert Reader().read(np.full((5, 300, 3), 128, np.uint8)) == []
    with pytest.raises(SynthgenError, match="crnn: not a detector"):
        Reader("crnn")


def test_they_fit_in_ten_megabytes():
    assert sum(path.stat().st_size for path in PRETRAINED.iterdir()) < 10**7
