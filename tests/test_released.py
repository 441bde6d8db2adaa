"""What each release wrote still opens, whole. Every new format adds a folder to released/."""

from pathlib import Path

import numpy as np
import pytest
from synthgen.trainers.model import read_tensors
from synthgen.trainers.registry import load_model
from synthgen.trainers.run_folder import RunFolder

import synthgen

FIRST = Path(__file__).parent / "released/0.1.0"


@pytest.mark.parametrize(
    ("kind", "labels"), [("words", ["gobo", "渥太华", "进口智能窗帘"]), ("scenes", ["SOME\n796"])]
)
def test_data_sets_open(kind, labels):
    data = synthgen.open_dataset(FIRST / kind)
    assert [sample.label for sample in data] == labels
    assert all(data[at].to_record().meta == data.record(at).meta for at in range(len(data)))
    assert synthgen.check(FIRST / kind).ok
    assert synthgen.Recipe.model_validate(data.header["recipe"]).masks == (kind == "words")


def test_a_printed_recipe_opens():
    assert synthgen.load_recipe(FIRST / "recipe.toml").text.lang == {"zh": 1}


def test_a_checkpoint_opens_and_its_run_is_recognised():
    model = load_model(FIRST / "resume.safetensors")
    assert "渥" in model.config.charset
    assert len(model.read([np.zeros((32, 64), np.uint8)])) == 1
    command = read_tensors(FIRST / "resume.safetensors")[1]["command"]
    assert RunFolder(FIRST, command).tally.steps == 2
