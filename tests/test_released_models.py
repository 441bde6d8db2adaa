"""The models and training runs that each release wrote still open, whole."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from synthgen.trainers.engine.model import read_tensors
from synthgen.trainers.engine.origin import Origin
from synthgen.trainers.engine.run_folder import RunFolder
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.registry import load_model
from synthgen.trainers.train import train

from synthgen.errors import SynthgenError

RELEASED = Path(__file__).parent / "released"


def test_the_first_checkpoint_opens_and_its_run_is_recognised():
    folder = RELEASED / "0.1.0"
    model = load_model(folder / "resume.safetensors")
    assert "渥" in model.config.charset
    assert len(model.read([np.zeros((32, 64), np.uint8)])) == 1
    command = read_tensors(folder / "resume.safetensors")[1]["command"]
    assert RunFolder(folder, Origin(command)).tally.steps == 2


@pytest.mark.parametrize(
    ("model", "data", "measure", "score"),
    [("crnn", "words", "one_minus_ned", 0.80625), ("east", "scenes", "f1", 1)],
)
def test_a_model_scores_what_it_did(model, data, measure, score):
    scores = evaluate(RELEASED / f"0.2.0/{model}.safetensors", RELEASED / "0.2.0" / data)
    assert scores[measure] == pytest.approx(score)


def test_a_stopped_run_resumes(tmp_path, monkeypatch):
    shutil.copytree(RELEASED / "0.2.0", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    about = read_tensors(Path("run/resume.safetensors"))[1]
    assert about["tally"]["steps"] == 473
    options = {"steps": 500, "settings": about["command"]["settings"]}
    with pytest.raises(SynthgenError, match=r"val = \[\], not \['scenes'\]"):
        train("crnn", ["words"], "run", val=["scenes"], **options)
    tally = train("crnn", ["words"], "run", **options)
    assert train("crnn", ["words"], "run", **options) == tally
    assert (tally.steps, tally.samples) == (500, 2000)
    assert evaluate("run", "words")["one_minus_ned"] > 0.7
