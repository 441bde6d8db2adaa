"""Any input is read or refused cleanly. For a longer search, set FUZZ_EXAMPLES=2000."""

import os
from contextlib import suppress

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.exporting import export
from synthgen.datasets.formats.icdar import read_boxes
from synthgen.datasets.formats.table import WRITTEN
from synthgen.datasets.reading import open_data
from synthgen.datasets.writing import header_of_no_run, store_records
from synthgen.errors import SynthgenError
from synthgen.fontbook.catalogue import Catalogue
from synthgen.inspection.checking import check
from synthgen.inspection.report import write_report
from synthgen.recipe.load import load_recipe, parse_override
from synthgen.recipe.printing import to_toml
from synthgen.recipe.text import LONGEST, TextSettings
from synthgen.rng import Rng
from synthgen.text.clean import clean
from synthgen.text.patterns import class_members, compile_pattern
from synthgen.text.writer import Writer
from tests import font_makers
from tests.labelled import crop, picture, scene, stored, word
from tests.test_formats_reading import files, zipped

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 40)))
changes = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255)), min_size=1, max_size=4)


def joined(*pieces, most=30):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def damaged(content, changes):
    content = bytearray(content)
    for at, value in changes:
        content[at % len(content)] = value
    return bytes(content)


@fuzz
@given(
    st.sampled_from(["labels.tsv", "gt_a.txt", "det.txt", "labels.csv", "a.txt", "a.gt", "a.json"]),
    st.sampled_from(
        [
            "",
            "a.jpg\t",
            "a.jpg,",
            "a.jpg ",
            "file,label\n",
            "1,2,3,4",
            "1,2,3,4,5,6,7,8,",
            '{"a.jpg":',
            'a.jpg\t[{"transcription":"a","points":',
        ]
    ),
    joined(*'0123456789,,,  \t\n"\\#.-e[]{}:/\0', "a.jpg", '"points":', "[[1,2]", ",[3,4]", "]}]"),
)
def test_lists_of_labels(tmp_path_factory, name, start, rest):
    folder = files(tmp_path_factory.mktemp("any"), {name: start + rest, "a.jpg": picture()})
    with suppress(SynthgenError):
        result = check(folder)
        assert orjson.loads(result.to_json())["samples"] == len(open_data(folder))


@fuzz
@given(changes)
def test_zips(tmp_path_factory, changes):
    path = zipped(tmp_path_factory.mktemp("zip") / "a.zip", {"gt_a.txt": "1,2,3,4\n" * 9})
    path.write_bytes(damaged(path.read_bytes(), changes))
    with suppress(SynthgenError):
        assert all(len(words) in (0, 9) for words in read_boxes(path).values())


@pytest.fixture(scope="module")
def mat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mat")
    data = stored(folder / "data", [crop("ab cd")], "words")
    return export(data, folder / "out", "synthtext").out, (folder / "out/gt.mat").read_bytes()


@fuzz
@given(changes=changes)
def test_gt_mat(mat, changes):
    folder, content = mat
    with suppress(SynthgenError):
        assert check(files(folder, {"gt.mat": damaged(content, changes)})).samples <= 1


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    data = stored(folder / "data", [scene([word("ab", (2, 2, 12, 9))], size=(16, 16))], "scenes")
    outs = [export(data, folder / name, name).out for name in WRITTEN if WRITTEN[name].takes_scenes]
    suffixes = ".json", ".jsonl", ".parquet", ".tar"
    return [(p, p.read_bytes()) for out in outs for p in out.rglob("*") if p.suffix in suffixes]


@fuzz
@given(st.integers(0, 99), changes)
def test_json_parquet_and_tar(packed, choice, changes):
    path, content = packed[choice % len(packed)]
    path.write_bytes(damaged(content, changes))
    with suppress(SynthgenError):
        assert check(path).samples <= 2


def places(value):
    """Each container in some JSON, with each of its keys or its first index."""
    for key in value if isinstance(value, dict) else range(len(value))[:1]:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@fuzz
