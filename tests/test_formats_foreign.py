"""Other people's data, as their tools and spreadsheets save it."""

import base64
import csv
import io
import json
import math
import tarfile

import numpy as np
import PIL.Image
import PIL.ImageOps
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synthgen
from synthgen import SynthgenError, open_dataset
from tests.labelled import boxes, picture
from tests.test_formats_reading import files

Q = "10,10,90,10,90,40,10,40"
QUAD = [[10, 10], [90, 10], [90, 40], [10, 40]]
ARCH = "10,30,50,10,90,30,90,50,50,30,10,50"
JPEG = picture(120, 60)


@pytest.fixture
def opened(tmp_path):
    def run(contents, *format):
        return open_dataset(files(tmp_path, {"a.jpg": JPEG, "b.jpg": JPEG, **contents}), *format)

    return run


def words(data):
    """Each one's text, or None if it is ignored, and how many points it has."""
    return [
        (None if word.ignore else word.text, 4 if word.polygon is None else len(word.polygon))
        for scene in data
        for word in scene.words
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([f"{Q},Latin,BAKERY", f"{Q},Latin,###"], [("BAKERY", 4), (None, 4)]),
        ([f"{Q},Chinese,1,000", f"{Q},None,###", f"{Q},###"], [("1,000", 4), (None, 4), (None, 4)]),
        (
            [f'{Q},0,"金氏,眼镜"', f'{Q},1,"###"', f'{Q},1,"a"'],
            [("金氏,眼镜", 4), (None, 4), (None, 4)],
        ),
        ([f"{Q},0,shop", f"{Q},0,1989"], [("shop", 4), ("1989", 4)]),
        ([f"{ARCH},BAKERY"], [("BAKERY", 6)]),
        ([f"{ARCH},2024"], [("2024", 6)]),
        (
            [f"{ARCH},Hi, you", f"{ARCH},1,500", f"{Q},1,000"],
            [("Hi, you", 6), ("1,500", 6), ("1,000", 4)],
        ),
        ([f"{ARCH},###", f"{ARCH},12,345,678", f"{Q},a"], [(None, 6), ("12,345,678", 6), ("a", 4)]),
        ([f"{ARCH},5,40,odd"], [("odd", 7)]),
        ([f"{ARCH},####CTW", f"{ARCH},#######"], [("CTW", 6), (None, 6)]),
        (
            [Q.replace(",", "\t") + "\t1,000\t", Q.replace(",", ";") + ';"a;b"'],
            [("1,000", 4), ("a;b", 4)],
        ),
        (['"' + f"{Q},Latin,shop".replace(",", '","') + '"'], [("shop", 4)]),
        ([ARCH, Q, Q, f"{Q},###"], [("", 6), ("", 4), ("", 4), (None, 4)]),
        ([f"{ARCH},0.9", f"{Q},0.8", f"{Q},1"], [("0.9", 6), ("0.8", 4), ("1", 4)]),
        ([ARCH, ARCH], [("", 6), ("", 6)]),
        ([f'{Q},"5"" disk"', f'{Q},"1,000"'], [('5" disk', 4), ("1,000", 4)]),
    ],
)
def test_icdar_s_other_forms(opened, lines, expected):
    assert words(opened({"gt_a.txt": "\n".join(lines)})) == expected


@pytest.mark.parametrize(
    "text", ["Chinese,Thai", "1,000", "0,99", "1,234,567,890", "2019,2020,Ltd", "1,Main St", "Hi,"]
)
def test_one_line_does_not_decide_a_set_s_form(opened, text):
    data = opened({"gt_a.txt": f"{Q},{text}", "gt_b.txt": f"{Q},shop\n{Q},open"})
    assert words(data) == [(text, 4), ("shop", 4), ("open", 4)]


@pytest.mark.parametrize(
    ("lines", "format", "first"),
    [
        ([f"{Q},Tamil,a", f"{Q},Tamil,b"], "mlt", ("a", 4)),
        ([f"{Q},Oriya,a", f"{Q},Tamil,###"], "mlt", ("a", 4)),
        ([f"{ARCH},7", f"{Q},a", f"{Q},b"], "icdar-polygons", ("7", 6)),
    ],
)
def test_two_readings_of_boxes_are_named_and_chosen(opened, lines, format, first):
    contents = {"gt_a.txt": "\n".join(lines)}
    with pytest.raises(SynthgenError, match=f"gt_a.txt, line .*--format icdar2015.*{format}"):
        opened(contents)
    assert words(opened(contents, format))[0] == first
    assert words(opened(contents, "icdar2015"))[0] == (lines[0].split(",", 8)[8], 4)


