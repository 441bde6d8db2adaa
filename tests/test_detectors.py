"""What detectors share, and EAST."""

import numpy as np
import pytest
import torch
from hypothesis import given, strategies
from synthgen.trainers.detect.base.outlines import level_first
from synthgen.trainers.detect.base.views import TrainingView, truths
from synthgen.trainers.detect.east import East, box_loss, to_offsets, to_rbox
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.metrics.boxes import score_boxes
from synthgen.trainers.train import train

import synthgen
from synthgen.geometry import corners
from synthgen.sample import Word
from tests.pixels import BARE, draw
from tests.rooms import render_room


def turned(box, degrees, centre=(64, 64)):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return corners(box) @ [[cos, sin], [-sin, cos]] + centre


@given(strategies.floats(-180, 180, allow_subnormal=False), strategies.booleans())
def test_rbox_gives_back_a_rectangle_at_any_angle(degrees, backwards):
    quad = turned((-30, -8, 30, 8), degrees)[:: -1 if backwards else 1]
    offsets = level_first(quad[None]) - (66, 62)
    rbox = to_rbox(offsets)
    assert abs(rbox[0, 4]) <= np.pi / 4 + 1e-4
    assert to_offsets(rbox) == pytest.approx(offsets, abs=1e-3)


def test_rbox_follows_a_sheared_word_whose_ends_are_more_level_than_its_length():
    quad = level_first(np.array([[(0.0, 10), (20, 5), (110, 45), (92, 52)]]))
    top, right, bottom, left, _ = to_rbox(quad - (55, 28))[0]
    assert min(top + bottom, left + right) < 16


@pytest.mark.parametrize("geometry", ["rbox", "quad"])
@pytest.mark.parametrize("level", ["word", "line"])
def test_perfect_outputs_cost_nothing_and_decode_to_the_truth(geometry, level):
    (scene,) = draw(
        1, {"scenes.size": [512, 512], "scenes.curved": 0, "scenes.smallest": 20}, "scenes"
    )
    wanted = truths(scene, "scenes", level)
    view = TrainingView(scene.image, *([w for w in wanted if w.ignore == i] for i in (False, True)))
    model = East(East.presets["small"].changed({"geometry": geometry}))
    batch = model.config.batch([view])
    outputs = torch.cat((24.0 * (batch["shares"][..., None] > 0) - 12, batch["geometry"]), 3)
    assert box_loss(outputs, batch) < 0.01
    found = model.words(model.decode([outputs[0].numpy()], 0.5))
    assert score_boxes([([Word("", w.quad, w.ignore) for w in wanted], found)])["f1"] > 0.9


def test_an_ignored_region_costs_nothing_whatever_is_predicted():
    view = TrainingView(np.zeros((64, 64, 3)), [], [Word("", corners((0, 0, 32, 64)))])
    targets = East.presets["small"].batch([view])
    outputs = torch.full((1, 16, 16, 6), 1.0)
    outputs[..., 0] = -12
    outputs[:, :, :7, 0] = 12
    assert box_loss(outputs, targets) < 0.01
    assert box_loss(outputs.flip(2), targets) > 1


@pytest.mark.parametrize("preset", ["small", "paper"])
def test_both_presets_give_a_quarter_size_map(preset):
    (outputs,) = East(East.presets[preset]).eval()(torch.zeros((1, 64, 96, 3), dtype=torch.uint8))
    assert outputs.shape == (1, 16, 24, 6)


def test_east_learns_to_find_words(tmp_path):
    surfaces = render_room().write(tmp_path).model_dump()
    settings = BARE | {"backgrounds": [tmp_path / "photos"], "surfaces": surfaces}
    settings |= {
        "scenes": {
            "size": [256, 192],
            "smallest": 18,
            "board": 0,
            "line": 0,
            "paragraph": 0,
            "texts": 4,
        }
    }
    synthgen.scenes(tmp_path / "train", 200, settings=settings)
    synthgen.scenes(tmp_path / "val", 16, settings=settings, seed=1)
    quick = {"model.side": 128, "model.zoom": 1, "model.scales": [1], "model.batch_size": 4}
    quick["model.threshold"] = 0.7
    train("east", [tmp_path / "train"], tmp_path / "run", steps=120, settings=quick)
    assert evaluate(tmp_path / "run", tmp_path / "val")["f1"] > 0.5
