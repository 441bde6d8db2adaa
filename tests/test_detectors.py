"""EAST and WordSup: their geometry, and that each learns from generated data."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, strategies
from synthgen.trainers.box_metrics import score_boxes
from synthgen.trainers.east.boxes import BACKGROUND, Found, level_first, make_targets
from synthgen.trainers.east.config import stack_targets
from synthgen.trainers.east.loss import detection_loss
from synthgen.trainers.east.model import East, truths
from synthgen.trainers.east.network import cell_centres, to_quads, to_rbox
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.to_onnx import export_onnx
from synthgen.trainers.train import train
from synthgen.trainers.wordsup.choosing import choose
from synthgen.trainers.wordsup.grouping import group
from synthgen.trainers.wordsup.labelling import bootstrap

import synthgen
from synthgen.datasets.writing import write_lmdb
from synthgen.geometry import corners
from tests.pixels import BARE, draw
from tests.rooms import render_room


def turned(box, degrees, centre=(64, 64)):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return corners(box) @ [[cos, sin], [-sin, cos]] + centre


@given(strategies.floats(-180, 180, allow_subnormal=False), strategies.booleans())
def test_rbox_gives_back_a_rectangle_at_any_angle(degrees, backwards):
    quad = turned((-30, -8, 30, 8), degrees)[:: -1 if backwards else 1]
    level = torch.from_numpy(level_first(quad[None]))
    centre = torch.tensor([[66.0, 62.0]], dtype=torch.float64)
    rbox = to_rbox(level, centre)
    assert abs(rbox[0, 4]) <= np.pi / 4 + 1e-4
    assert to_quads(rbox, centre).numpy() == pytest.approx(level.numpy(), abs=1e-3)


def test_rbox_follows_a_sheared_word_whose_ends_are_more_level_than_its_length():
    quad = level_first(np.array([[(0.0, 10), (20, 5), (110, 45), (92, 52)]]))
    top, right, bottom, left, _ = to_rbox(torch.from_numpy(quad), torch.tensor([[55.0, 28]]))[0]
    assert min(top + bottom, left + right) < 16


@pytest.mark.parametrize("geometry", ["rbox", "quad"])
@pytest.mark.parametrize("level", ["word", "line"])
def test_perfect_outputs_cost_nothing_and_decode_to_the_truth(geometry, level):
    (scene,) = draw(
        1, {"scenes.size": [512, 512], "scenes.curved": 0, "scenes.smallest": 20}, "scenes"
    )
    wanted = truths(scene, "scenes", level)
    quads, ignored = (
        np.reshape([w.quad for w in wanted if w.ignore == i], (-1, 4, 2)) for i in (False, True)
    )
    targets = stack_targets([make_targets(quads, ignored, 512)])
    text = targets["owners"][0] != BACKGROUND
    centres, own = cell_centres(*text.nonzero().T), targets["quads"][targets["owners"][0][text]]
    outputs = torch.full((128, 128, 6 if geometry == "rbox" else 9), -12.0)
    boxes = to_rbox(own, centres) if geometry == "rbox" else (own - centres[:, None]).flatten(1)
    outputs[text] = torch.cat((torch.full((len(own), 1), 12.0), boxes), 1)
    assert detection_loss(outputs[None], targets) < 0.01
    found = East(East.presets["small"]).decode(outputs, 0.7)
    assert (
        score_boxes([(wanted, [replace(wanted[0], quad=q, ignore=False) for q in found.quads])])[
            "f1"
        ]
        > 0.9
    )


def test_an_ignored_region_costs_nothing_whatever_is_predicted():
    targets = stack_targets([make_targets(np.zeros((0, 4, 2)), corners((0, 0, 32, 64))[None], 64)])
    outputs = torch.full((1, 16, 16, 6), -12.0)
    outputs[:, :, :7, 0] = 12
    assert detection_loss(outputs, targets) < 0.01
    assert detection_loss(outputs.flip(2), targets) > 1


@pytest.mark.parametrize("preset", ["small", "paper"])
def test_both_presets_give_a_quarter_size_map(preset):
    outputs = East(East.presets[preset]).eval()(torch.zeros((1, 64, 96, 3), dtype=torch.uint8))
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
    assert export_onnx(tmp_path / "run", tmp_path / "east.onnx") < 1e-3


def letters(*lefts, top=0):
    return [corners((left, top, left + 14, top + 20)) for left in lefts]


def test_the_choice_keeps_the_straight_row_that_fills_the_word():
    stray, outside = corners((58, 16, 62, 20)), letters(90)[0]
    found = Found(np.array([*letters(48, 0, 32, 16), stray, outside]), np.full(6, 0.8))
    assert choose(found, corners((0, 0, 62, 20))) == ([1, 3, 2, 0], pytest.approx(1))
    assert choose(found, corners((0, 0, 62, 40))).score < 0.8


def test_characters_group_into_words_and_lines():
    quads = np.array(letters(0, 15, 30, 55, 70) + letters(0, 15, top=30) + letters(200))
    lines, words = group(quads[::-1])
    assert len(lines) == 3
    assert sorted(len(word.chars) for word in words) == [1, 2, 2, 3]
    longest = max(words, key=lambda word: len(word.chars))
    assert longest.quad == pytest.approx(corners((0, 0, 44, 20)), abs=0.01)


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crops")
    settings = BARE | {
        "text.patterns": ["[A-HK-Z]{3,5}"],
        "words.curved": 0,
        "words.perspective": 0,
    }
    synthgen.words(folder / "strong", 1000, settings=settings)
    synthgen.words(folder / "val", 60, settings=settings, seed=1)
    boxed = draw(300, settings, seed=2)
    weak = (replace(s, words=[replace(word, chars=[]) for word in s.words]) for s in boxed)
    write_lmdb(weak, folder / "weak", "words")
    quick = {"model.side": 96, "model.batch_size": 8, "model.warm_up": 0.7}
    train(
        "wordsup", [folder / "strong", folder / "weak"], folder / "run", steps=130, settings=quick
    )
    return folder, boxed


def test_wordsup_learns_characters_and_writes_their_boxes(crops):
    folder, boxed = crops
    scores = evaluate(folder / "run", folder / "val")
    assert scores["f1"] > 0.7 and scores["word_f1"] > 0.6
    assert (
        bootstrap(folder / "run", folder / "weak", folder / "boxed")["given character boxes"] > 120
    )
    pairs = [
        (truth.words[0].chars, sample.words[0].chars)
        for truth, sample in zip(boxed, synthgen.open_dataset(folder / "boxed"), strict=True)
        if sample.words[0].chars
    ]
    as_words = (
        [[replace(boxed[0].words[0], text=c.text, quad=c.quad) for c in chars] for chars in pair]
        for pair in pairs
    )
    assert score_boxes(as_words, text=True)["f1"] > 0.85


@pytest.mark.parametrize("rule", ["wetext-weak", "wetext-semi"])
def test_wetexts_rules_carry_on_from_a_warmed_up_detector(rule, crops, tmp_path):
    folder, _ = crops
    settings = {"model.rule": rule, "model.warm_up": 0, "model.learning_rate": 2e-4}
    train(
        "wordsup",
        [folder / "strong", folder / "weak"],
        tmp_path,
        init=folder / "run",
        steps=10,
        settings=settings,
    )
    assert evaluate(tmp_path, folder / "val")["f1"] > 0.65