@pytest.mark.parametrize(
    "names",
    [
        ("gt_a.txt", "GT_B.TXT"),
        ("a.txt", "b.txt"),
        ("gt_a.txt", "B.txt"),
        ("gts/a.jpg.txt", "gts/b.jpg.txt"),
    ],
)
def test_files_of_boxes_by_any_usual_name(opened, names):
    data = opened({names[0]: f"{Q},x", names[1]: f"{Q},y", "readme.txt": "Hello"})
    assert [scene.label for scene in data] == ["x", "y"] and not data.warnings


def test_an_image_with_no_labels_is_mentioned(opened):
    assert "1 images have no labels, such as b.jpg" in str(
        synthgen.check(opened({"a.txt": Q}).path)
    )


LABELS = ["1,000", '5" Café']


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labels.tsv", 'a.jpg\t"1,000"\r\nb.jpg\t"5"" Café"\r\n'),
        ("labels.tsv", '"a.jpg"\t"1,000"\n"b.jpg"\t"5"" Café"'),
        ("labels.tsv", 'file\tlabel\na.jpg\t1,000\nb.jpg\t5" Café'),
        ("labels.tsv", '文件\t内容\t\na.jpg\t1,000 \t\n\t\t\nb.jpg\t5"\xa0Cafe\u0301\t'),
        ("list.txt", 'Checked in May\n\nid\tText\tpath\n1\t1,000\ta.jpg\n2\t5" Café\tb.jpg'),
        ("labels.csv", 'filename,words\na.jpg,1,000\nb.jpg,5" Café'),
        ("labels.csv", 'filename,words\na.jpg,"1,000"\nb.jpg,"5"" Café"'),
        ("train.CSV", 'sep=;\nimage;label\na.jpg;1,000\nb.jpg;"5"" Café"'),
        ("train.csv", 'text,file\n"1,000",a.jpg\n"5"" Café",b.jpg'),
        ("labels.tsv", '1,000\ta.jpg\n5" Café\tb.jpg'),
        ("labels.txt", 'a.jpg 1,000\nb.jpg 5" Café'),
        ("gt.txt", '\ufeffa.jpg, "1,000"\r\nb.jpg, "5\\" Café"\r\n'),
        ("gt.txt", 'a.jpg,Symbols,1,000\nb.jpg,Latin,5" Café'),
        ("labels.tsv", '{here}/a.jpg\t1,000\n{here}/x/../b.jpg\t5" Café'),
        ("lists/all.txt", 'a.jpg\t1,000\nb.jpg\t5" Café'),
        (
            "metadata.jsonl",
            "\n".join(
                json.dumps({"file_name": f"{n}.jpg", "text": t})
                for n, t in zip("ab", LABELS, strict=True)
            ),
        ),
    ],
)
def test_lists_of_crops(opened, tmp_path, name, text):
    data = opened({name: text.replace("{here}", str(tmp_path))})
    assert data.kind == "words" and [(s.label, s.encoded) for s in data] == [
        (t, JPEG) for t in LABELS
    ]


@pytest.mark.parametrize("labels", [['"Hello"', "you"], ['"1,000"', '5"'], ['"open', 'shut"']])
def test_quotes_that_no_spreadsheet_wrote_stay(opened, labels):
    assert [
        s.label for s in opened({"labels.tsv": "a.jpg\t{}\nb.jpg\t{}".format(*labels)})
    ] == labels


