"""The bundled models, on text that synthgen did not draw."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.reader import Reader
from synthgen.trainers.registry import PRETRAINED

import synthgen
from synthgen.errors import SynthgenError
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
