import json
import multiprocessing
import os
import unicodedata
import zipfile
from functools import partial
from pathlib import Path

import h5py
import lmdb
import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import synthgen
from synthgen.datasets.exporting import export
from synthgen.datasets.formats.icdar import read_boxes
from synthgen.datasets.formats.matreader import read_variables
from synthgen.datasets.reading import open_data
from synthgen.datasets.synthtext_backgrounds import unpack_synthtext_backgrounds
from synthgen.errors import SynthgenError
from synthgen.inspection.checking import check
from synthgen.photos import find_photos
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analyze import analyze_photos, load_surfaces
from tests.labelled import awkward_crops, boxes, crop, picture, scene, stored, word

QUAD = [[10, 5], [60, 5], [60, 25], [10, 25]]
JPEG = picture()
NFC = partial(unicodedata.normalize, "NFC")


def files(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def foreign_lmdb(folder, pairs, first=1, count=None):
    with lmdb.open(str(folder)) as env, env.begin(write=True) as txn:
        txn.put(b"num-samples", count or b"%d" % len(pairs))
        for number, (image, label) in enumerate(pairs, first):
            txn.put(b"image-%09d" % number, image)
            txn.put(b"label-%09d" % number, label)
    return folder


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "\n \n"),
        lambda text: text.rstrip("\n"),
    ],
)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labels.tsv", "a.jpg\t1,000\n"),
        ("rec_gt_train.txt", "a.jpg\t1,000\t96\t32\n"),
        ("gt_train.txt", f'a.jpg\t[{{"transcription": "1,000", "points": {QUAD}}}]\n'),
        ("gt_a.txt", "10,5,60,5,60,25,10,25,1,000\n"),
        ("gt_a.txt", '10, 5, 60, 25, "1,000"\n'),
        ("gt/gt_a.txt", '10 5 60 25 "1,000"\n'),
    ],
)
def test_text_files_read_the_same_however_they_were_saved(tmp_path, name, text, resave):
    contents = {name: resave(text), "a.jpg": JPEG, "notes.txt": "Read me", "._gt_a.txt": "\0"}
    nested = {f"set/{key}": content for key, content in contents.items()}
    for path in (files(tmp_path / "set", contents), zipped(tmp_path / "set.zip", nested)):
        data = open_data(path)
        (sample,) = data
        assert (data.name(0), data.label(0), data.header) == ("a", "1,000", {})
        assert (sample.label, sample.encoded, sample.width) == ("1,000", JPEG, 96)
        assert boxes(sample.words) == ([("1,000", QUAD)] if data.kind == "scenes" else [])


def test_boxes_are_read_with_no_images(tmp_path):
    truth = {
        "gt_img_10.txt": "10,5,60,5,60,25,10,25,###\n10,5,60,5,60,25,10,25,*",
        "gt_img_2.txt": "",
    }
    found = read_boxes(files(tmp_path / "truth", truth))
    assert list(found) == ["img_2", "img_10"] and found["img_2"] == []
    assert [(w.text, w.ignore) for w in found["img_10"]] == [("", True), ("*", False)]
    results = {"res_img_1.txt": "10, 5, 60, 5, 60, 25, 10, 25\r\n10.0,5,60,25\r\n"}
    assert boxes(read_boxes(zipped(tmp_path / "r.zip", results))["img_1"]) == [("", QUAD)] * 2


def test_character_boxes_give_a_crop_one_word(tmp_path):
    chars = json.dumps({"a.jpg": [[10, 5, 50, 20], [60, 5, 9, 20]]})
    files(tmp_path, {"labels.tsv": "a.jpg\ta b", "a.jpg": JPEG, "char_boxes.json": chars})
    (whole,) = open_data(tmp_path)[0].words
    assert (whole.text, whole.quad[2].tolist()) == ("a b", [96, 32])
    assert boxes(whole.chars)[0] == ("a", QUAD) and whole.chars[1].text == "b"


