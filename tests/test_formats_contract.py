"""What every export owes: each format is read back here by its own reader's rules."""

import errno
import json
import re
import tarfile

import lmdb
import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.io import loadmat

from synthgen.cli.convert import FORMATS as FORMATS_HELP
from synthgen.datasets.exporting import FORMATS, export
from synthgen.datasets.reading import open_data
from synthgen.datasets.store.folder import Store
from synthgen.errors import SynthgenError
from tests.labelled import AWKWARD, awkward_crops, awkward_scenes, boxes, crop, stored

# Each reader yields (image bytes, label or None, [(text, points)] or None).


def rows(path):
    text = path.read_bytes().decode()
    assert not text.startswith("\ufeff") and "\r" not in text
    return text.split("\n")[:-1]


def load(path):
    return json.loads(path.read_bytes())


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


@pytest.fixture(params=FORMATS)
def format(request):
    return request.param


@pytest.fixture
def crops(tmp_path):
    return stored(tmp_path / "crops", awkward_crops(), "words")


@pytest.mark.parametrize(("kind", "make"), [("words", awkward_crops), ("scenes", awkward_scenes)])
def test_images_labels_and_boxes_arrive_exactly(tmp_path, format, kind, make):
    samples, out = make(), tmp_path / "out"
    data = stored(tmp_path / "data", samples, kind)
    if kind == "scenes" and not FORMATS[format].takes_scenes:
        with pytest.raises(SynthgenError, match="--crops"):
            export(data, out, format)
        return
    result = export(data, out, format)
    assert (result.count, result.left_out) == (len(samples), {})
    for sample, (image, label, found) in zip(
        samples, globals()[f"read_{format}"](out), strict=True
    ):
        assert image == sample.encoded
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


@pytest.mark.parametrize("format", ["folder", "paddleocr", "lmdb"])
def test_exported_crops_open_again(crops, tmp_path, format):
    export(crops, tmp_path / "out", format)
    assert [sample.label for sample in open_data(tmp_path / "out")] == AWKWARD


@pytest.mark.parametrize("format", ["icdar", "paddleocr", "synthtext", "lmdb"])
def test_exported_scenes_open_again(tmp_path, format):
    export(stored(tmp_path / "data", awkward_scenes(), "scenes"), tmp_path / "out", format)
    again = open_data(tmp_path / "out")
    assert again.kind == "scenes"
    assert [boxes(s.words) for s in again] == [boxes(s.words) for s in awkward_scenes()]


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


def test_the_help_names_every_format(format):
    assert format in FORMATS_HELP
