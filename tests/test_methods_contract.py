"""What every method promises: it learns, resumes, scores, and agrees with its ONNX export."""

import pytest
import torch
from synthgen.trainers.engine.model import read_tensors
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.registry import METHODS, load_model, model_class
from synthgen.trainers.to_onnx import export_onnx
from synthgen.trainers.train import train

from tests.toys import TINY_DETECTOR, Stop, stop_at, toy_crops, toy_scenes, write_toys

# Steps, and what makes the method tiny. A detector that is not listed gets the usual.
DETECTOR = 100, TINY_DETECTOR
TINY = {
    "crnn": (150, {"channels": [8, 16, 16, 16, 24, 32], "hidden": 16, "batch_size": 8}),
    "rare": (150, {"channels": [8, 16, 16, 16, 24, 32], "hidden": 16, "batch_size": 8}),
    "fots": (100, TINY_DETECTOR | {"reading": [16, 16, 16], "hidden": 16, "columns": 12}),
}


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")
    for kind, make, count in (("words", toy_crops, 200), ("scenes", toy_scenes, 60)):
        write_toys(make(count), folder / f"{kind}-train", kind)
        write_toys(make(count // 10, seed=1), folder / f"{kind}-val", kind)
    return folder


@pytest.mark.parametrize("method", METHODS)
def test_a_method_learns_resumes_scores_and_exports(method, toys, tmp_path, monkeypatch):
    architecture, (steps, tiny) = model_class(method), TINY.get(method, DETECTOR)
    data, val = (toys / f"{architecture.kind}-{part}" for part in ("train", "val"))
    settings = {f"model.{key}": value for key, value in tiny.items()}

    def run():
        return train(method, [data], tmp_path / "run", val=[val], steps=steps, settings=settings)

    with monkeypatch.context() as patch, pytest.raises(Stop):
        stop_at(0.8, architecture, patch)
        run()
    saved, about = read_tensors(tmp_path / "run/resume.safetensors")
    assert steps / 2 < about["tally"]["steps"] < steps
    with monkeypatch.context() as patch, pytest.raises(Stop) as stopped:
        stop_at(0, architecture, patch)
        run()
    for name, value in stopped.value.model.state_dict().items():
        assert torch.equal(value, saved[name]), name

    tally = run()
    assert tally.steps == steps
    assert evaluate(tmp_path / "run", val)[architecture.headline] == pytest.approx(tally.best)
    assert tally.best > 0.6
    assert export_onnx(tmp_path / "run", tmp_path / "model.onnx") < 1e-3

    model = load_model(tmp_path / "run")
    assert model.finds or model.reads_crops
    assert {"small", "paper"} <= model.presets.keys()
