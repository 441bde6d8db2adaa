"""Each export, loaded by its real reader. run.sh runs this; its name keeps it from plain pytest."""

import json
import logging
import os
import subprocess
import sys
from pathlib import Path

import datasets
import doctr.datasets
import mmengine.dataset
import numpy as np
import openocr  # noqa: F401 (puts its `tools`, `openrec` and `opendet` on the path)
import pandas as pd
import pytest
import webdataset
from openrec.postprocess.ctc_postprocess import BaseRecLabelDecode
from pycocotools.coco import COCO
from tools.data.lmdb_dataset import LMDBDataSet
from tools.data.simple_dataset import SimpleDataSet

import synthgen
from synthgen.datasets.exporting import export
from synthgen.datasets.quads import outline
from synthgen.datasets.relabel import visual_order
from tests.labelled import awkward_crops, awkward_scenes, crop, stored

SETTINGS = {"text.lang": "en,zh,ar,hi", "masks": True}


def made(folder, kind, count, awkward):
    drawn = synthgen.stream(kind, settings=SETTINGS, seed=0)
    samples = [next(drawn) for _ in range(count)]
    for sample in awkward:
        sample.mask = np.zeros((sample.height, sample.width), np.uint8)
    return stored(folder / "data", samples + awkward, kind), samples + awkward


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    return made(tmp_path_factory.mktemp("crops"), "words", 40, awkward_crops())


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return made(tmp_path_factory.mktemp("scenes"), "scenes", 10, awkward_scenes())


