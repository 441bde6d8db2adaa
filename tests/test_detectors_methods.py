"""Each detector's own targets, taken for its outputs, cost little and decode back to the truth."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from synthgen.trainers import detect
from synthgen.trainers.detect.base.network import LEVELS
from synthgen.trainers.detect.base.outlines import iou, rectangle
from synthgen.trainers.detect.base.views import TrainingView
from synthgen.trainers.engine.mixture import Mixture
from synthgen.trainers.metrics.boxes import outline, score_boxes
from synthgen.trainers.registry import model_class

from synthgen.geometry import corners
from synthgen.rng import Rng
from synthgen.sample import Word
from tests.toys import TINY_DETECTOR, toy_scenes, write_toys

SIDE = 512


def logits(mask):
    return 40.0 * (mask > 0) - 20


def stack(*parts):
    return torch.cat([part if part.ndim == 4 else part[..., None] for part in parts], 3)


def levels(values):
    sides = [SIDE // stride for stride in LEVELS]
    parts = values.reshape(sum(side**2 for side in sides), -1).split([s**2 for s in sides])
    return [part.reshape(1, side, side, -1) for part, side in zip(parts, sides, strict=True)]


PERFECT = {
    "east": lambda t: [stack(logits(t["shares"]), t["geometry"])],
    "db": lambda t: [stack(logits(t["shares"]), (0.3 + 0.4 * t["nearness"]).logit())],
    "textsnake": lambda t: [stack(logits(t["region"]), logits(t["shares"]), t["discs"])],
    "pixellink": lambda t: [stack(logits(t["shares"]), logits(t["links"]))],
    "textboxes": lambda t: levels(torch.dstack((logits(t["text"]), t["offsets"]))),
    "seglink": lambda t: levels(
        torch.dstack((logits(t["text"]), t["segments"], logits(t["links"])))
    ),
    "ctpn": lambda t: [torch.cat((logits(t["text"])[..., None], t["offsets"]), 4).flatten(3)],
    "srpn": lambda t: [
        stack(logits(t["shares"]), logits(t["boundary"]), logits(torch.eye(3)[t["sizes"]]))
    ],
}


def straight_words(rng, degrees):
    """Two to a row with a space between them, of many sizes and lengths."""
    words = []
    for x, y in np.mgrid[128:SIDE:256, 128:SIDE:256].reshape(2, -1).T + rng.random() * 8:
        height, angle = rng.log_within((16, 48)), np.radians(rng.within((-degrees, degrees)))
        turn = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        for left, right in (
            (-rng.within((75, 115)), -height / 2),
            (height / 2, rng.within((75, 115))),
        ):
            words.append(Word("", corners((left, -height / 2, right, height / 2)) @ turn + (x, y)))
    return words


def curved_words(rng):
    words = []
    for x, y in np.mgrid[128:SIDE:256, 128:SIDE:256].reshape(2, -1).T:
        radius, height = rng.within((50, 80)), rng.within((16, 32))
        angles = rng.within((0, 6.3)) + np.linspace(0, np.radians(rng.within((100, 240))), 12)
        arc = np.column_stack((np.cos(angles), np.sin(angles)))
        polygon = np.vstack((arc * (radius + height), arc[::-1] * radius)) + (x, y)
        words.append(Word("", rectangle(polygon), polygon=polygon))
    return words


def round_trip(method, preset, words, monkeypatch, ignored=()):
    """The model, its loss on perfect outputs, and what they decode to."""
    architecture = model_class(method)
    config = architecture.presets[preset].changed(TINY_DETECTOR | {"merges": [8, 8, 8]})
    model = architecture(config)
    batch = config.batch([TrainingView(np.zeros((SIDE, SIDE, 3), np.uint8), words, list(ignored))])
    maps = PERFECT[method](batch)
    assert [one.shape for one in maps] == [one.shape for one in model(batch["images"])]
    monkeypatch.setattr(model, "forward", lambda _: maps)
    return model, model.loss(batch, 0), model.decode_batch(maps, config.floor, 0.5, ())[0]


def mean_overlap(words, found):
    polygons = [one.polygon.astype(np.float32) for one in found]
    return np.mean([max(iou(outline(w).astype(np.float32), p) for p in polygons) for w in words])


def test_every_method_is_here():
    assert detect.METHODS.keys() - PERFECT.keys() == {"fots", "wordsup"}  # These two are EAST's.


@pytest.mark.parametrize("preset", ["small", "paper"])
@pytest.mark.parametrize("method", [method for method in PERFECT if method != "srpn"])
def test_straight_words_come_back(method, preset, monkeypatch):
    for seed in range(3):
        words = straight_words(Rng(seed), 8 if method == "ctpn" else 90)
        if method == "ctpn":  # It finds level lines, and would join the two words of a row.
            words = words[::2]
        model, loss, found = round_trip(method, preset, words, monkeypatch)
        assert loss < 0.02
        assert score_boxes([(words, model.words(found))])["f1"] == 1
        assert mean_overlap(words, found) > 0.85


@pytest.mark.parametrize("preset", ["small", "paper"])
@pytest.mark.parametrize("method", ["db", "textsnake"])
def test_curved_words_come_back_as_polygons(method, preset, monkeypatch):
    for seed in range(3):
        words = curved_words(Rng(seed))
        _, loss, found = round_trip(method, preset, words, monkeypatch)
        assert loss < 0.02 and len(found) == len(words)
        assert mean_overlap(words, found) > 0.85


@pytest.mark.parametrize("method", PERFECT)
def test_an_ignored_word_costs_nothing_and_a_false_one_does(method, monkeypatch):
    words = straight_words(Rng(0), 0)[1::2]
    model, _, _ = round_trip(method, "small", words, monkeypatch)
    image, config = np.zeros((SIDE, SIDE, 3), np.uint8), model.config
    assert model.loss(config.batch([TrainingView(image, [], words)]), 0) < 0.02
    assert model.loss(config.batch([TrainingView(image, [], [])]), 0) > 0.5
    assert round_trip(method, "small", [], monkeypatch)[2] == []


def test_srpn_gives_each_word_a_region_and_its_size(monkeypatch):
    boxes = (20, 20, 120, 34), (20, 34, 200, 94), (20, 200, 400, 320)
    words = [Word("", corners(box)) for box in boxes]
    _, loss, found = round_trip("srpn", "small", words, monkeypatch)
    assert loss < 0.02
    assert sorted(one.size for one in found) == [0, 1, 2]
    assert mean_overlap(words, found) > 0.8


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", PERFECT)
def test_any_labels_give_a_finite_loss_and_any_outputs_decode(method, tmp_path):
    random = np.random.default_rng(0)

    def scribbled(scene):
        shapes = random.integers(-1, 6, (4, 8, 2)) * 30.0
        polygons = [None, None, shapes[2], shapes[3, :7]]
        words = [Word("x", s[:4], polygon=p) for s, p in zip(shapes, polygons, strict=True)]
        return replace(scene, words=words)

    data = write_toys(map(scribbled, toy_scenes(60)), tmp_path / "data", "scenes")
    architecture = model_class(method)
    config = architecture.presets["small"].changed(TINY_DETECTOR | {"batch_size": 60})
    batch = next(config.batches(Mixture.open([data], [], "scenes", {}, 0), Rng(0), Counter()))
    model = architecture(config)
    assert model.loss(batch, 0).isfinite()
    shapes = [one.shape for one in model(batch["images"][:4])]
    maps = [torch.from_numpy(random.uniform(0.1, 1, s) * random.normal(0, 4, s)) for s in shapes]
    for found in model.decode_batch(maps, config.floor, 0, ()):
        assert all(np.isfinite(word.quad).all() for word in model.words(found))
