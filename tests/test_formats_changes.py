"""What an export changes on the way: splits, painted-out words, curves and several lines."""

import csv
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synthgen
from synthgen import check, export, open_dataset
from synthgen.geometry import corners, fill, project
from synthgen.sample import Background, Line, Sample, Word
from tests.labelled import boxes, crop, scene, stored, word
from tests.test_formats_reading import files
from tests.test_released import RELEASED

Q = "10,10,90,10,90,40,10,40"


def photo(seed, size=(480, 360)):
    coarse = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def jpeg(pixels, quality=90):
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def sides(data, out, **options):
    export(data, out, "lmdb", **options)
    return [{sample.label for sample in open_dataset(out / part)} for part in ("train", "val")]


def foreign_scenes(folder, copy):
    """Twelve photos, each twice, with a word that says which it is."""
    for n in range(12):
        boxes = f"{Q},photo{n}\n20,50,80,50,80,70,20,70,photo{n}"
        images = {f"a{n}.jpg": jpeg(photo(n)), f"b{n}.jpg": copy(photo(n))}
        files(folder, {**images, f"gt_a{n}.txt": boxes, f"gt_b{n}.txt": boxes})
    return folder


@pytest.mark.parametrize(
    "copy", [jpeg, lambda p: jpeg(p, 40), lambda p: jpeg(cv2.resize(p, (300, 225)))]
)
def test_a_split_keeps_the_copies_of_a_photo_together(tmp_path, copy):
    train, val = sides(foreign_scenes(tmp_path / "data", copy), tmp_path / "out", val=0.25)
    assert (len(train), len(val)) == (9, 3) and not train & val


@pytest.mark.parametrize("through", ["lmdb", "folder", "parquet"])
def test_a_later_split_keeps_the_crops_of_a_photo_together(tmp_path, through):
    data = foreign_scenes(tmp_path / "data", jpeg)
    crops = export(data, tmp_path / "crops", through, crops=True).out
    train, val = sides(crops, tmp_path / "out", val=0.25)
    assert (len(train), len(val)) == (9, 3) and not train & val


def test_a_split_keeps_identical_crops_together(tmp_path):
    data = stored(tmp_path / "data", [crop(f"w{n % 12}", n % 12) for n in range(36)], "words")
    train, val = sides(data, tmp_path / "out", val=0.25)
    assert (len(train), len(val)) == (9, 3) and not train & val