@pytest.fixture(params=["crops", "scenes"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def to(tmp_path):
    def run(data, format, **options):
        result = export(data[0], tmp_path / "out", format, **options)
        assert not result.left_out
        return result.out

    return run


def pairs(data, loaded):
    return zip(data[1], (loaded[at] for at in range(len(loaded))), strict=True)


def readable(sample):
    return [word for word in sample.words if not word.ignore]


def same_picture(image, sample):
    return abs(np.asarray(image, int) - sample.image).max() <= 2


def test_doctr_recognition(crops, to):
    out = to(crops, "doctr")
    loaded = doctr.datasets.RecognitionDataset(out / "images", out / "labels.json")
    for sample, row in pairs(crops, loaded):
        assert row.target == sample.label
        assert same_picture(row.image.permute(1, 2, 0) * 255, sample)


def test_doctr_detection(scenes, to):
    out = to(scenes, "doctr")
    loaded = doctr.datasets.DetectionDataset(out / "images", out / "labels.json", use_polygons=True)
    for sample, row in pairs(scenes, loaded):
        quads = row.target["words"] * (sample.width, sample.height)
        assert np.allclose(quads, [word.quad for word in readable(sample)], atol=0.01)


def test_doctr_synthtext(scenes, to, monkeypatch):
    out = to(scenes, "synthtext")
    # In place of downloading the published set.
    monkeypatch.setattr(
        doctr.datasets.datasets.VisionDataset,
        "__init__",
        lambda self, *_, **__: setattr(self, "root", str(out)),
    )
    monkeypatch.setattr(doctr.datasets.SynthText, "SHA256", None)
    parts = [doctr.datasets.SynthText(train, use_polygons=True).data for train in (True, False)]
    for sample, (_, target) in pairs(scenes, parts[0] + parts[1]):
        assert target["labels"] == [word.text for word in readable(sample)]
        assert np.allclose(target["boxes"], [word.quad for word in readable(sample)], atol=0.01)


def test_pycocotools(scenes, to):
    coco = COCO(to(scenes, "coco") / "annotations.json")
    for sample, image in pairs(scenes, coco.loadImgs(coco.getImgIds())):
        found = coco.loadAnns(coco.getAnnIds(image["id"]))
        for word, each in zip(sample.words, found, strict=True):
            assert (each["text"], each["iscrowd"]) == (word.text, word.ignore)
            assert each["segmentation"] == [outline(word).ravel().tolist()]
            assert coco.annToMask(each).sum() == pytest.approx(each["area"], rel=0.15)


@pytest.mark.parametrize("format", ["parquet", "folder"])
def test_hugging_face(either, to, format, tmp_path):
    out = to(either, format)
    builder = (
        {"path": str(out)} if format == "parquet" else {"path": "imagefolder", "data_dir": str(out)}
    )
    loaded = datasets.load_dataset(**builder, split="train", cache_dir=tmp_path / "cache")
    for sample, row in pairs(either, loaded):
        meta = json.loads(row["meta"])
        assert row["label"] == sample.label and same_picture(row["image"], sample)
        assert [word["quad"] for word in meta["words"]] == [w.quad.tolist() for w in sample.words]
        assert np.array_equal(row["mask"], sample.mask)


@pytest.mark.parametrize("format", ["parquet", "webdataset", "folder"])
def test_hugging_face_finds_the_split(crops, to, format, tmp_path):
    loaded = datasets.load_dataset(str(to(crops, format, val=0.2)), cache_dir=tmp_path / "cache")
    assert loaded.num_rows == {"train": 47, "validation": 12}
    column = "txt" if format == "webdataset" else "label"
    labels = [*loaded["train"][column], *loaded["validation"][column]]
    assert sorted(labels) == sorted(sample.label for sample in crops[1])


def test_webdataset(either, to):
    tars = sorted(map(str, to(either, "webdataset").iterdir()))
    loaded = list(webdataset.WebDataset(tars, shardshuffle=False).decode("rgb8"))
    for sample, row in pairs(either, loaded):
        assert row["txt"] == sample.label and same_picture(row["jpg"], sample)
        assert row["json"] == json.loads(sample.to_record().meta)
        assert np.array_equal(row["mask.png"][..., 0], sample.mask)


def open_ocr(reader, out, transforms=(), task="rec"):
    dataset = {"data_dir": str(out), "label_file_list": [str(out / "labels.txt")]}
    loader = {"shuffle": False, "batch_size_per_card": 1}
    config = {"dataset": {**dataset, "transforms": list(transforms)}, "loader": loader}
    return reader({"Global": {}, "Eval": config}, "Eval", logging.getLogger(), task=task)


@pytest.mark.parametrize(
    ("format", "reader"), [("lmdb", LMDBDataSet), ("paddleocr", SimpleDataSet)]
)
def test_openocr_recognition(crops, to, format, reader):
    for sample, row in pairs(crops, open_ocr(reader, to(crops, format))):
        assert (row["label"], row["image"]) == (sample.label, sample.encoded)


def test_openocr_detection(scenes, to):
    loaded = open_ocr(SimpleDataSet, to(scenes, "paddleocr"), [{"DetLabelEncode": None}], "det")
    for sample, row in pairs(scenes, loaded):
        assert row["texts"] == ["###" if word.ignore else word.text for word in sample.words]
        for word, polygon, ignore in zip(
            sample.words, row["polys"], row["ignore_tags"], strict=True
        ):
            assert np.allclose(polygon[: len(outline(word))], outline(word))
            assert ignore == (word.ignore or word.text == "*")


def test_openocr_dictionary_and_right_to_left_decoding(crops, to):
    decoder = BaseRecLabelDecode(str(to(crops, "paddleocr") / "dict.txt"), use_space_char=True)
    assert set(decoder.character) == set("".join(sample.label for sample in crops[1]))
    for label in ("مَدْرَسَة", "مرحبا بكم", "سعر 25 ريال", "غرفة12"):
        assert decoder.pred_reverse(visual_order(label)) == label
    # Its reversal is not the bidi algorithm, as docs/formats.md warns.
    assert decoder.pred_reverse(visual_order("سعر 25")) == "سعر25 "
    assert decoder.pred_reverse(visual_order("٢٥ب")) == "٥٢ب"


def test_mmengine(either, to):
    out = to(either, "mmocr")
    loaded = mmengine.dataset.BaseDataset("labels.json", data_root=str(out))
    for sample, row in pairs(either, loaded):
        assert Path(row["img_path"]).read_bytes() == sample.encoded
        if loaded.metainfo["task_name"] == "textrecog":
            assert row["instances"] == [{"text": sample.label}]
        else:
            found = [(each["text"], each["polygon"], each["ignore"]) for each in row["instances"]]
            assert found == [(w.text, outline(w).ravel().tolist(), w.ignore) for w in sample.words]


def test_pandas_as_the_easyocr_trainer_calls_it(crops, to):
    options = {"sep": "^([^,]+),", "engine": "python", "keep_default_na": False}
    table = pd.read_csv(
        to(crops, "easyocr") / "labels.csv", usecols=["filename", "words"], **options
    )
    assert list(table["words"]) == [sample.label for sample in crops[1]]


def test_pandas_keeps_the_zeros_of_labels_that_are_all_numbers(tmp_path):
    labels = ["059540", "007", "1.50", "1e5"]
    data = stored(tmp_path / "data", list(map(crop, labels)), "words")
    out = export(data, tmp_path / "out", "easyocr").out
    options = {"sep": "^([^,]+),", "engine": "python", "keep_default_na": False}
    table = pd.read_csv(out / "labels.csv", usecols=["filename", "words"], **options)
    assert list(table["words"]) == [*labels, ""]


def test_the_lmdb_release_that_parseq_pins(crops):
    script = """
import json, sys, lmdb
txn = lmdb.open(sys.argv[1], readonly=True, lock=False).begin()
numbers = range(1, int(txn.get(b"num-samples")) + 1)
rows = [[txn.get(b"label-%09d" % n).decode(), txn.get(b"image-%09d" % n).hex()] for n in numbers]
print(json.dumps([lmdb.__version__, rows]))
"""
    environment = os.environ | {"PYTHONPATH": os.environ["OLD_LMDB"]}
    printed = subprocess.check_output([sys.executable, "-c", script, crops[0]], env=environment)
    assert json.loads(printed) == ["1.4.1", [[s.label, s.encoded.hex()] for s in crops[1]]]
