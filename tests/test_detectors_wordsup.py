"""WordSup: choosing and grouping characters, and learning from word boxes."""

from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from lightning.fabric.utilities import move_data_to_device
from synthgen.trainers.detect.east import decode_boxes
from synthgen.trainers.engine.mixture import Mixture
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.metrics.boxes import score_boxes
from synthgen.trainers.registry import load_model
from synthgen.trainers.train import train
from synthgen.trainers.wordsup.choosing import Candidates, choose
from synthgen.trainers.wordsup.config import WordBoxes
from synthgen.trainers.wordsup.grouping import group
from synthgen.trainers.wordsup.labelling import bootstrap
from synthgen.trainers.wordsup.model import WordSup
from synthgen.trainers.wordsup.teaching import teach
from torch.utils.data import default_convert

import synthgen
from synthgen.datasets.writing import write_lmdb
from synthgen.geometry import corners
from synthgen.rng import Rng
from tests.pixels import BARE, draw
from tests.toys import TINY_DETECTOR, Stop, stop_at, toy_scenes, write_toys

TINY = {f"model.{key}": value for key, value in TINY_DETECTOR.items()}


def letters(*lefts, top=0):
    return [corners((left, top, left + 14, top + 20)) for left in lefts]


def test_the_choice_keeps_the_straight_row_that_fills_the_word():
    stray, outside = corners((58, 16, 62, 20)), letters(90)[0]
    found = Candidates(np.array([*letters(48, 0, 32, 16), stray, outside]), np.full(6, 0.8))
    assert choose(found, corners((0, 0, 62, 20))) == ([1, 3, 2, 0], pytest.approx(1))
    assert choose(found, corners((0, 0, 62, 40))).score < 0.8


def test_characters_group_into_words_and_lines():
    quads = np.array(letters(0, 15, 30, 55, 70) + letters(0, 15, top=30) + letters(200))
    lines, words = group(Candidates(quads[::-1], np.ones(len(quads))))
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
    synthgen.words(folder / "strong", 1000, settings=settings, seed=0)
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


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    """Scenes with and without their character boxes, and a detector that learned from the first."""
    folder = tmp_path_factory.mktemp("toys")
    weak = (replace(s, words=[replace(w, chars=[]) for w in s.words]) for s in toy_scenes(60, 1))
    data = [
        write_toys(toy_scenes(60), folder / "strong", "scenes"),
        write_toys(weak, folder / "weak", "scenes"),
    ]
    train("wordsup", data[:1], folder / "run", steps=100, settings=TINY)
    return data, load_model(folder / "run")


def perfect(targets):
    return np.dstack((24.0 * (targets["shares"] > 0) - 12, targets["geometry"]))


def batches_of(config, data):
    return config.batches(Mixture.open(data, [], "scenes", {}, 0), Rng(0), Counter())


@pytest.mark.parametrize(
    ("rule", "choosers"), [("wordsup", 0), ("wordsup", 1), ("wetext-weak", 0), ("wetext-semi", 0)]
)
def test_a_rule_alone_teaches_a_new_network_to_find_characters(rule, choosers, toys):
    data, teacher = toys
    changes = {"rule": rule, "choosers": choosers, "warm_up": 0, "batch_size": 6, "confident": 0.6}
    torch.manual_seed(0)
    student = WordSup(teacher.config.changed(changes))
    student.restore_training_state({f"0/{k}": v for k, v in teacher.state_dict().items()})
    optimizer = torch.optim.Adam(student.parameters(), 0.01)
    for batch in islice(batches_of(student.config, data), 80):
        # Only the half with word boxes is left, and no true character box.
        batch |= {k: 0 * v[:3] for k, v in batch.items() if not k.startswith("weak")}
        optimizer.zero_grad()
        student.loss(batch, 0.5).backward()
        optimizer.step()
    assert student.eval().evaluate(toy_scenes(6, 2), "scenes")["f1"] > 0.65


@pytest.mark.parametrize(
    ("rule", "believed"), [("wordsup", 4), ("wetext-weak", 5), ("wetext-semi", 6)]
)
def test_each_rule_believes_its_own_characters(rule, believed):
    config = WordSup.presets["small"].changed({"rule": rule})
    row = [corners((left, 20, left + 26, 60)) for left in (16, 44, 72, 100)]
    stray, outside = corners((118, 53, 126, 60)), corners((40, 90, 60, 110))
    counted = np.ones((32, 32), np.float32)
    seen = config.targets_of(np.array([*row, stray, outside]), counted, np.ones(6))
    word = corners((16, 20, 126, 60))
    (targets,) = teach(config, perfect(seen)[None], WordBoxes([word[None]], [counted > 0]))
    assert len(decode_boxes(perfect(targets), 0.5, False)) == believed


def test_a_resumed_run_keeps_its_teacher(toys, tmp_path, monkeypatch):
    teachers = []
    for share in (0.65, 0.9):
        with monkeypatch.context() as patch, pytest.raises(Stop) as stopped:
            stop_at(share, WordSup, patch)
            train("wordsup", toys[0], tmp_path, steps=20, settings=TINY)
        (teacher,) = stopped.value.model._teachers.values()
        teachers.append(list(teacher.parameters()))
    assert all(map(torch.equal, *teachers))
    assert not all(map(torch.equal, teachers[0], stopped.value.model.parameters()))


def test_a_batch_is_a_few_tensors_and_its_word_boxes_stay_on_the_cpu(toys):
    """Each tensor from a loader's worker holds a file open."""
    config = WordSup.presets["paper"].changed({"side": 64})
    batch = move_data_to_device(default_convert(next(batches_of(config, toys[0]))), "meta")
    boxes = batch.pop("weak_boxes")
    assert len(batch) < 10 and all(value.is_meta for value in batch.values())
    assert len(boxes.quads) == 32
    assert all(isinstance(array, np.ndarray) for array in (*boxes.quads, *boxes.counted))
