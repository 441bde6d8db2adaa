"""What detectors share, and EAST."""

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, strategies
from synthgen.trainers.detect.base.outlines import level_first
from synthgen.trainers.detect.base.spoiling import spoil
from synthgen.trainers.detect.base.views import TrainingView, truths
from synthgen.trainers.detect.east import East, box_loss, to_offsets, to_rbox
from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.metrics.boxes import score_boxes
from synthgen.trainers.reader import Reader
from synthgen.trainers.registry import load_model
from synthgen.trainers.train import train

import synthgen
from synthgen.errors import SynthgenError
from synthgen.geometry import corners
from synthgen.rng import Rng
from synthgen.sample import Word
from tests.pixels import BARE, draw
from tests.rooms import render_room
from tests.toys import TINY_DETECTOR, toy_scenes, write_toys


def turned(box, degrees, centre=(64, 64)):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return corners(box) @ [[cos, sin], [-sin, cos]] + centre


@given(strategies.floats(-180, 180), strategies.booleans())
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


@pytest.mark.parametrize("preset", ["small", "quick", "paper"])
def test_each_preset_gives_a_quarter_size_map(preset):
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
    synthgen.scenes(tmp_path / "train", 200, settings=settings, seed=0)
    synthgen.scenes(tmp_path / "val", 16, settings=settings, seed=1)
    quick = {"model.side": 128, "model.zoom": 1, "model.scales": [1], "model.batch_size": 4}
    quick["model.threshold"] = 0.7
    train("east", [tmp_path / "train"], tmp_path / "run", steps=120, settings=quick)
    assert evaluate(tmp_path / "run", tmp_path / "val")["f1"] > 0.5


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    """Tiny detectors, each trained when it is first asked for."""
    folder = tmp_path_factory.mktemp("toys")
    for name, count in (("train", 60), ("val", 8)):
        write_toys(toy_scenes(count, seed=count), folder / name, "scenes")

    def trained(method, steps=100, **changes):
        run = folder / f"{method}-{steps}"
        settings = {f"model.{key}": value for key, value in (TINY_DETECTOR | changes).items()}
        train(method, [folder / "train"], run, steps=steps, settings=settings)
        return run

    return trained, folder / "val"


def test_training_stores_a_threshold_unless_one_is_given(toys):
    trained, val = toys
    model = load_model(trained("east"))
    assert model.config.threshold != East.presets["small"].threshold
    assert evaluate(trained("east"), val)["f1"] > 0.85
    model.config = model.config.model_copy(update={"threshold": 1})
    assert model.calibrate({"val": (list(toy_scenes(8, 8)), "scenes")})["val"]["f1"] > 0.85
    assert load_model(trained("east", steps=2, threshold=0.123)).config.threshold == 0.123


def test_pictures_of_any_size_give_in_a_batch_what_they_give_alone(toys):
    model = load_model(toys[0]("east"))
    images = [scene.image for scene in toy_scenes(4, 3)]
    images[1:2] = images[1][:40], np.tile(images[1], (2, 3, 1)), images[1][:1, :1]
    together = model.find(images)
    assert [len(words) for words in together] == [len(model.find([i])[0]) for i in images]
    assert len(together[2]) > 3 * len(together[0]) > 0 == len(together[3])


def test_a_first_stage_keeps_the_words_and_spares_the_empty_ground(toys):
    trained, val = toys
    east, srpn = trained("east"), trained("srpn")
    assert evaluate(east, val, first_stage=srpn)["f1"] > 0.8
    (scene,) = toy_scenes(1, 3)
    photo = cv2.copyMakeBorder(scene.image, 300, 100, 500, 200, cv2.BORDER_REPLICATE)
    detector, first = load_model(east), load_model(srpn)
    assert sum(one.pixels.size for one in first.propose([photo], 1280)[0]) < photo.size / 4
    detector.follow(first)
    moved = [Word("", word.quad + (500, 300)) for word in scene.words]
    assert score_boxes([(moved, detector.find([photo])[0])])["recall"] == 1
    assert detector.find([np.zeros((64, 64, 3), np.uint8)]) == [[]]
    with pytest.raises(SynthgenError, match="should be an srpn model, not east"):
        evaluate(east, val, first_stage=east)


def test_fots_reads_what_it_finds_with_no_recogniser(toys, tmp_path):
    trained, val = toys
    run = trained("fots", 180, reading=[24, 24, 24], hidden=16, columns=12)
    assert evaluate(run, val)["end_to_end_f1"] > 0.6
    (scene,) = toy_scenes(1, 3)
    (tmp_path / "words.txt").write_text(f"{scene.label}\n7777777")
    read = Reader(run, lexicon=tmp_path / "words.txt").read(scene.image)
    assert [word.text for word in read] == scene.label.split()


def test_a_spoiled_view_changes_its_colours_and_keeps_its_text_in_place():
    (scene,), rng = toy_scenes(1), Rng(0)
    for _ in range(30):
        spoiled = spoil(scene.image, rng)
        assert spoiled.shape == scene.image.shape and (spoiled != scene.image).any()
        assert abs(np.corrcoef(spoiled.sum(2).ravel(), scene.image.sum(2).ravel())[0, 1]) > 0.5