def test_ppocrlabel_paths_start_with_the_folder(tmp_path):
    row = f'shop/a.jpg\t[{{"transcription": "*", "points": {QUAD}, "difficult": false}}]'
    data = open_data(files(tmp_path / "shop", {"Label.txt": row, "a.jpg": JPEG}) / "Label.txt")
    assert data[0].words[0].ignore


@pytest.mark.parametrize("packed", [False, True])
def test_gt_mat_as_synthtext_published_it(tmp_path, packed):
    def cells(value):
        row = np.empty((1, 1), object)
        row[0, 0] = value
        return row

    lone = np.array(QUAD, np.float32).T
    variables = {
        "imnames": ["1/a.jpg"],
        "txt": ["  ab\n "],
        "wordBB": lone,
        "charBB": np.dstack([lone, lone + 1]),
    }
    in_cells = {key: cells(np.array(value)) for key, value in variables.items()}
    savemat(tmp_path / "gt.mat", {"note": 1.5, **in_cells}, do_compression=packed)
    (sample,) = open_data(files(tmp_path, {"1/a.jpg": JPEG}))
    assert boxes(sample.words) == [("ab", QUAD)] and len(sample.words[0].chars) == 2


def test_matlab_s_own_files_read_as_scipy_reads_them():
    folder = Path(scipy.io.matlab.__file__).with_name("tests") / "data"
    paths = [
        *folder.glob("testcell_[67]*_GLNX86.mat"),
        *folder.glob("teststringarray_[67]*_GLNX86.mat"),
    ]
    assert len(paths) >= 4
    for path in paths:
        ((name, ours),) = read_variables(path.read_bytes(), lambda size: None).items()
        theirs = [np.ravel(cell).tolist() for cell in scipy.io.loadmat(path)[name].ravel()]
        if name == "teststringarray":
            theirs = [[row.rstrip()] for (row,) in theirs]
        assert [np.ravel(ours[at]).tolist() for at in range(len(ours))] == theirs


def test_bad_images_fail_one_by_one_and_their_labels_stay_readable(tmp_path):
    names = ["cut.jpg", "text.jpg", "empty.jpg", "gone.jpg", "link.jpg", "pipe.jpg", "n" * 300]
    contents = {"cut.jpg": JPEG[:-400], "text.jpg": "hello", "empty.jpg": "", "good.jpg": JPEG}
    listing = "".join(f"{name}\tx\n" for name in [*names, "good.jpg"])
    folder = files(tmp_path / "set", {"labels.tsv": listing, **contents})
    (folder / "link.jpg").symlink_to(files(tmp_path, {"outside.jpg": JPEG}) / "outside.jpg")
    os.mkfifo(folder / "pipe.jpg")
    data = open_data(folder)
    for index, name in enumerate(names):
        assert data.label(index) == "x"
        with pytest.raises(SynthgenError, match=name):
            data[index]
    assert data[-1].encoded == JPEG


def test_a_foreign_lmdb(tmp_path):
    data = open_data(
        foreign_lmdb(tmp_path, [(JPEG, "phở".encode()), (b"?", b"b"), (JPEG, b"\xff")])
    )
    assert (data.kind, data.header, data.name(1), data.label(1)) == ("words", {}, "2", "b")
    assert (data[0].label, data[0].words, data[0].height) == ("phở", [], 32)
    for index, message in ((1, "sample 2: the image does not"), (2, "sample 3: the label is not")):
        with pytest.raises(SynthgenError, match=message):
            data[index]
    with pytest.raises(IndexError):
        data[3]


def test_an_lmdb_numbered_from_zero_is_a_fault_that_an_export_mends(tmp_path):
    data = foreign_lmdb(tmp_path / "data", [(JPEG, b"a"), (JPEG, b"b")], first=0)
    assert not check(data).ok
    assert [s.label for s in open_data(export(data, tmp_path / "out", "lmdb").out)] == ["a", "b"]


