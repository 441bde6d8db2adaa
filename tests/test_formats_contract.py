"""What every export owes: each format is read back here by its own reader's rules."""

import errno
import json
import pickle
import re
import tarfile

import cv2
import lmdb
import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.io import loadmat

from synthgen.cli.formats import READ
from synthgen.cli.formats import WRITTEN as WRITTEN_HELP
from synthgen.datasets.exporting import export
from synthgen.datasets.formats.table import FORMATS, READINGS, WRITTEN
from synthgen.datasets.reading import open_data
from synthgen.datasets.store.folder import Store
from synthgen.errors import SynthgenError
from synthgen.inspection.checking import check
from tests.labelled import awkward_crops, awkward_scenes, boxes, crop, stored

# Each reader yields (image bytes, label or None, [(text, points)] or None).


def rows(path):
    text = path.read_bytes().decode()
    assert not text.startswith("\ufeff") and "\r" not in text
    return text.split("\n")[:-1]


def load(path):
    return json.loads(path.read_bytes())


def same_pixels(encoded, sample):
    return np.array_equal(
        cv2.imdecode(np.frombuffer(encoded, np.uint8), 1)[..., ::-1], sample.image
    )


def meta_boxes(meta):
    return [(word["text"], word["quad"]) for word in meta["words"]]


def points(flat):
    return np.reshape(flat, (-1, 2)).tolist()


def read_folder(out):
    listed = list(map(json.loads, rows(out / "metadata.jsonl")))
    if (out / "labels.tsv").exists():
        assert rows(out / "labels.tsv") == [f"{r['file_name']}\t{r['label']}" for r in listed]
    for row in listed:
        yield (
            (out / row["file_name"]).read_bytes(),
            row["label"],
            meta_boxes(json.loads(row["meta"])),
        )


def read_paddleocr(out):
    for path, label in (row.split("\t") for row in rows(out / "labels.txt")):
        if (out / "dict.txt").exists():
            assert set(label) <= {" ", *rows(out / "dict.txt")}
            yield (out / path).read_bytes(), label, None
        else:
            found = [(box["transcription"], box["points"]) for box in json.loads(label)]
            yield (out / path).read_bytes(), None, found


def read_mmocr(out):
    listing = load(out / "labels.json")
    for entry in listing["data_list"]:
        image, instances = (out / entry["img_path"]).read_bytes(), entry["instances"]
        if listing["metainfo"]["task_name"] == "textrecog":
            yield image, instances[0]["text"], None
        else:
            yield image, None, [(each["text"], points(each["polygon"])) for each in instances]


def read_doctr(out):
    for name, label in load(out / "labels.json").items():
        image = (out / "images" / name).read_bytes()
        if isinstance(label, str):
            yield image, label, None
        else:
            yield image, None, list(zip(label["labels"], label["polygons"], strict=True))


def read_easyocr(out):
    header, *lines = rows(out / "labels.csv")
    assert header == "filename,words" and all(path.is_file() for path in out.iterdir())
    for name, label in (line.split(",", 1) for line in lines):
        yield (out / name).read_bytes(), label, None


def read_tesseract(out):
    for path in sorted(out.glob("*.gt.txt")):
        (label,) = rows(path)
        yield (out / path.name.replace(".gt.txt", ".png")).read_bytes(), label, None


def read_icdar(out):
    for path in sorted(out.glob("gt_img_*.txt"), key=lambda path: int(path.stem[7:])):
        found = []
        for *numbers, text in (row.split(",", 8) for row in rows(path)):
            if quoted := re.match(r'^\s*"(.*)"\s*$', text):
                text = quoted[1].replace("\\\\", "\\").replace('\\"', '"')
            found.append((text, points(list(map(int, numbers)))))
        yield (out / f"{path.stem[3:]}.jpg").read_bytes(), None, found


def read_coco(out):
    listing = load(out / "annotations.json")
    assert len({each["id"] for each in listing["annotations"]}) == len(listing["annotations"])
    for image in listing["images"]:
        own = [each for each in listing["annotations"] if each["image_id"] == image["id"]]
        found = [(each["text"], points(each["segmentation"][0])) for each in own]
        for each, (_, polygon) in zip(own, found, strict=True):
            assert each["bbox"] == [*np.min(polygon, 0), *np.ptp(polygon, 0)] and each["area"] > 0
        yield (out / image["file_name"]).read_bytes(), None, found


def read_synthtext(out):
    mat = loadmat(out / "gt.mat")
    columns = (mat[key][0] for key in ("imnames", "txt", "wordBB", "charBB"))
    for name, blocks, words, chars in zip(*columns, strict=True):
        texts = " ".join(blocks).split()
        assert chars.shape == (2, 4, len("".join(texts)))
        yield (out / name[0]).read_bytes(), None, list(zip(texts, words.T.tolist(), strict=True))


def read_parquet(out):
    for row in pq.read_table(out / "data/train-00000-of-00001.parquet").to_pylist():
        yield row["image"]["bytes"], row["label"], meta_boxes(json.loads(row["meta"]))


def read_webdataset(out):
    with tarfile.open(out / "train-000000.tar") as tar:
        members = [tar.extractfile(member).read() for member in tar]
    for image, label, meta in zip(members[::3], members[1::3], members[2::3], strict=True):
        yield image, label.decode(), meta_boxes(json.loads(meta))


