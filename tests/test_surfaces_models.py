"""The real default model, and other architectures tiny and untrained."""

import shutil

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from synthgen.trainers.surfaces import data
from synthgen.trainers.surfaces.evaluate import evaluate
from synthgen.trainers.surfaces.train import train

from synthgen.errors import SynthgenError
from synthgen.photos import BUNDLED, find_photos, load_photo
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analysis import SurfaceClass
from synthgen.surfaces.analyze import analyze_photos, load_surfaces
from synthgen.surfaces.class_names import class_named
from synthgen.surfaces.estimator import HEADS
from synthgen.surfaces.heads import load_heads
from synthgen.surfaces.models import Segmenter
from tests.rooms import render_room

LABELS = dict(enumerate(["wall", "sky", "tree", "grass", "chair"]))


def at(grid, x, y):
    return grid[int(y * grid.shape[0]), int(x * grid.shape[1])]


def analyze(folder, **settings):
    settings = SurfaceSettings(existing_text=False, **settings)
    paths = analyze_photos(find_photos([folder / "photos"]), settings)
    return [load_surfaces(path) for path in paths]


def test_the_default_model_reads_real_photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for name in ("courtyard_180", "friends", "sunset_180", "sunset_270"):
        [photo] = find_photos([BUNDLED / f"scenes/{name}.jpg"])
        Image.fromarray(load_photo(photo)).save(tmp_path / f"photos/{name}.png")
    yard, dogs, villa, quay = analyze(tmp_path)

    for surfaces, x, y, kind in [
        (quay, 0.6, 0.15, SurfaceClass.SKY),
        (quay, 0.9, 0.62, SurfaceClass.WATER),
        (villa, 0.62, 0.27, SurfaceClass.PLANT),
        (dogs, 0.41, 0.3, SurfaceClass.PERSON),
    ]:
        assert (at(surfaces.classes, x, y), at(surfaces.regions, x, y)) == (kind, 0)
    wall, floor = (yard.planes[at(yard.regions, *spot) - 1] for spot in [(0.75, 0.35), (0.3, 0.85)])
    assert (wall.kind, floor.kind) == (SurfaceClass.WALL, SurfaceClass.GROUND)
    assert wall.normal[2] < -0.85
    assert floor.normal[1] < -0.97
    assert yard.up[1] < -0.99
    assert at(yard.depth, 0.3, 0.95) < at(yard.depth, 0.3, 0.7)