def test_a_damaged_lmdb_is_refused(tmp_path):
    cut = stored(tmp_path / "cut", awkward_crops(), "words")
    os.truncate(cut / "data.mdb", 20_000)
    noise = files(tmp_path / "noise", {"data.mdb": JPEG * 20})
    counts = [foreign_lmdb(tmp_path / n, [], count=n.encode()) for n in ("-1", "x", "999999999")]
    for path in (cut, noise, *counts):
        with pytest.raises(SynthgenError, match=path.name):
            open_data(path)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"labels.tsv": "a.jpg\tx\n\nb.jpg y"}, "labels.tsv, line 3: should be a path, one tab"),
        ({"labels.tsv": "a.jpg\tx\ty"}, "line 1: should be a path, one tab"),
        ({"labels.tsv": b"a.jpg\tx\nb.jpg\t\xb3\xac"}, "line 2: not UTF-8"),
        ({"labels.tsv": "a.jpg\t" + "x" * 1_000_000}, "line 1: over 1,000,000"),
        ({"labels.tsv": "../a.jpg\tx"}, "line 1: .* inside"),
        ({"labels.tsv": "/a.jpg\tx"}, "line 1: .* inside"),
        ({"labels.tsv": "b\\..\\..\\a.jpg\tx"}, "line 1: .* inside"),
        ({"labels.tsv": "a.jpg\tab", "char_boxes.json": '{"a.jpg": [[1,2,3,4]]}'}, "each char"),
        ({"labels.tsv": "a.jpg\tab", "char_boxes.json": "{"}, "not a JSON object"),
        ({"gt_a.txt": "1,2,3,4,5,6,7,x"}, "gt_a.txt, line 1: should be x1"),
        ({"gt_a.txt": "1,2,3,4,5,6,7,nan,x"}, "gt_a.txt, line 1: should be x1"),
        ({"gt_a.txt": "", "a.jpg": JPEG, "a.png": JPEG}, "fits both"),
        ({"train/gt_a.txt": "", "val/gt_a.txt": ""}, "share a name"),
        ({"det.txt": 'a.jpg\t[{"points": []}]'}, "det.txt, line 1: should be a JSON list"),
        ({"train.txt": "a.jpg\tx", "val.txt": "a.jpg\tx"}, "both train.txt and val.txt"),
        ({"gt.mat": JPEG}, "not a MATLAB 5 file"),
        ({"train/data.mdb": ""}, "give one such as .*train"),
        ({"a.jpg": JPEG}, "not a data set"),
    ],
)
def test_bad_input_is_named(tmp_path, contents, message):
    with pytest.raises(SynthgenError, match=message):
        open_data(files(tmp_path, contents))


def test_bad_archives_are_refused(tmp_path):
    with pytest.raises(SynthgenError, match="over 100 times"):
        open_data(zipped(tmp_path / "a.zip", {"gt_a.txt": bytes(20_000_000)}))
    with pytest.raises(SynthgenError, match="not a readable zip"):
        open_data(files(tmp_path, {"b.zip": JPEG}) / "b.zip")


@settings(max_examples=40)
@given(
    st.sampled_from(["icdar", "paddleocr", "synthtext", "coco", "mmocr", "doctr"]),
    st.lists(st.text('"\\,# a1é\u0301𠮷\x85', min_size=1, max_size=6), min_size=1, max_size=3),
)
def test_any_word_comes_back_or_is_counted(tmp_path_factory, format, texts):
    folder = tmp_path_factory.mktemp("trip")
    samples = [scene([word(text, QUAD) for text in each], size=(64, 32)) for each in (["a"], texts)]
    result = export(stored(folder / "data", samples, "scenes"), folder / "out", format)
    if not result.left_out and not result.notes:
        expected = [(NFC(text).strip(), quad) for text, quad in boxes(samples[1].words)]
        assert boxes(open_data(result.out)[1].words) == expected