def read_lmdb(out):
    assert all(path.is_file() for path in out.iterdir())
    with lmdb.open(str(out), readonly=True, lock=False) as env, env.begin() as txn:
        for number in range(1, int(txn.get(b"num-samples")) + 1):
            keys = (b"image", b"label", b"meta")
            image, label, meta = (txn.get(b"%s-%09d" % (key, number)) for key in keys)
            yield image, label.decode(), meta_boxes(json.loads(meta))


@pytest.fixture(params=WRITTEN)
def format(request):
    return request.param


@pytest.fixture
def crops(tmp_path):
    return stored(tmp_path / "crops", awkward_crops(), "words")


@pytest.mark.parametrize(("kind", "make"), [("words", awkward_crops), ("scenes", awkward_scenes)])
def test_images_labels_and_boxes_arrive_exactly(tmp_path, format, kind, make):
    samples, out = make(), tmp_path / "out"
    data = stored(tmp_path / "data", samples, kind)
    if kind == "scenes" and not WRITTEN[format].takes_scenes:
        with pytest.raises(SynthgenError, match="--crops"):
            export(data, out, format)
        return
    result = export(data, out, format)
    assert (result.count, result.left_out) == (len(samples), {})
    for sample, (image, label, found) in zip(
        samples, globals()[f"read_{format}"](out), strict=True
    ):
        assert image == sample.encoded or (format == "tesseract" and same_pixels(image, sample))
        assert label in (None, sample.label) and found in (None, boxes(sample.words))
    assert all(re.fullmatch(r"[a-z0-9_.-]+", path.name) for path in out.rglob("*"))


@pytest.mark.parametrize("label", ["a\tb", "a\nb", "a\rb", "a\u2028b", " a", ""])
def test_a_label_is_exact_or_its_sample_is_counted_as_left_out(tmp_path, format, label):
    odd = crop("x")
    odd.label, odd.words = label, []
    result = export(stored(tmp_path / "data", [crop("ok"), odd], "words"), tmp_path / "out", format)
    read = list(globals()[f"read_{format}"](tmp_path / "out"))
    assert len(read) == result.count == 2 - result.left_out.total()
    for _, text, found in read[1:]:
        assert (found[0][0] if text is None else text) == label


WHOLE = ("lmdb", "folder", "parquet", "webdataset")


@pytest.mark.parametrize(("kind", "make"), [("words", awkward_crops), ("scenes", awkward_scenes)])
def test_every_format_makes_the_round_trip(tmp_path, format, kind, make):
    if kind == "scenes" and not WRITTEN[format].takes_scenes:
        return
    samples = make()
    samples[0].mask = np.eye(samples[0].height, samples[0].width, dtype=np.uint8)
    out = export(stored(tmp_path / "data", samples, kind), tmp_path / "out", format).out
    again = open_data(out)
    assert again.kind == ("scenes" if format in ("icdar", "coco", "synthtext") else kind)
    assert check(out).ok and not again.warnings and len(open_data(out, format=format)) == len(again)
    for before, after in zip(samples, pickle.loads(pickle.dumps(again)), strict=True):
        assert same_pixels(after.encoded, before)
        assert after.label == before.label or again.kind != kind
        if again.kind == "scenes":
            assert boxes(after.words) == boxes(before.words)
        if format in WHOLE:
            assert after.to_record() == before.to_record()


@pytest.mark.parametrize(
    "labels",
    [
        ['"1,000"'],
        ['"a""b"', "c"],
        ['"x"', '"y"'],
        ["1,000", "2,000"],
        ["Latin,x"],
        ["0,a"],
        ["007"],
    ],
)
def test_labels_that_look_like_another_form_come_back(tmp_path, format, labels):
    data = stored(tmp_path / "data", list(map(crop, labels)), "words")
    assert [s.label for s in open_data(export(data, tmp_path / "out", format).out)] == labels


def test_each_side_of_a_split_opens_and_the_two_together_do_not(crops, tmp_path, format):
    out = export(crops, tmp_path / "out", format, val=0.2).out
    sides = {
        "paddleocr": ("train.txt", "val.txt"),
        "parquet": ("data/train-*", "data/validation-*"),
        "webdataset": ("train-*", "val-*"),
    }.get(format, ("train", "val"))
    assert [len(open_data(out / side)) for side in sides] == [15, 4]
    with pytest.raises(SynthgenError, match="give one"):
        open_data(out)


def test_a_split_has_two_sides(crops, tmp_path, format):
    result = export(crops, tmp_path / "out", format, val=0.2)
    assert result.parts == {"train": 15, "val": 4}
    names = " ".join(str(path.relative_to(tmp_path)) for path in (tmp_path / "out").rglob("*"))
    assert "train" in names and "val" in names


def test_an_empty_folder_is_filled_and_any_other_is_left_alone(crops, tmp_path, format):
    (out := tmp_path / "out").mkdir()
    export(crops, out, format)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert not list(tmp_path.rglob(".*"))
    for taken in (out, crops, crops / "inside", crops / "data.mdb"):
        with pytest.raises(SynthgenError):
            export(crops, taken, format)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failure_half_way_leaves_nothing(crops, tmp_path, format, failure, monkeypatch):
    def record(store, index, real=Store.record):
        if index == 10:
            raise failure
        return real(store, index)

    monkeypatch.setattr(Store, "record", record)
    with pytest.raises((KeyboardInterrupt, SynthgenError)):
        export(crops, tmp_path / "deep/out", format)
    assert list(tmp_path.iterdir()) == [crops]


def test_the_help_names_every_format():
    assert WRITTEN_HELP.split(", ") == list(WRITTEN)
    assert set(re.split("[ ,.;:]+", READ)) > {*FORMATS, *READINGS}