def test_a_split_knows_a_background_under_two_names_by_its_pixels(tmp_path):
    scenes = []
    for n in range(24):
        zoom = 1 + n % 5 / 10
        view = np.array(((zoom, 0, -30 * (n % 3)), (0, zoom, -20 * (n % 2)), (0, 0, 1)))
        each = scene([word(f"photo{n // 2}", (10, 10, 90, 40))], size=(400, 300))
        each.encoded = jpeg(cv2.warpPerspective(photo(n // 2), view, (400, 300)))
        each.background = Background(f"{n}.jpg", view)
        scenes.append(each)
    train, val = sides(stored(tmp_path / "data", scenes, "scenes"), tmp_path / "out", val=0.25)
    assert (len(train), len(val)) == (9, 3) and not train & val


def test_a_fixed_camera_s_pictures_can_still_be_split(tmp_path):
    for n in range(8):
        picture = photo(0)
        picture[100:180, 100:260] = photo(n + 1, (160, 80))
        files(tmp_path / "data", {f"{n}.jpg": jpeg(picture), f"gt_{n}.txt": f"{Q},{n}"})
    assert list(map(len, sides(tmp_path / "data", tmp_path / "out", val=0.25))) == [6, 2]


@pytest.mark.parametrize("format", ["doctr", "synthtext"])
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_ignored_words_are_painted_out_where_they_cannot_be_marked(tmp_path, format, suffix):
    pixels = np.full((240, 320, 3), 200, np.uint8)
    for y in (40, 72):
        cv2.putText(pixels, "WORD", (12, y), 0, 1, (0, 0, 0), 3)
    sample = scene([word("WORD", (10, 14, 110, 46)), Word("", corners((10, 44, 110, 76)), True)])
    sample.encoded = cv2.imencode(suffix, pixels)[1].tobytes()
    out = export(stored(tmp_path / "data", [sample], "scenes"), tmp_path / "out", format).out
    after = cv2.imread(str(next(out.glob("images/*")))).astype(int)
    assert abs(after[48:] - 200).max() < 12 and abs(after[:46] - pixels[:46]).mean() < 1


@pytest.mark.parametrize("labels", [["059540", "007"], ["1.50", "-3", "1e5"], ["True", "false"]])
def test_easyocr_s_column_cannot_be_taken_for_numbers(tmp_path, labels):
    """tests/readers/ loads such a list with pandas, as the trainer does."""
    data = stored(tmp_path / "data", list(map(crop, labels)), "words")
    out = export(data, tmp_path / "out", "easyocr").out
    rows = list(csv.DictReader((out / "labels.csv").read_text().splitlines()))
    assert [row["words"] for row in rows] == [*labels, ""]
    assert np.ptp(cv2.imread(str(out / rows[-1]["filename"]))) == 0
    assert [sample.label for sample in open_dataset(out)] == labels


def arc(points, degrees, turn=0.0):
    """Round the top of a circle."""
    angles = np.radians(np.linspace(-degrees / 2, degrees / 2, points // 2) + turn)
    spokes = np.stack((np.sin(angles), -np.cos(angles)), axis=1)
    return (np.vstack((90 * spokes, 65 * spokes[::-1])) + (160, 120)).round()


@given(
    st.integers(5, 24),
    st.sampled_from([60, 180, 270, 355]),
    st.integers(-180, 180),
    st.sampled_from(["RING", "2024", "12,345,678", "1,2,a"]),
)
def test_an_arc_goes_through_icdar_and_is_cut_the_right_way_up(
    tmp_path_factory, half, degrees, turn, text
):
    folder, polygon = tmp_path_factory.mktemp("arc"), arc(2 * half, degrees, turn)
    words = [Word(text, corners((70, 30, 250, 210)), polygon=polygon), word("1,5", (2, 2, 30, 12))]
    data = stored(folder / "data", [scene(words)], "scenes")
    out = export(data, folder / "icdar", "icdar", polygons=True).out
    curved, straight = open_dataset(out)[0].words
    assert (curved.text, curved.polygon.tolist()) == (text, polygon.tolist())
    assert boxes([straight]) == boxes(words[1:]) and straight.polygon is None
    (x, y) = curved.quad[1] - curved.quad[0]
    assert math.cos(math.atan2(y, x) - math.radians(turn)) > 0.99
    cut = open_dataset(export(out, folder / "crops", "lmdb", crops=True).out)[0]
    assert np.allclose(cut.words[0].polygon, project(cut.background.to_image, polygon), atol=0.3)


def plate():
    rows = [
        word("京A", (30, 4, 70, 26)),
        word("12", (4, 32, 44, 60)),
        word("345", (50, 32, 96, 60)),
    ]
    rows[1].line = rows[2].line = 1
    lines = [Line("京A", rows[0].quad), Line("12 345", corners((4, 32, 96, 60)))]
    mask = fill((100, 64), rows[2].quad)
    encoded = cv2.imencode(".png", mask)[1].tobytes()
    return Sample(encoded, "京A\n12 345", 100, 64, lines, rows, mask=mask)


@pytest.mark.parametrize("format", ["lmdb", "paddleocr"])
@pytest.mark.parametrize(
    ("how", "labels"),
    [
        ("join", ["one", "京A12 345", "nobox"]),
        ("space", ["one", "京A 12 345", "no box"]),
        ("split", ["one", "京A", "12 345"]),
    ],
)
def test_crops_of_several_lines(tmp_path, format, how, labels):
    boxless = Sample(crop("x").encoded, "no\nbox", 96, 32)
    data = stored(tmp_path / "data", [crop("one"), plate(), boxless], "words")
    result = export(data, tmp_path / "out", format, multiline=how)
    crops = open_dataset(result.out)
    assert [each.label for each in crops] == labels and check(result.out).ok
    assert result.left_out.total() == (2 if how == "split" else 0)
    if how != "split":
        assert crops[1].encoded == plate().encoded
    elif format == "lmdb":
        lower = crops[2]
        ink = fill((lower.width, lower.height), lower.words[1].quad).astype(int)
        assert abs(lower.image[..., 0] - ink).mean() < 5 and not crops[1].image.any()


def test_a_label_corrected_in_an_exported_list_is_the_one_read(tmp_path):
    data = stored(tmp_path / "data", [crop("ab"), crop("cd")], "words")
    out = export(data, tmp_path / "out", "folder").out
    files(out, {"labels.tsv": (out / "labels.tsv").read_text().replace("cd", "ef")})
    assert [(s.label, len(s.words)) for s in open_dataset(out)] == [("ab", 1), ("ef", 0)]


@pytest.mark.parametrize("kind", ["words", "scenes"])
def test_a_tar_that_does_not_say_its_kind_shows_it(tmp_path, kind):
    """As 0.2.0 exported them."""
    released = synthgen.open_dataset(RELEASED / "0.2.0" / kind)
    (tar,) = export(released.path, tmp_path / "out", "webdataset").out.iterdir()
    tar.write_bytes(tar.read_bytes()[1024:])
    assert open_dataset(tar).kind == kind
