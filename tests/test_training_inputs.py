"""What the trainers are given: data that leaks or changes, lexicons, and two-row crops."""

import shutil
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from synthgen.trainers.engine.mixture import Mixture
from synthgen.trainers.engine.origin import contents, short_names
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.recognise.crnn import Crnn
from synthgen.trainers.recognise.lexicon import Lexicon, read_lexicon
from synthgen.trainers.train import train

import synthgen
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.rng import Rng
from synthgen.sample import Line, Sample, Word
from tests.pixels import corpus
from tests.toys import toy_crops, write_toys

TINY = {"model.channels": [2, 2, 2, 2, 2, 4], "model.hidden": 2, "model.batch_size": 2}
LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789,"'


def fit(data, out, settings=None, **options):
    return train("crnn", [data], out, steps=1, settings=TINY | (settings or {}), **options)


def listed(folder, samples):
    folder.mkdir(parents=True)
    rows = []
    for number, sample in enumerate(samples):
        (folder / f"{number}.png").write_bytes(sample.encoded)
        rows.append(f"{number}.png\t{sample.label}\n")
    (folder / "labels.tsv").write_text("".join(rows))
    return folder


def test_a_val_that_training_would_see_is_refused(tmp_path):
    settings = corpus(tmp_path, "open", "shut") | {"text.once": False}
    for name, count in (("train", 12), ("val", 4)):
        synthgen.words(tmp_path / name, count, settings=settings, seed=0)
    toys = write_toys(toy_crops(9), tmp_path / "toys", "words")
    mixed = listed(tmp_path / "mixed", [*toy_crops(2), *toy_crops(3, seed=1)])
    for data, val, changes, message in (
        (tmp_path / "train", tmp_path / "val", {}, "4 of its 4 samples are also in"),
        ("default", tmp_path / "val", settings, r"seed \(0\) that training draws"),
        (toys, toys, {}, "9 of its 9"),
        (toys, mixed, {}, "2 of its 5"),
    ):
        with pytest.raises(SynthgenError, match=message):
            fit(data, tmp_path / "run", changes, val=[val])
    assert not (tmp_path / "run").exists()


@pytest.fixture
def finished(tmp_path):
    data = listed(tmp_path / "alice/data", toy_crops(8))
    val = listed(tmp_path / "alice/val", toy_crops(4, seed=1))
    return data, val, fit(data, tmp_path / "run", val=[val])


def test_a_run_is_refused_once_its_data_or_val_has_changed(finished, tmp_path):
    data, val, _ = finished
    rows, other = (data / "labels.tsv").read_bytes(), next(toy_crops(1, seed=5)).encoded
    for file, content, message in (
        (data / "labels.tsv", rows + b"0.png\t7\n", "DATA data, which had 8 samples, not 9"),
        (data / "labels.tsv", rows.replace(b"3.png\t", b"3.png\t1"), "had other labels"),
        (data / "5.png", other, "DATA data, which had other pictures"),
        (val / "2.png", other, "--val val, which had other pictures"),
    ):
        kept = file.read_bytes()
        file.write_bytes(content)
        with pytest.raises(SynthgenError, match=message):
            fit(data, tmp_path / "run", val=[val])
        file.write_bytes(kept)
    with pytest.raises(SynthgenError, match="--val val, not none"):
        fit(data, tmp_path / "run")


def test_a_run_holds_no_path_and_its_data_may_move(finished, tmp_path):
    data, val, tally = finished
    fit(data, tmp_path / "tuned", init=shutil.copytree(tmp_path / "run", tmp_path / "alice/run"))
    for file in (*tmp_path.glob("run/**/*.*"), *tmp_path.glob("tuned/**/*.*")):
        assert b"alice" not in file.read_bytes(), file
    moved = (tmp_path / "alice").rename(tmp_path / "moved")
    again = fit(moved / "data", tmp_path / "run", val=[moved / "val"])
    assert again == replace(tally, scores={str(moved / "val"): tally.scores[str(val)]})
    assert short_names(["/a/svt/test", "/a/ic15/test"]) == ["svt/test", "ic15/test"]
    assert short_names(["/a/x/test", "/b/x/test"]) == ["test 1", "test 2"]


def test_a_run_is_refused_once_its_recipe_or_corpus_has_changed(tmp_path):
    (tmp_path / "alice").mkdir()
    settings = corpus(tmp_path / "alice", "open", "shut") | {"text.once": True}
    (recipe := tmp_path / "mine.toml").write_text("[words]\ncurved = 0.25\n")
    fit(recipe, tmp_path / "run", settings)
    assert b"alice" not in (tmp_path / "run/resume.safetensors").read_bytes()
    corpus(tmp_path / "alice", "open", "closed")
    with pytest.raises(SynthgenError, match=r"mine\.toml, which had other text"):
        fit(recipe, tmp_path / "run", settings)
    recipe.write_text("[words]\ncurved = 0.5\n")
    with pytest.raises(SynthgenError, match=r"had words\.curved = 0\.25, not 0\.5"):
        fit(recipe, tmp_path / "run", settings)