def depth_anything(kind):
    encoder = transformers.Dinov2Config(
        hidden_size=16,
        num_hidden_layers=4,
        num_attention_heads=2,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    config = transformers.DepthAnythingConfig(
        backbone_config=encoder,
        reassemble_hidden_size=16,
        neck_hidden_sizes=[8] * 4,
        fusion_hidden_size=8,
        head_hidden_size=4,
        depth_estimation_type=kind,
    )
    model = transformers.DepthAnythingForDepthEstimation(config)
    size = {"height": 56, "width": 56}
    return model, transformers.DPTImageProcessor(
        size=size, keep_aspect_ratio=True, ensure_multiple_of=14
    )


def segformer(labels=LABELS):
    config = transformers.SegformerConfig(
        hidden_sizes=[8] * 4,
        depths=[1] * 4,
        num_attention_heads=[1] * 4,
        decoder_hidden_size=8,
        id2label=labels,
    )
    model = transformers.SegformerForSemanticSegmentation(config)
    return model, transformers.SegformerImageProcessor(size={"height": 64, "width": 64})


def upernet():
    encoder = transformers.ConvNextConfig(
        hidden_sizes=[8] * 4, depths=[1] * 4, out_indices=[1, 2, 3, 4]
    )
    config = transformers.UperNetConfig(
        backbone_config=encoder, hidden_size=8, use_auxiliary_head=False, id2label=LABELS
    )
    return transformers.UperNetForSemanticSegmentation(config), segformer()[1]


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("kind", ["relative", "metric"])
def test_a_depth_model_from_a_folder(kind, tmp_path):
    masks = render_room(size=(160, 120)).write(tmp_path).masks
    render_room(size=(120, 160)).write(tmp_path, "tall")
    model, processor = depth_anything(kind)
    # The output is then 0 everywhere, which as inverse depth is still a wall, not a hole.
    torch.nn.init.zeros_(model.head.conv3.weight)
    folder = saved(tmp_path / "model", model, processor)
    wide, tall = analyze(tmp_path, depth_model=folder, masks=masks)
    assert (wide.regions.shape, tall.regions.shape) == ((240, 320), (320, 240))
    assert wide.planes
    assert np.allclose(wide.depth, 1)


@pytest.mark.parametrize("build", [segformer, upernet])
def test_a_segmenter_from_a_folder(build, tmp_path):
    depth_maps = render_room(size=(160, 120)).write(tmp_path).depth_maps
    model, processor = build()
    # Tree and grass are each less likely than wall, but a plant is likelier.
    for logits, kind in [([9, 0, 0, 0, 0], "WALL"), ([5.3, 0, 5, 5, 0], "PLANT")]:
        model.decode_head.classifier.weight.data[:] = 0
        model.decode_head.classifier.bias.data[:] = torch.tensor(logits)
        folder = saved(tmp_path / "model", model, processor)
        [surfaces] = analyze(tmp_path, segmenter=folder, depth_maps=depth_maps)
        assert (surfaces.classes == SurfaceClass[kind]).all()
        assert bool(surfaces.planes) == (kind == "WALL")


def test_a_model_sees_the_whole_photo_whatever_its_processor_would_crop(tmp_path):
    processor = transformers.MobileNetV2ImageProcessor(
        size={"shortest_edge": 48}, crop_size={"height": 32, "width": 32}
    )
    segmenter = Segmenter(saved(tmp_path, segformer()[0], processor), torch.device("cpu"))
    assert segmenter.inputs([np.zeros((60, 120, 3), np.uint8)])[0].shape == (3, 48, 96)


def test_unusable_models_and_devices_are_named(tmp_path):
    depth_maps = render_room(size=(64, 48)).write(tmp_path).depth_maps
    nameless = saved(tmp_path / "nameless", *segformer({0: "LABEL_0", 1: "LABEL_1"}))
    model, processor = segformer()
    pickled = saved(tmp_path / "pickled", model.config, processor)
    torch.save(model.state_dict(), tmp_path / "pickled/pytorch_model.bin")
    headless = saved(tmp_path / "headless", transformers.SegformerModel(model.config), processor)
    for settings, message in [
        ({"segmenter": headless}, "headless: has no trained head"),
        ({"device": "meta"}, "device: torch cannot use"),
        ({"segmenter": nameless}, "nameless: .*id2label"),
        ({"segmenter": pickled}, "pickled: .*safetensors"),
        ({"segmenter": str(tmp_path / "absent")}, "absent: cannot load"),
        ({"device": "abacus"}, "device: torch cannot use"),
    ]:
        with pytest.raises(SynthgenError, match=message):
            analyze(tmp_path, depth_maps=depth_maps, **settings)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("skyscraper", "WALL"),
        ("sky-other-merged", "SKY"),
        ("building, edifice", "WALL"),
        ("potted plant", "PLANT"),
        ("pool table", "OBJECT"),
        ("swimming pool", "WATER"),
        ("rider", "PERSON"),
        ("Sidewalk", "GROUND"),
        ("car", "VEHICLE"),
        ("traffic sign", "OBJECT"),
        ("wall-brick", "WALL"),
        ("chest of drawers", "OBJECT"),
        *(
            (name, "PERSON")
            for name in ("Torso", "Left-leg", "Upper_Lip", "Upper-clothes", "l_eye")
        ),
        *((name, "UNKNOWN") for name in ("background", "mirror", "mirror-stuff", "lamp", "pizza")),
        *((name, "UNKNOWN") for name in ("food, solid food", "railing", "wall lamp", "guard rail")),
        *((name, "UNKNOWN") for name in ("traffic light", "door handle", "stone", "LeftLeg", "墙")),
    ],
)
def test_class_names(name, kind):
    assert class_named(name) == SurfaceClass[kind]


def test_training_and_scoring_on_miniature_sets(tmp_path, capsys):
    room = render_room(size=(160, 120))
    labels = np.where(room.mask == SurfaceClass.GROUND, 2, 1).astype(np.uint8)
    for source in data.ALLOWED:
        (tmp_path / source).mkdir()
        for name in ("0001", "0125"):
            Image.fromarray(room.photo).save(tmp_path / source / f"{name}.jpg")
            Image.fromarray(labels).save(tmp_path / source / f"{name}.class.png")
            depth = Image.fromarray((room.depth * 1000).astype(np.uint16))
            depth.save(tmp_path / source / f"{name}.depth.png")
    shutil.copy(tmp_path / "nyu/0001.jpg", tmp_path / "nyu/0115.jpg")
    (tmp_path / "stanford/horizons.txt").write_text("0001 160 120 40\n0125 160 120 40\n")

    assert [
        example.path.stem
        for part in data.split(tmp_path)
        for example in part
        if example.source == "nyu"
    ] == ["0001", "0125"]
    forbidden = {path.parent.name: mask for path, mask in data.held_out_forbidden(tmp_path)}
    assert np.array_equal(forbidden["stanford"], labels == 1)
    assert not forbidden["coco"].any()

    train(tmp_path, tmp_path / "heads.safetensors", geometry_steps=12, class_steps=3)
    assert all(w.isfinite().all() for w in load_heads(tmp_path / "heads.safetensors").parameters())
    evaluate(tmp_path, tmp_path / "heads.safetensors")
    assert "nyu: normal error" in capsys.readouterr().out
    assert HEADS.stat().st_size < 3_000_000