@given(
    st.lists(
        st.text('",; \t\n\\a1', min_size=1, max_size=5).map(str.strip), min_size=1, max_size=4
    ),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read(tmp_path_factory, labels, separator, quoting):
    rows = [("file", "label"), *((f"{n}.jpg", label) for n, label in enumerate(labels))]
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    data = open_dataset(files(tmp_path_factory.mktemp("csv"), {"all.csv": text.getvalue()}))
    assert list(map(data.label, range(len(data)))) == labels


@pytest.mark.parametrize("name", ["Label.txt", "labels.tsv", "det.csv"])
def test_detection_json_that_a_spreadsheet_quoted(opened, name):
    label = json.dumps([{"transcription": '5" x', "points": QUAD}] * 3000)
    rows = [("a.jpg", label), ("b.jpg", "[]")]
    csv.writer(text := io.StringIO(), delimiter="," if "csv" in name else "\t").writerows(rows)
    first, second = opened({name: text.getvalue()})
    assert boxes(first.words) == [('5" x', QUAD)] * 3000 and not second.words


def test_mjsynth_s_labels_are_in_its_names(opened):
    lists = {"annotation_val.txt": "./24/1/115_Lube_45484.jpg 45484\n", "lexicon.txt": "lube"}
    data = opened(
        {**lists, "imlist.txt": "./24/1/115_Lube_45484.jpg", "24/1/115_Lube_45484.jpg": JPEG}
    )
    assert [sample.label for sample in data] == ["Lube"]


def test_synthtiger_s_folder(opened):
    coords = "images/0/0.jpg\t1,2,3,4\t5,6,7,8\n"
    lists = {"gt.txt": "images/0/0.jpg\tab\n", "coords.txt": coords, "glyph_coords.txt": coords}
    (sample,) = opened({**lists, "images/0/0.jpg": JPEG, "masks/0/0.png": JPEG})
    assert sample.label == "ab"


def test_tesseract_s_pairs(opened):
    data = opened({"a.gt.txt": "1,2,3,4\r\n", "gt_c.gt.txt": "\ufeffb c", "gt_c.bin.png": JPEG})
    assert data.kind == "words" and [sample.label for sample in data] == ["1,2,3,4", "b c"]


def test_msra_td500(opened):
    data = opened({"a.gt": f"0 0 10 10 80 30 0\n1 1 30 20 40 10 {math.pi / 2}", "b.gt": ""})
    level, turned = data[0].words
    assert (level.quad.tolist(), level.ignore, turned.ignore) == (QUAD, False, True)
    assert turned.quad.tolist() == [[55, 5], [55, 45], [45, 45], [45, 5]]
    assert synthgen.check(data.path).ok


def labelme(*shapes, **fields):
    return json.dumps({"version": "5", "shapes": shapes, "imagePath": "..\\old\\x.jpg", **fields})


def test_labelme(opened):
    shapes = [
        {"label": "box", "points": [[90, 40], [10, 10]], "shape_type": "rectangle"},
        {"label": "text", "points": [QUAD[0], *QUAD[:0:-1]], "shape_type": "polygon"},
        {"label": "###", "points": np.reshape(ARCH.split(","), (6, 2)).astype(int).tolist()},
    ]
    inside = labelme(shapes[0], imageData=base64.b64encode(JPEG).decode())
    data = opened({"a.json": labelme(*shapes, imageWidth=120, imageHeight=60), "gone.json": inside})
    assert words(data) == [("box", 4), ("text", 4), (None, 6), ("box", 4)]
    assert boxes(data[0].words[:2]) == [("box", QUAD), ("text", QUAD)]


def test_labelme_with_a_class_for_a_label(opened):
    shapes = (
        {"label": "text", "points": QUAD, "description": "出口"},
        {"label": "text", "points": QUAD},
    )
    assert words(opened({"a.json": labelme(*shapes)})) == [("出口", 4), ("", 4)]


def test_coco_from_a_labelling_tool(opened):
    image = {"id": 7, "file_name": "a.jpg", "width": 120, "height": 60}
    word = {
        "image_id": 7,
        "bbox": [10, 10, 80, 30],
        "segmentation": [],
        "attributes": {"text": "x"},
    }
    data = opened({"annotations/all.json": json.dumps({"images": [image], "annotations": [word]})})
    assert boxes(data[0].words) == [("x", QUAD)]


def test_parquet_and_tar_from_other_tools(tmp_path):
    table = pa.table({"image": [{"bytes": JPEG, "path": "a"}] * 3, "text": ["007", "b", "c"]})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=2)
    assert [sample.label for sample in open_dataset(tmp_path / "a.parquet")] == ["007", "b", "c"]
    files(tmp_path, {"in/x.jpg": JPEG, "in/x.json": "{}", "in/x.txt": "007\n"})
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.add(tmp_path / "in", "in")
    assert [(s.label, s.encoded) for s in open_dataset(tmp_path / "a.tar")] == [("007", JPEG)]


def tagged(orientation, format="JPEG"):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    PIL.Image.open(io.BytesIO(JPEG)).save(file, format, exif=exif)
    return file.getvalue()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", [3, 5, 6, 8])
