import json

import numpy as np
import pytest
from typer import Typer
from typer.testing import CliRunner

import synthgen
from synthgen.cli import convert, inspect
from synthgen.datasets.writing import header_of_no_run, store_records
from synthgen.inspection.checking import check
from tests.labelled import awkward_crops, awkward_scenes, crop, picture, stored
from tests.test_formats_reading import files

app = Typer()
for command in (convert.check, convert.export, convert.merge, inspect.preview):
    app.command()(command)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize(("kind", "count"), [("words", 60), ("scenes", 3)])
def test_what_synthgen_draws_has_no_fault(tmp_path, kind, count):
    getattr(synthgen, kind)(
        tmp_path, count, settings={"text.lang": "en,ar,hi,ja"}, seed=0, workers=1
    )
    assert not check(tmp_path).faults


@pytest.mark.parametrize(("kind", "make"), [("words", awkward_crops), ("scenes", awkward_scenes)])
def test_awkward_labels_are_not_faults(tmp_path, kind, make):
    assert not check(stored(tmp_path, make(), kind)).faults


def first_word(**changes):
    def damage(sample):
        for name, change in changes.items():
            setattr(sample.words[0], name, change(getattr(sample.words[0], name)))

    return damage


def whole(**fields):
    return lambda sample: [setattr(sample, *field) for field in fields.items()]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (whole(encoded=picture()[:-400]), "cannot be read"),
        (whole(encoded=b"\xff\xd8\xff what \xff\xd9"), "images do not decode"),
        (whole(width=97), "not of the size"),
        (whole(mask=np.zeros((3, 3), np.uint8)), "masks are not"),
        (whole(label="", lines=[], words=[]), "labels are empty"),
        (whole(label="a\ufffd", lines=[], words=[]), "U+FFFD"),
        (whole(label="other"), "differ from their lines"),
        (first_word(text=str.upper), "differ from their words"),
        (first_word(chars=lambda chars: chars[1:]), "differ from their characters"),
        (first_word(ignore=lambda _: True), "crops are marked as ignored"),
        (first_word(line=lambda _: 3), "cannot be read"),
        (first_word(quad=lambda quad: quad[::-1].copy()), "anticlockwise"),
        (first_word(quad=lambda quad: quad[[0, 1, 3, 2]]), "crossed"),
        (first_word(quad=lambda quad: quad * np.nan), "cannot be read"),
        (first_word(quad=lambda quad: quad * (1, 0)), "flat"),
        (first_word(quad=lambda quad: quad[:3]), "cannot be read"),
        (first_word(quad=lambda quad: quad + 20), "leave the picture"),
    ],
)
def test_each_fault_is_found_and_its_sample_named(tmp_path, damage, message):
    damage(bad := crop("bad"))
    result = check(stored(tmp_path, [crop("a"), bad, crop("c")], "words"))
    (finding,) = (found for found in result.faults.values() if message in found.what)
    assert not result.ok and finding.count == 1
    assert finding.examples == ["2"] or "sample 2" in finding.examples[0]


@pytest.mark.parametrize(
    "meta",
    [b"{", b"[]", b"{}", b'{"width":"96","height":32,"background":null,"lines":[],"words":[]}'],
)
def test_damaged_json_is_a_fault(tmp_path, meta):
    store_records([crop("a").to_record()._replace(meta=meta)], tmp_path, header_of_no_run("words"))
    assert not check(tmp_path).ok


def test_a_foreign_box_may_reach_a_little_over_the_edge(tmp_path):
    (tmp_path / "a.jpg").write_bytes(picture())
    (tmp_path / "gt_a.txt").write_text('-2, 0, 50, 20, "a"')
    assert check(tmp_path).ok and "a little over" in str(check(tmp_path))


def test_charset_coverage(tmp_path):
    data = stored(tmp_path / "data", [crop("ab a"), crop("bé"), crop("b")], "words")
    (tmp_path / "dict.txt").write_bytes("\ufeffa\r\nb\r\nc\r\nd\r\n".encode())
    for option in (("--charset", "abcd"), ("--charset-file", tmp_path / "dict.txt")):
        done = run("check", data, "--json", *option)
        result = json.loads(done.stdout)
        assert (done.exit_code, result["characters"]) == (0, {"b": 3, "a": 2, "é": 1})
        expected = {"coverage": 0.5, "missing": ["c", "d"], "outside": ["é"], "samples_outside": 1}
        assert result["charset"] == {"size": 4, **expected}
    assert "never seen: c d" in run("check", data, "--charset", "abcd").stdout


def test_the_command_exits_with_1_on_a_fault(tmp_path):
    done = run("check", stored(tmp_path, [], "words"))
    assert done.exit_code == 1 and "fault: holds no samples" in done.stdout


def test_commands_take_a_format_where_two_readings_remain(tmp_path):
    data = files(tmp_path / "set", {"a.jpg": picture(), "labels.tsv": 'a.jpg\t"x"'})
    assert "--format csv" in str(run("check", data).exception)
    assert '"x": 1' in run("check", data, "--json", "--format", "csv").stdout
    export = "export", data, tmp_path / "out", "--format", "lmdb"
    assert "--from verbatim" in str(run(*export).exception)
    assert run(*export, "--from", "verbatim").exit_code == 0
    assert synthgen.open_dataset(tmp_path / "out").label(0) == '"x"'
    assert run("preview", data, "-o", tmp_path / "a.html", "--format", "csv").exit_code == 0


def test_the_export_and_merge_commands(tmp_path):
    stored(tmp_path / "run/shard-0", awkward_scenes(), "scenes")
    assert "2 samples" in run("merge", tmp_path / "run", tmp_path / "whole").stdout
    options = "--format", "easyocr", "--crops", "--margin", 0.1, "--visual-order", "--val", 0.5
    assert (
        "22 words as easyocr"
        in run("export", tmp_path / "whole", tmp_path / "out", *options).stdout
    )