def read_all(sets, queue):
    queue.put([[(sample.label, sample.encoded) for sample in data] for data in sets])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_data_sets_work_in_worker_processes(tmp_path, method):
    own = stored(tmp_path / "run/shard-0", [crop("a"), crop("b", 1)], "words")
    listed = {"labels.tsv": "a.jpg\ta", "a.jpg": JPEG}
    paths = [own, own.parent, foreign_lmdb(tmp_path / "foreign", [(JPEG, b"a")])]
    paths += [files(tmp_path / "tsv", listed), zipped(tmp_path / "tsv.zip", listed)]
    sets = list(map(open_data, [*paths, export(own, tmp_path / "mat", "synthtext").out]))
    context = multiprocessing.get_context(method)
    read_all(sets, queue := context.Queue())
    expected = queue.get()
    worker = context.Process(target=read_all, args=(sets, queue))
    worker.start()
    assert queue.get(timeout=120) == expected
    worker.join()


def synthtext_h5(path, name):
    """A wall that slopes away, in two regions, beside an unlisted one."""
    regions = np.ones((150, 200), np.float32)
    regions[:, 80:], regions[:, 160:] = 2, 3
    distances = np.tile(1 / np.linspace(0.5, 0.3, 200), (150, 1))
    with h5py.File(path, "w") as file:
        file[f"image/{name}"] = np.full((300, 400, 3), 128, np.uint8)
        file[f"depth/{name}"] = np.stack([distances.T * 0, distances.T])
        file[f"seg/{name}"] = regions
        file[f"seg/{name}"].attrs["label"] = [1, 2]
    return path


def test_synthtext_backgrounds_are_ready_to_analyse(tmp_path):
    h5 = synthtext_h5(tmp_path / "dset.h5", "..\\hiking_125.jpg")
    unpacked = unpack_synthtext_backgrounds(h5, tmp_path / "cache")
    assert unpack_synthtext_backgrounds(h5, tmp_path / "cache") == unpacked
    (photo,) = find_photos([unpacked.backgrounds])
    own = SurfaceSettings(depth_maps=str(unpacked.depth_maps), masks=str(unpacked.class_masks))
    surfaces = load_surfaces(analyze_photos([photo], own)[0])
    assert photo.size == (200, 150) and len(surfaces.planes) == 2
    assert all(plane.normal[0] > 0.2 for plane in surfaces.planes)


def test_scenes_on_synthtext_s_backgrounds(tmp_path):
    h5 = synthtext_h5(tmp_path / "dset.h5", "wall.jpg")
    settings = {"backgrounds": [h5], "scenes.size": [200, 150], "scenes.zoom": 1}
    synthgen.scenes(tmp_path / "out", 2, settings=settings, seed=0, workers=1)
    assert synthgen.check(tmp_path / "out").ok
    for made in synthgen.open_dataset(tmp_path / "out"):
        assert made.label and made.background.file == "000001-wall_jpg.jpg"


@pytest.mark.parametrize("flaw", ["link", "raw", "missing", "huge", "noise"])
def test_a_bad_h5_is_refused_and_leaves_nothing(tmp_path, flaw):
    h5, other = (synthtext_h5(tmp_path / name, "a.jpg") for name in ("dset.h5", "other.h5"))
    with h5py.File(h5, "a") as file:
        del file["image/a.jpg" if flaw != "missing" else "seg/a.jpg"]
        if flaw == "link":
            file["image/a.jpg"] = h5py.ExternalLink(other, "image/a.jpg")
        elif flaw == "raw":
            file.create_dataset("image/a.jpg", (9, 9, 3), "u1", external=[(str(other), 0, 243)])
        elif flaw == "huge":
            file.create_dataset("image/a.jpg", (99_999, 99_999, 3), "u1", chunks=True)
    if flaw == "noise":
        h5.write_bytes(JPEG)
    with pytest.raises(SynthgenError, match="not SynthText's backgrounds"):
        unpack_synthtext_backgrounds(h5, tmp_path / "cache")
    assert sorted(tmp_path.iterdir()) == [h5, other]
