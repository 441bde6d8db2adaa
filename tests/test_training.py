"""The loop and CRNN: generate, train and evaluate for real, on problems small enough to learn."""

import json
import os
import signal
import subprocess
import time
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
from synthgen.trainers.engine.mixture import Mixture
from synthgen.trainers.engine.model import read_tensors, write_tensors
from synthgen.trainers.engine.origin import Origin
from synthgen.trainers.engine.run_folder import RunFolder
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.reader import Reader
from synthgen.trainers.recognise.crnn import Crnn
from synthgen.trainers.recognise.rare import Rare
from synthgen.trainers.recognise.reading_order import places, to_logical, to_visual
from synthgen.trainers.registry import load_model
from synthgen.trainers.stream import SampleStream
from synthgen.trainers.to_onnx import export_onnx
from synthgen.trainers.train import train
from torch.testing._internal.distributed.fake_pg import FakeStore
from torch.utils.data import DataLoader

import synthgen
from synthgen.datasets.writing import write_lmdb
from synthgen.errors import SynthgenError
from synthgen.rng import Rng
from tests.pixels import corpus, draw, grey
from tests.test_run import SYNTHGEN
from tests.toys import toy_crops, write_toys

TINY = {"model.channels": [8, 16, 32, 32, 48, 64], "model.hidden": 24, "model.batch_size": 16}
EASY = {"words.curved": 0, "words.neighbours": 0, "words.perspective": 0, "camera.enabled": False}
STEPS = 400


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("digits")
    for name, count, seed in (("train", 2000, 0), ("val", 100, 1)):
        synthgen.words(
            folder / name, count, settings=EASY | {"text.patterns": [r"\d{2,4}"]}, seed=seed
        )
    (folder / "real").mkdir()
    rows = []
    for number, sample in enumerate(draw(40, {"text.patterns": [r"\d{3}"]}, seed=2)):
        (folder / f"real/{number}.jpg").write_bytes(sample.encoded)
        rows.append(f"{number}.jpg\t{sample.label}\n")
    (folder / "real/labels.tsv").write_text("".join(rows))
    val = [folder / "val", folder / "real"]
    return folder, train(
        "crnn", [folder / "train"], folder / "run", val=val, steps=STEPS, settings=TINY
    )


def test_crnn_learns_and_each_validation_set_is_scored_apart(digits):
    folder, tally = digits
    synthetic, real = tally.scores.values()
    assert synthetic["word_accuracy"] > 0.8
    assert (synthetic["samples"], real["samples"]) == (100, 40)
    assert evaluate(folder / "run/last.safetensors", folder / "val") == synthetic
    assert load_model(folder / "run").config.charset == "0123456789"
    written = {path.name for path in (folder / "run").iterdir()}
    assert written >= {
        "best.safetensors",
        "metrics.csv",
        "curves.png",
        "predictions.png",
        "tensorboard",
    }


def test_a_lexicon_limits_what_is_read(digits):
    folder, _ = digits
    samples = list(synthgen.open_dataset(folder / "real"))
    lexicon = [sample.label for sample in samples] + ["no such letters"]
    read = [text for text, _ in load_model(folder / "run").read(list(map(grey, samples)), lexicon)]
    assert set(read) <= set(lexicon)
    assert sum(text == sample.label for text, sample in zip(read, samples, strict=True)) >= 34


def test_onnxruntime_reads_what_torch_reads(digits, tmp_path):
    folder, _ = digits
    assert export_onnx(folder / "run", tmp_path / "crnn.onnx") < 1e-3
    session, model = (
        onnxruntime.InferenceSession(tmp_path / "crnn.onnx"),
        load_model(folder / "run"),
    )
    charset = json.loads(session.get_modelmeta().custom_metadata_map["synthgen"])["charset"]
    crop = grey(synthgen.open_dataset(folder / "val")[0])
    (scores,) = session.run(None, {"images": model.config.fit(crop)[None]})
    path = torch.from_numpy(scores[:, 0]).argmax(1).unique_consecutive()
    assert "".join(charset[number - 1] for number in path if number) == model.read([crop])[0][0]


def test_fine_tuning_keeps_what_was_learned_and_adds_characters(digits, tmp_path):
    folder, _ = digits
    settings = {"text.patterns": [r"[A0-9]{3}"], "model.learning_rate": 1e-4}
    tally = train(
        "crnn",
        ["default"],
        tmp_path,
        init=folder / "run",
        val=[folder / "val"],
        steps=3,
        settings=settings,
    )
    assert load_model(tmp_path).config.charset == "0123456789A"
    assert tally.scores[str(folder / "val")]["word_accuracy"] > 0.6


