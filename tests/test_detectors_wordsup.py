"""WordSup: choosing and grouping characters, and learning from word boxes."""

from dataclasses import replace

import numpy as np
import pytest
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.metrics.boxes import score_boxes
from synthgen.trainers.train import train
from synthgen.trainers.wordsup.choosing import Candidates, choose
from synthgen.trainers.wordsup.grouping import group
from synthgen.trainers.wordsup.labelling import bootstrap

import synthgen
from synthgen.datasets.writing import write_lmdb
from synthgen.geometry import corners
from tests.pixels import BARE, draw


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