def test_a_photo_is_upright_as_labelling_tools_show_it(opened, format, orientation):
    photo = tagged(orientation, format)
    (scene,) = opened({"a.jpg": photo, "gt_a.txt": '5, 5, 50, 55, "x"'})
    upright = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(photo)))
    for shown in (scene.image, np.array(PIL.Image.open(io.BytesIO(scene.encoded)))):
        assert abs(shown - np.array(upright, int)).mean() < 2
    assert (scene.width, scene.height) == upright.size


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"gt_a.txt": f"{Q},x"}, "fit the stored pixels"),
        ({"a.json": labelme(imageWidth=120, imageHeight=60)}, "fit the stored pixels"),
        ({"a.json": labelme(imageWidth=600, imageHeight=1200)}, "labelled at 600x1200"),
    ],
)
def test_boxes_that_do_not_fit_the_upright_photo_are_a_fault(opened, contents, message):
    result = synthgen.check(opened({"a.jpg": tagged(6), **contents}).path)
    assert not result.ok and message in str(result)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({}, "not a data set: it holds 2 .jpg, and no file of labels"),
        ({"a.txt": "0 0.5 0.5 0.2 0.1"}, r"a.txt starts with '0 0.5.*neither"),
        (
            {"readme.txt": "See a.jpg and b.jpg\nfor more\nof it", "x.json": '{"a": 1}'},
            "x.json .* not the JSON of",
        ),
        ({"labels.xlsx": "PK"}, "a workbook; save it as CSV"),
        ({"labels.tsv": "a.jpg\t北".encode("utf-16")}, "labels.tsv: UTF-16"),
        ({"train.txt": "a.jpg\tx".encode("utf-16-be")}, "train.txt: UTF-16"),
        ({"a.txt": Q.encode("utf-16")}, "a.txt: UTF-16"),
        ({"labels.csv": "a.jpg,北京".encode("gbk")}, "line 1: not UTF-8"),
        ({"labels.csv": "a.jpg,x,96\nb.jpg,y,96"}, "more than two columns"),
        ({"labels.csv": "file,old,new\na.jpg,x,y"}, r"which column has the labels \(old, new\)"),
        ({"labels.tsv": 'a.jpg\t"1,000"\nb.jpg\t2,000'}, "--format csv .*--format verbatim"),
        ({"labels.txt": "a.jpg 89 201 241 178 19"}, "looks like indices"),
        ({"det.txt": "a.jpg\t[{'transcription': 'x', 'points': []}]"}, "line 1: should be a JSON"),
        ({"a.json": labelme({"label": "x", "points": [[1, 2]], "shape_type": "point"})}, "a point"),
        ({"x.json": '{"data_list": [{"img_path": "a.jpg"}]}'}, "data_list.0.instances: Field"),
        ({"gt_a.txt": f"{Q},Latin,a,\n{Q},Latin,###,"}, "most lines end in a comma"),
        ({"a.gt": "0 0 1 2 3"}, "a.gt, line 1: should be index"),
        ({"train/a.gt": "", "test/b.gt": ""}, "both test/ and train/"),
    ],
)
def test_what_does_not_fit_is_named(opened, contents, message):
    with pytest.raises(SynthgenError, match=message):
        opened(contents)


def test_stray_files_above_a_set_are_passed_over(opened):
    strays = {"set.tar": "x", "train_list.txt": "a.jpg gt/gt_a.txt", "pairs.txt": "a.jpg\ta.txt"}
    assert opened({**strays, "gt/gt_a.txt": f"{Q},x"}).label(0) == "x"


def test_the_truth_of_any_format_is_read_with_no_images(tmp_path):
    from synthgen.datasets.reading import read_truth

    for name, text in (("GT_IMG_1.TXT", Q), ("IMG_1.gt", "0 0 10 10 80 30 0")):
        truth = read_truth(files(tmp_path / name[:2], {name: text}))
        assert boxes(truth["img_1"]) == [("", QUAD)]


def test_a_second_set_in_a_folder_is_mentioned_and_can_be_chosen(opened):
    contents = {"labels.tsv": "a.jpg\tx", "gt_b.txt": f"{Q},y"}
    assert "--format icdar" in opened(contents).warnings[0]
    assert opened(contents, "icdar").label(0) == "y"