def test_another_command_does_not_touch_a_run(digits):
    folder, tally = digits
    with pytest.raises(SynthgenError, match=f"steps = {STEPS}, not 9"):
        train("crnn", [folder / "train"], folder / "run", steps=9, settings=TINY)
    with pytest.raises(SynthgenError, match="holds other files"):
        train("crnn", [folder / "train"], folder / "val", steps=9)
    options = {"val": [folder / "val", folder / "real"], "steps": STEPS, "settings": TINY}
    assert train("crnn", [folder / "train"], folder / "run", **options) == tally


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": float("inf")}, "--minutes inf"),
        ({"steps": 0}, "--steps 0"),
        ({"seed": 10**30}, "--seed"),
        ({"weights": [float("nan")]}, "--weight"),
        ({"devices": 10**6}, "--devices"),
        ({"workers": -1}, "--workers -1"),
        ({"nodes": 2}, "torchrun or Slurm"),
        ({"val": "val"}, "should be lists"),
        ({"settings": {"model.batch_size": 0}}, "model.batch_size"),
        ({"settings": {"model.xyz": 1}}, "crnn has batch_size"),
        ({"settings": {"model.hidden": 10**9}}, "model.hidden"),
        ({"settings": {"model.learning_rate": -1}}, "model.learning_rate"),
    ],
)
def test_a_wrong_option_is_named_and_leaves_no_folder(options, message, digits, tmp_path):
    with pytest.raises(SynthgenError, match=message):
        train("crnn", [digits[0] / "val"], tmp_path / "run", **{"steps": 2} | options)
    assert not (tmp_path / "run").exists()


def test_data_that_is_no_use_is_refused(digits, tmp_path):
    (sample,) = draw(1)
    write_lmdb([replace(sample, label="")], tmp_path / "blank", "words")
    write_lmdb([replace(sample, encoded=b"broken")], tmp_path / "broken", "words")
    with pytest.raises(SynthgenError, match="the label is empty"):
        train("crnn", [tmp_path / "blank"], tmp_path / "run", steps=2)
    with pytest.raises(SynthgenError, match="broken: holds no sample"):
        train("crnn", [digits[0] / "val"], tmp_path / "run", val=[tmp_path / "broken"], steps=2)
    assert not (tmp_path / "run").exists()
    with pytest.raises(SynthgenError, match="broken: holds no sample"):
        evaluate("crnn", tmp_path / "broken")


def test_options_that_would_do_nothing_are_refused(digits, tmp_path):
    run, val = digits[0] / "run", digits[0] / "val"
    (tmp_path / "words.txt").write_text("letters")
    for model, options, message in (
        (run, {"lexicon": tmp_path / "words.txt"}, "spell none of its words"),
        (run, {"lexicon": tmp_path / "missing"}, "missing: No such file"),
        (run, {"protocol": "msra"}, "is for detectors"),
        ("east", {"lexicon": tmp_path / "words.txt"}, "add --reader"),
        ("east", {"reader": "crnn"}, "--reader scores scenes"),
    ):
        with pytest.raises(SynthgenError, match=message):
            evaluate(model, val, **options)
    with pytest.raises(SynthgenError, match="height x width x RGB"):
        Reader().read(np.zeros((40, 40), np.uint8))


def test_a_diverged_run_stops_before_it_saves(digits, tmp_path):
    settings = TINY | {"model.learning_rate": 1e30}
    with pytest.raises(SynthgenError, match="diverged"):
        train("crnn", [digits[0] / "val"], tmp_path, steps=50, settings=settings)
    assert all(weights.isfinite().all() for weights in load_model(tmp_path).parameters())


def test_a_second_run_in_one_folder_is_refused(digits, tmp_path):
    first = RunFolder(tmp_path, Origin())
    first.claim()
    with pytest.raises(SynthgenError, match="another run is writing"):
        train("crnn", [digits[0] / "val"], tmp_path, steps=2, settings=TINY)


