"""Each mistake gets one short line, and leaves nothing behind."""

import os
import struct
import zlib

import lmdb
import pytest

import synthgen
from synthgen.datasets.formats import matfile
from synthgen.datasets.writing import header_of_no_run, store_records
from synthgen.errors import SynthgenError
from synthgen.recipe.load import load_recipe, parse_override
from synthgen.text.clean import normal
from tests import font_makers
from tests.labelled import crop, picture, stored
from tests.test_formats_reading import files

GBK_NAME = os.fsdecode("语料".encode("gbk"))


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_refused(message, function, *arguments, **options):
    before = set(os.listdir())  # noqa: PTH208
    with pytest.raises(SynthgenError, match=message) as raised:
        function(*arguments, **options)
    assert "\n" not in str(raised.value) and len(str(raised.value)) < 300
    assert set(os.listdir()) == before  # noqa: PTH208


def words(*sets):
    return synthgen.words("new/out", 2, settings=dict(map(parse_override, sets)), workers=1)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("=3", "should be KEY=VALUE"),
        ("unit=line", "did you mean words.unit"),
        ("text=3", "should be a section"),
        ("words.size=32,48", "in square brackets"),
        pytest.param("masks=" + "[" * 5000, "masks", id="deep"),
        pytest.param("masks=" + "9" * 5000, "masks", id="long number"),
        ("text.lang=en:1e308,zh:1e308", "too large"),
        ("text.lang=en" + "-abcdefgh" * 9, "not a language tag"),
        ("text.charset=[a]{99999999999}[b]", "not a class"),
        ("text.patterns=[[:alpha:]]", "write .A-Za-z"),
        ("text.patterns=a{0,999}b{0,999}", "longer than 1000"),
        ("text.patterns=((){999}){999}", "longer than 1000"),
        ("text.patterns=" + r"[a-\U0010ffff]" * 2, "over 2,000,000"),
        pytest.param("text.patterns=" + "(" * 3000, "text.patterns", id="open groups"),
        pytest.param(f"text.corpus={GBK_NAME}", "is not UTF-8", id="name"),
        ("words.height=1", "too small"),
    ],
)
def test_bad_settings(setting, message):
    assert_refused(message, words, setting)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep list"),
        pytest.param("a." * 30_000 + "a = 1", "nested too deeply", id="deep key"),
        pytest.param("#" * (5 << 20), "over 4 MiB", id="large"),
        (r'fonts = ["C:\Users\me"]', "single quotes"),
        ("text = 3", "text: should be a section"),
    ],
)
def test_bad_recipes(tmp_path, text, message):
    assert_refused(message, load_recipe, files(tmp_path, {"r.toml": text}) / "r.toml")


def test_one_font_needs_no_list(tmp_path):
    recipe = load_recipe(files(tmp_path, {"r.toml": 'fonts = "~nobody-here"'}) / "r.toml")
    assert recipe.fonts == [tmp_path / "~nobody-here"]


def test_pipes_are_never_read(tmp_path):
    for name in ("a.txt", "a.ttf"):
        os.mkfifo(name)
    assert_refused("a pipe", load_recipe, "a.txt")
    assert_refused("a pipe", words, "text.charset_file=a.txt")
    assert_refused("holds no .txt", words, "text.corpus=.")
    assert_refused("no usable font", words, "fonts=.")


def test_a_gbk_corpus_with_a_utf8_dictionary(tmp_path):
    corpus = "北京\r\n\r\n上海\r\n".encode("gbk")
    files(
        tmp_path,
        {f"text/{GBK_NAME}.txt": corpus, "dict.txt": "北\n京\n", "bad.txt": corpus + b"\x80"},
    )
    sets = "text.corpus=text", "text.encoding=gbk", "text.charset_file=dict.txt"
    assert_refused("dict.txt:1: not gbk text.*text.charset_encoding", words, *sets)
    assert_refused("bad.txt:4: not gbk text", words, "text.corpus=bad.txt", "text.encoding=gbk")
    made = words(*sets, "text.charset_encoding=utf-8")
    assert [sample.label for sample in synthgen.open_dataset(made.out)] == ["北京"] * 2


def test_counts_that_cannot_be_added_up(tmp_path):
    files(tmp_path, {"a.tsv": "a\t1e308\nb\t1e308"})
    assert_refused("a.tsv:1", words, "text.corpus=a.tsv", "text.corpus_format=counts")


def test_a_pile_of_marks_is_cut_but_stays_too_long_for_a_label():
    assert 1000 < len(normal("a" + "\u0316\u0301" * 20_000)) < 1100


def test_fonts_past_the_limits(tmp_path):
    giant = font_makers.Draft("AB").font("Giant")
    giant["head"].unitsPerEm = 16
    giant.save("giant.ttf")
    files(tmp_path, {"many.ttc": b"ttcf\0\1\0\0" + (2000).to_bytes(4) + bytes(8000)})
    assert_refused("over 40 ems", synthgen.list_fonts, ["giant.ttf"])
    assert_refused("over 1,000 faces", synthgen.list_fonts, ["many.ttc"])


@pytest.mark.parametrize(
    "damage", [{"kind": "x"}, {"recipe": 3}, {"rejections": [1]}, {"first": "a"}, {"format": "a"}]
)
def test_damaged_headers(tmp_path, damage):
    store_records([crop("a").to_record()], tmp_path / "data", header_of_no_run("words") | damage)
    assert_refused("header is damaged", synthgen.check, "data")
    assert_refused("header is damaged", synthgen.words, "data", 2)


def test_lmdb_files(tmp_path):
    with lmdb.open("newer", lib_version=1) as env, env.begin(write=True) as txn:
        for pair in {
            b"num-samples": b"1",
            b"image-000000001": picture(),
            b"label-000000001": b"a",
        }.items():
            txn.put(*pair)
    assert synthgen.open_dataset("newer")[0].label == "a"
    assert_refused("empty", synthgen.check, files(tmp_path, {"none/data.mdb": ""}) / "none")

    path = stored(tmp_path / GBK_NAME, [crop("a")], "words") / "data.mdb"
    content = bytearray(path.read_bytes())
    # An entry starts with its value's size, eight bytes before its key.
    struct.pack_into("<I", content, content.rindex(b"label-000000001") - 8, 1 << 20)
    path.write_bytes(content)
    assert "damaged" in str(synthgen.check(path))


def test_a_gt_mat_that_inflates(tmp_path):
    packed = zlib.compress(bytes(20_000_000))
    files(tmp_path, {"gt.mat": matfile.HEADER + struct.pack("<II", 15, len(packed)) + packed})
    assert_refused("over 100 times", synthgen.check, tmp_path)


def test_bad_places_to_write(tmp_path):
    stored(tmp_path / "data", [crop("a")], "words")
    (tmp_path / "loop").symlink_to("loop")
    assert_refused("lies inside the data set", synthgen.words, "data/more", 1)
    assert_refused("where a folder is needed", synthgen.export, "data", "loop", "lmdb")


def test_a_sheet_skips_an_image_that_only_looks_whole(tmp_path, caplog):
    bad = crop("a").to_record()._replace(image=b"\xff\xd8\xff no \xff\xd9")
    store_records([bad, crop("b").to_record()], tmp_path / "data", header_of_no_run("words"))
    synthgen.preview("data", "sheet.png")
    assert "sample 1: the image does not decode" in caplog.text