@given(
    st.integers(0, 999),
    st.sampled_from(
        [None, True, -1, 0, 2**63, 1e300, "", "x", [], {}, [[]], [[1, 2]], [[None, 1]] * 4]
    ),
    st.sampled_from(sorted(WRITTEN)),
    st.sampled_from(
        [
            {},
            {"lines": True},
            {"visual_order": True},
            {"crops": True, "turn_tall": True},
            {"val": 0.5},
            {"crops": True, "multiline": "split"},
        ]
    ),
)
def test_our_own_json(tmp_path_factory, place, value, format, options):
    folder = tmp_path_factory.mktemp("own")
    words = [word("ab", (2, 2, 12, 30), lang="en", polygon=word("a", (2, 2, 12, 30)).quad)]
    good = scene(words, photo="a.jpg", size=(48, 32)).to_record()
    meta = orjson.loads(good.meta)
    every = list(places(meta))
    container, key = every[place % len(every)]
    container[key] = value
    records = [good, good._replace(meta=orjson.dumps(meta))]
    store_records(records, folder / "data", header_of_no_run("scenes"))
    assert check(folder / "data").samples == 2
    assert next(readable_samples(open_data(folder / "data"))).label == "ab"
    write_report(folder / "data", folder / "report.html")
    with suppress(SynthgenError):
        assert export(folder / "data", folder / "out", format, **options).count


@fuzz
@given(
    joined(*"ab()[]{}|*+?^$-,.\\:019", "(?:", "(?P<n>", "{0,99}", "\\d", "\\W", "[a-z]", most=12)
)
def test_patterns(pattern):
    with suppress(SynthgenError):
        assert class_members(f"[{pattern}]")
    with suppress(SynthgenError):
        assert len(compile_pattern(pattern)(Rng(0))) <= LONGEST


@fuzz
@given(
    st.sampled_from(
        [*(f"text.{name}" for name in TextSettings.model_fields), "fonts", "words.size"]
    ),
    joined(
        *"[]{}=,:.-_'\"\\ 01a~\n\udcb3", "en", "zh", "nan", "true", "1e999", "1979-05-27", most=8
    ),
)
def test_settings(tmp_path_factory, key, text):
    folder = tmp_path_factory.mktemp("recipe")
    files(folder, {"any.toml": f"{key} = {text}".encode(errors="surrogateescape")})
    with suppress(SynthgenError):
        load_recipe(folder / "any.toml")
    with suppress(SynthgenError):
        printed = to_toml(load_recipe("default", dict([parse_override(f"{key}={text}")])))
        assert printed.encode().startswith(b"#")


@fuzz
@given(
    st.sampled_from(["lines", "counts", "prose"]),
    joined(*"ae北 \t\t\n\n\r12.\u0301\u200b\ufeff\u2028\x85\ufb01\ufe70\x1c", "e9", "\t1\n"),
)
def test_corpora(tmp_path_factory, format, text):
    path = files(tmp_path_factory.mktemp("corpus"), {"a.txt": text}) / "a.txt"
    alphabet = frozenset("aeé北12.fi\u0301\u200b")
    with suppress(SynthgenError):
        writer = Writer(TextSettings(corpus=path, corpus_format=format), 0, alphabet)
        label = writer.draw(Rng(0), 0, "word").string
        assert label and label == clean(label) and set(label) <= alphabet | {" "}


@pytest.fixture(scope="module", params=["ttf", "woff2"])
def font(request, tmp_path_factory):
    return font_makers.plain(tmp_path_factory.mktemp("font") / f"Some.{request.param}", "ABab12 ")


@fuzz
@given(changes=changes)
def test_fonts(tmp_path_factory, font, changes):
    folder = files(tmp_path_factory.mktemp("any"), {font.name: damaged(font.read_bytes(), changes)})
    with suppress(SynthgenError):
        catalogue = Catalogue([folder])
        assert any(map(str.isalnum, catalogue.characters(catalogue.faces[0])))