def test_slurm_loads_no_pickle_and_a_stop_is_no_success(digits, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_NTASKS", "1")
    (tmp_path / "hpc_ckpt_1.ckpt").write_text("another program's")
    loss = Crnn.loss

    def stopping(*arguments):
        signal.raise_signal(signal.SIGTERM)
        return loss(*arguments)

    monkeypatch.setattr(Crnn, "loss", stopping)
    with pytest.raises(SynthgenError, match="stopped; the same command resumes"):
        train("crnn", [digits[0] / "val"], "run", steps=50, settings=TINY)


def test_two_processes_train_and_resume_after_a_kill(digits, tmp_path):
    folder, _ = digits
    command = [
        SYNTHGEN,
        "train",
        "crnn",
        folder / "train",
        "--out",
        tmp_path,
        "--val",
        folder / "val",
    ]
    command += ["--steps", "250", "--devices", "2", *(f"--set={k}={v}" for k, v in TINY.items())]
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1"}

    def tally():
        resume = tmp_path / "resume.safetensors"
        return read_tensors(resume)[1]["tally"] if resume.exists() else {"steps": 0}

    process = subprocess.Popen(command, env=env, start_new_session=True)
    while process.poll() is None and not tally()["steps"]:
        time.sleep(0.1)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert 0 < tally()["steps"] < 250
    lone_task = {"SLURM_NTASKS": "1", "SLURM_NTASKS_PER_NODE": "1", "SLURM_PROCID": "0"}
    printed = subprocess.check_output(command, env=env | lone_task, text=True)
    assert printed.count("250 steps, 8,000 samples") == 1
    assert tally()["best"] > 0.7
    # Each process validated half of the crops.
    assert tally()["scores"]["val"] == evaluate(tmp_path / "last.safetensors", folder / "val")
    steps = [
        int(row.split(",")[0])
        for row in (tmp_path / "metrics.csv").read_text().split()
        if ",loss," in row
    ]
    assert steps == sorted(set(steps)) and (len(steps), steps[-1]) == (200, 250)


def test_the_charset_comes_from_the_data_and_drops_are_counted(tmp_path):
    good = draw(30, corpus(tmp_path, "Việt", "phở"))
    squeezed = cv2.imencode(".png", cv2.resize(good[0].image, (100, 32)))[1].tobytes()
    odd = [
        replace(good[0], encoded=squeezed, label=label, words=[])
        for label in ("", "a" * 20, "a" * 400)
    ]
    write_lmdb([*good, *odd, replace(good[0], encoded=b"broken")], tmp_path / "data", "words")
    tally = train("crnn", [tmp_path / "data"], tmp_path / "run", minutes=0.03, settings=TINY)
    assert set(load_model(tmp_path / "run").config.charset) == set("Việtphởa")
    assert tally.dropped.keys() == {"the label is empty", "the label is too long", "unreadable"}
    losses = [row for row in (tmp_path / "run/metrics.csv").read_text().split() if ",loss," in row]
    assert losses and all(float(row.split(",")[2]) < 100 for row in losses)


def test_twenty_repeated_letters_are_given_room(tmp_path):
    (sample,) = draw(1, corpus(tmp_path, "a" * 20) | {"words.height": 32, "words.width": 400})
    squeezed = cv2.imencode(".png", cv2.resize(sample.image, (100, 32)))[1].tobytes()
    write_lmdb([replace(sample, encoded=squeezed, words=[])], tmp_path / "data", "words")
    mixture = Mixture.open([tmp_path / "data"], [], "words", {}, 0)
    config = Crnn.presets["small"].fitted_to(mixture)
    batch = next(config.batches(mixture, Rng(0), Counter()))
    assert batch["images"].shape[2] >= 39 * config.stride
    assert 0 < Crnn(config).loss(batch, 0).item() < 100


def test_vertical_and_right_to_left_text_are_read_in_logical_order(tmp_path):
    labels = ["שלום 25", "25 שלום", "עולם 52", "北京出口", "出口北京", "京北口出"]
    settings = EASY | corpus(tmp_path, *labels) | {"words.vertical": 1, "words.rotated": 0}
    synthgen.words(tmp_path / "data", 600, settings=settings, seed=0)
    synthgen.words(tmp_path / "val", 60, settings=settings, seed=1)
    train("crnn", [tmp_path / "data"], tmp_path / "run", steps=200, settings=TINY)
    assert evaluate(tmp_path / "run", tmp_path / "val")["exact_accuracy"] > 0.8
    assert to_visual("سعر 25") == "25 رعس"
    assert all(to_logical(to_visual(text)) == text for text in ("مَدْرَسَة", "سعر 25 (iPhone) جديد"))


def test_the_sampled_softmax_of_a_large_charset_estimates_the_full_one():
    charset = "".join(map(chr, range(0x4E00, 0x4E00 + 6500)))
    torch.manual_seed(0)
    model = Crnn(Crnn.presets["small-cjk"].model_copy(update={"charset": charset}))
    images, classes = (
        torch.randint(256, (2, 32, 96), dtype=torch.uint8),
        torch.tensor([6500, 7, 3000]),
    )
    batch = {"images": images, "classes": classes, "lengths": torch.tensor([2, 1])}
    batch["anchors"] = torch.zeros((0, 3), dtype=torch.long)
    full = (
        torch.nn.functional.ctc_loss(model(images), classes, [12, 12], [2, 1], reduction="sum") / 3
    )
    assert model.loss(batch, 1).item() == pytest.approx(full.item(), rel=0.01)


def test_sets_are_mixed_by_weight(tmp_path):
    for name in "ab":
        synthgen.words(tmp_path / name, 5, settings=corpus(tmp_path, name), seed=0)
    samples = Mixture.open([tmp_path / "a", tmp_path / "b"], [3, 1], "words", {}, 0).samples(
        Rng(0), Counter()
    )
    assert sum(next(samples).label == "a" for _ in range(1000)) == pytest.approx(750, abs=50)


def label_of(sample):
    return sample.label


def test_the_stream_repeats_nothing_across_workers_and_ranks(tmp_path):
    lines = [f"w{number}" for number in range(1100)]
    settings, seen = corpus(tmp_path, *lines) | {"text.once": True}, []
    for rank, workers in ((0, 2), (1, 0)):
        torch.distributed.init_process_group("fake", rank=rank, world_size=2, store=FakeStore())
        stream = SampleStream(settings=settings, transform=label_of, seed=0)
        torch.distributed.destroy_process_group()
        seen += DataLoader(
            stream, None, num_workers=workers, multiprocessing_context="spawn" if workers else None
        )
    assert sorted(seen) == sorted(lines)


def test_a_pickle_is_never_opened(tmp_path):
    torch.save({"weights": torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(SynthgenError, match="not a model that synthgen saved"):
        load_model(tmp_path / "model.safetensors")


@pytest.mark.parametrize("about", [{}, {"format": 1}, {"format": 1, "method": "crnn", "config": 3}])
def test_a_damaged_model_is_named(about, tmp_path):
    write_tensors(tmp_path / "model.safetensors", {}, about)
    with pytest.raises(SynthgenError, match=r"model\.safetensors: "):
        load_model(tmp_path / "model.safetensors")


def test_characters_get_the_places_at_which_ctc_reads_them():
    for text in ("Exit 25", "שלום 25 Tel", "سعر 25 جديد"):
        shown = sorted(places(text), key=lambda pair: pair[1])
        assert "".join(cluster.text for cluster, _ in shown) == to_visual(text).replace(" ", "")


@pytest.mark.parametrize("settings", [{"words.curved": 1}, {"words.rotation": [30, 40]}])
def test_rares_own_targets_straighten_a_crop(settings, tmp_path):
    """Its letters, seen through the spline, lie level and where the attention is told to look."""
    config = Rare.presets["small"].changed({"charset": "ABCDEFGH"})
    straightener, misses = Rare(config).straightener, []
    for sample in draw(12, corpus(tmp_path, "ABCDEFGH") | {"words.rotated": 1} | settings):
        example = config.example(sample)
        height, width = example.pixels.shape
        places = torch.meshgrid(
            *((torch.arange(n) + 0.5) / n for n in (width, height)), indexing="xy"
        )
        points = torch.from_numpy(example.outline).float()[None]
        sources = straightener(torch.stack(places)[None], points)[0].permute(1, 2, 0).numpy()
        sources = sources * (sample.width, sample.height)
        for char, centre in zip(sample.words[0].chars, example.centres, strict=True):
            seen = sources[16, int(centre * sources.shape[1])]
            size = np.linalg.norm(char.quad[3] - char.quad[0])
            misses.append(np.linalg.norm(seen - char.quad.mean(axis=0)) / size)
    assert np.median(misses) < 0.1 and np.quantile(misses, 0.9) < 0.3


def test_rare_learns_without_boxes_and_takes_a_lexicon(tmp_path):
    data = write_toys((replace(s, words=[]) for s in toy_crops(200)), tmp_path / "data", "words")
    train("rare", [data], tmp_path / "run", steps=150, settings=TINY | {"model.batch_size": 8})
    model, samples = load_model(tmp_path / "run"), list(toy_crops(30, seed=1))
    assert model.evaluate(samples, "words")["word_accuracy"] > 0.8
    lexicon = [sample.label for sample in samples]
    assert model.evaluate(samples, "words", lexicon=lexicon)["word_accuracy"] > 0.8
    assert {text for text, _ in model.read(list(map(grey, samples)), ["000"])} == {"000"}