def test_a_corrected_box_changes_a_sets_contents(tmp_path):
    cv2.imwrite(str(tmp_path / "img_1.png"), np.zeros((50, 99, 3), np.uint8))
    seen = []
    for right in (80, 90):
        (tmp_path / "gt_img_1.txt").write_text(f"10,10,{right},10,{right},40,10,40,EXIT")
        seen.append(contents("set", synthgen.open_dataset(tmp_path))["labels"])
    assert seen[0] != seen[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("open\nself\t3\n", r"line 2: 'self\\t3' has '\\t'"),
        ("open,shut,exit", "line 1: .* has ','"),
        ("\nopen;1\nshut;2", "line 2: .* has ';'"),
        ("出口，入口", "has '，'"),
        ("open shut exit\n", "line 1: .* has a space"),
        ("open 31\nshut 7\n", "line 1: .* has a space"),
        ("1. open\n2. shut\n", "line 1: .* has a space"),
        ("# Exported today\nopen", "line 1: .* is no word"),
        ('"open\nnow"\nshut', "line 1: .* is no word"),
        ("o\0p\0e\0n\0", "save it as UTF-8"),
        (" \n,,\n", "holds no words"),
    ],
)
def test_a_lexicon_line_that_may_be_several_things_is_refused(text, message, tmp_path):
    (tmp_path / "words.txt").write_text(text, encoding="utf-8")
    with pytest.raises(SynthgenError, match=message):
        read_lexicon(tmp_path / "words.txt", LETTERS)


def test_a_lexicon_is_read_as_saved_and_what_cannot_be_spelt_is_counted(tmp_path, caplog):
    text = '\ufeffopen\t\r\n\r\n"1,000",,\rNew\u00a0 York\nex\u200bit \n"5"""\ncafé\n出口\nopen'
    (tmp_path / "words.txt").write_bytes(text.encode())
    words = read_lexicon(tmp_path / "words.txt", LETTERS)
    assert words == ["open", "1,000", "New York", "exit", '5"', "café", "出口"]
    assert "cannot spell 2 of its 7 entries, such as 'café'" in caplog.text
    classes = {char: number for number, char in enumerate(LETTERS, 1)}
    assert set(Lexicon(words, classes).words) == set(words[:5])
    assert Lexicon(["5”"], classes).spellings == [[classes["5"], classes['"']]]


def plate(top, bottom):
    height, width = top.height, top.width
    quads = [corners((0, row * height, width, (row + 1) * height)) for row in (0, 1)]
    rows = list(zip((top.label, bottom.label), quads, strict=True))
    encoded = cv2.imencode(".png", np.vstack((top.image, bottom.image)))[1].tobytes()
    words = [Word(*row, line=number) for number, row in enumerate(rows)]
    label = f"{top.label}\n{bottom.label}"
    return Sample(encoded, label, width, 2 * height, [Line(*row) for row in rows], words)


@pytest.mark.parametrize(("how", "between"), [("join", ""), ("space", " "), ("split", None)])
def test_two_row_plates_are_joined_or_split(how, between, tmp_path):
    plates = list(map(plate, toy_crops(3), toy_crops(3, seed=1)))
    data = write_toys(plates, tmp_path / "plates", "words")
    rows = [sample.label.split("\n") for sample in plates]
    wanted = {*sum(rows, [])} if between is None else set(map(between.join, rows))  # noqa: RUF017

    mixture = Mixture.open([data], [], "words", {}, 0)
    config = Crnn.presets["small"].changed({"multiline": how}).fitted_to(mixture)
    batch = next(config.batches(mixture, Rng(0), Counter()))
    spelt = batch["classes"].split(batch["lengths"].tolist())
    assert {"".join(config.charset[n - 1] for n in one) for one in spelt} == wanted

    assert not fit(data, tmp_path / "run", {"model.multiline": how}).dropped
    assert evaluate(tmp_path / "run", data)["samples"] == len(wanted)
    with pytest.raises(SynthgenError, match=r"set model\.multiline"):
        fit(data, tmp_path / "dropped")


def test_a_list_with_two_readings_takes_a_format(tmp_path):
    data = listed(tmp_path / "data", [replace(s, label=f'"{s.label}"') for s in toy_crops(3)])
    fit(data, tmp_path / "run", format="verbatim")
    assert evaluate(tmp_path / "run", data, format="csv")["samples"] == 3
    with pytest.raises(SynthgenError, match="other labels"):
        fit(data, tmp_path / "run", format="csv")
