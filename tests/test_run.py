"""Runs: the same bytes however they are made, and nothing lost or damaged."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import cv2
import lmdb
import numpy as np
import psutil
import pytest

import synthgen
from synthgen.datasets.store.folder import StoreWriter
from synthgen.errors import SynthgenError
from synthgen.files import bundled
from tests.pixels import corpus, draw
from tests.rooms import render_room

SYNTHGEN = str(Path(sys.executable).with_name("synthgen"))


def contents(folder):
    with lmdb.open(str(folder), readonly=True, lock=False) as env, env.begin() as txn:
        return dict(txn.cursor())


def assert_whole(folder):
    """Exactly the keys that the count promises."""
    stored = contents(folder)
    count = int(stored[b"num-samples"])
    keys = {b"%s-%09d" % (k, n) for k in (b"image", b"label", b"meta") for n in range(1, count + 1)}
    assert stored.keys() == keys | {b"num-samples", b"synthgen"}
    return count


def start(out, count, *options, **popen):
    command = [SYNTHGEN, "words", out, "-n", str(count), "--workers", "2", *options]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen
    )


def as_in_a_terminal():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.


def wait_until_writing(process, out):
    while process.poll() is None and not (out / "data.mdb").exists():
        time.sleep(0.01)
    return psutil.Process(process.pid).children(recursive=True)


def assert_all_end(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(running, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(running, processes))


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    out = tmp_path_factory.mktemp("reference")
    synthgen.words(out, 4500, workers=2, seed=0)
    return out


def test_the_layout_is_the_one_that_other_trainers_read(tmp_path):
    summary = synthgen.words(tmp_path, 10, settings={"masks": True}, seed=7)
    stored = contents(tmp_path)
    header, meta = json.loads(stored[b"synthgen"]), json.loads(stored[b"meta-000000010"])
    assert (summary.count, stored[b"num-samples"], len(stored)) == (10, b"10", 42)
    assert not any(path.is_dir() for path in tmp_path.iterdir())
    assert (header["format"], header["kind"], header["seed"]) == (1, "words", 7)
    assert header["assets"].keys() == {"fonts", "text", "backgrounds"}
    assert synthgen.Recipe.model_validate(header["recipe"]).masks
    assert meta.keys() == {"width", "height", "background", "lines", "words"}
    assert meta["lines"][0]["text"] == stored[b"label-000000010"].decode()
    for key in (b"image-000000010", b"mask-000000010"):
        image = cv2.imdecode(np.frombuffer(stored[key], np.uint8), cv2.IMREAD_GRAYSCALE)
        assert image.shape == (meta["height"], meta["width"])


@pytest.mark.parametrize(("kind", "count"), [("words", 800), ("scenes", 50)])
def test_workers_and_the_stream_give_the_same_bytes(kind, count, tmp_path):
    mixed = {"text.lang": "en,zh,ar"}
    for workers in (1, 2, 4):
        out = tmp_path / str(workers)
        getattr(synthgen, kind)(out, count, settings=mixed, workers=workers, seed=0)
    assert contents(tmp_path / "1") == contents(tmp_path / "2") == contents(tmp_path / "4")
    stored = synthgen.open_dataset(tmp_path / "1")
    streamed = next(synthgen.stream(kind, settings=mixed, seed=0, start=count - 7))
    assert streamed.to_record() == stored[count - 7].to_record()


def test_another_seed_gives_other_samples():
    assert not {s.encoded for s in draw(20)} & {s.encoded for s in draw(20, seed=1)}


def test_a_larger_count_extends_and_the_map_grows(reference, tmp_path):
    synthgen.words(tmp_path, 10, seed=0)
    assert (tmp_path / "data.mdb").stat().st_size < 200_000
    assert synthgen.words(tmp_path, 4500).written == 4490
    stored = contents(tmp_path)
    assert stored == contents(reference)
    data = sum(len(key) + len(value) for key, value in stored.items())
    assert 2**24 < (tmp_path / "data.mdb").stat().st_size < 2.2 * data
    assert synthgen.words(tmp_path, 4500).written == 0


def test_each_line_is_used_once(tmp_path):
    lines = [f"Line {number}" for number in range(100)]
    settings = corpus(tmp_path, *lines) | {"text.once": True}
    synthgen.words(tmp_path / "out", 100, settings=settings)
    assert sorted(sample.label for sample in synthgen.open_dataset(tmp_path / "out")) == sorted(
        lines
    )
    with pytest.raises(SynthgenError, match="only 100 usable lines"):
        synthgen.words(tmp_path / "out", 101, settings=settings)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_is_whole_and_resumes_to_the_same_bytes(stop, reference, tmp_path):
    process = start(
        tmp_path, 10**6, "--seed=0", start_new_session=True, preexec_fn=as_in_a_terminal
    )
    workers = wait_until_writing(process, tmp_path)
    while process.poll() is None and (tmp_path / "data.mdb").stat().st_size < 1e6:
        time.sleep(0.01)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    assert process.communicate()[1] == ("interrupted\n" if stop == signal.SIGINT else "")
    assert_all_end(workers)
    assert process.returncode != 0
    count = max(assert_whole(tmp_path), 4500)
    synthgen.words(tmp_path, count)
    resumed = synthgen.open_dataset(tmp_path)
    expected = synthgen.open_dataset(reference)
    assert all(resumed.record(index) == expected.record(index) for index in range(4500))


@pytest.mark.parametrize("megabytes", [0, 20, 40])
def test_ctrl_c_while_workers_start_gives_one_line(megabytes, tmp_path):
    process = start(tmp_path, 10**6, start_new_session=True, preexec_fn=as_in_a_terminal)
    workers = []
    while process.poll() is None and not workers:  # Its size says how far its imports have come.
        children = psutil.Process(process.pid).children()
        named = [child for child in children if "--process-name" in child.cmdline()]
        workers = [child for child in named if child.memory_info().rss > megabytes << 20]
        time.sleep(0.005)
    workers[0].send_signal(signal.SIGINT)  # It may act on Ctrl-C well before its parent does.
    time.sleep(0.3)
    os.killpg(process.pid, signal.SIGINT)
    assert (*process.communicate(), process.returncode) == ("", "interrupted\n", 130)
    assert_all_end(workers)


def test_workers_need_no_other_program(tmp_path):
    """Slim containers have no pgrep, with which loky ends workers unless there is psutil."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert any(need.startswith("psutil") for need in project["dependencies"])
    process = start(tmp_path, 600, env=os.environ | {"PATH": str(tmp_path)})
    assert (process.communicate()[1], process.returncode) == ("", 0)


def test_a_dead_worker_stops_the_run_cleanly(tmp_path):
    process = start(tmp_path, 10**6)
    workers = wait_until_writing(process, tmp_path)
    max(workers, key=lambda worker: worker.memory_info().rss).kill()
    assert process.communicate()[1].startswith("error: a worker died")
    assert_all_end(workers)
    assert_whole(tmp_path)


def test_a_full_disk_keeps_what_was_committed(reference, tmp_path):
    synthgen.words(tmp_path, 300, seed=0)
    limit = (6_000_000,) * 2
    process = start(
        tmp_path, 4500, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert process.communicate()[1].startswith(f"error: {tmp_path}: the disk is full")
    assert 300 <= assert_whole(tmp_path) < 4500
    synthgen.words(tmp_path, 4500)
    assert contents(tmp_path) == contents(reference)


def test_a_second_writer_is_refused(tmp_path):
    synthgen.words(tmp_path, 5)
    before = contents(tmp_path)
    with StoreWriter(tmp_path):
        for options in ((), ("--overwrite",)):
            assert "another run is writing" in start(tmp_path, 20, *options).communicate()[1]
    assert contents(tmp_path) == before


def test_another_run_is_refused_with_the_difference(tmp_path):
    out, settings = tmp_path / "out", corpus(tmp_path, "one", "two")
    synthgen.words(out, 5, settings=settings, seed=0)
    before = contents(out)
    with pytest.raises(SynthgenError, match="seed = 0, not 1"):
        synthgen.words(out, 9, settings=settings, seed=1)
    with pytest.raises(SynthgenError, match=r"words.curved = 0.\d+, not 1"):
        synthgen.words(out, 9, settings=settings | {"words.curved": 1})
    with pytest.raises(SynthgenError, match="kind = words, not scenes"):
        synthgen.scenes(out, 9, settings=settings)
    with pytest.raises(SynthgenError, match="already holds 5"):
        synthgen.words(out, 3, settings=settings)
    with pytest.raises(SynthgenError, match="other text"):
        synthgen.words(out, 9, settings=corpus(tmp_path, "one", "three"))
    assert contents(out) == before

    (tmp_path / "moved").mkdir()
    assert synthgen.words(out, 9, settings=corpus(tmp_path / "moved", "one", "two")).written == 4


def own_assets(home):
    render_room(size=(320, 240)).write(home)
    shutil.copy(bundled("fonts") / "latin/Roboto-Regular.woff2", home / "face.woff2")
    (home / "dict.txt").write_text("\n".join("onetw"))
    return corpus(home, "one", "two") | {
        "fonts": home / "face.woff2",
        "backgrounds": home / "photos",
        "text.charset_file": str(home / "dict.txt"),
        "surfaces.depth_maps": str(home / "depth"),
        "surfaces.masks": f"../{home.name}/masks",
        "surfaces.existing_text": False,
    }


@pytest.mark.parametrize("kind", ["words", "scenes"])
def test_a_set_holds_no_folder_of_its_maker_and_still_knows_its_assets(kind, tmp_path, monkeypatch):
    home, out, make = tmp_path / "user-4711", tmp_path / "out", getattr(synthgen, kind)
    settings = own_assets(home)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(home)
    if kind == "words":
        settings |= {"fonts": home, "surfaces.depth_model": str(home / "models/depth")}
    make(out, 1, settings=settings, seed=0)
    stored = (out / "data.mdb").read_bytes()
    assert b"user-4711" not in stored and bytes(tmp_path) not in stored
    assert synthgen.open_dataset(out).header["recipe"]["text"]["corpus"] == ["corpus.txt"]

    for name, content, asset in (
        ("dict.txt", b"o\nn\ne\nt\nw\nx", "text"),
        ("face.woff2", (bundled("fonts") / "latin/Roboto-Bold.woff2").read_bytes(), "fonts"),
        ("photos/room.png", cv2.imencode(".png", render_room(5, size=(320, 240)).photo)[1], "back"),
    ):
        original = (home / name).read_bytes()
        (home / name).write_bytes(content)
        with pytest.raises(SynthgenError, match=f"other {asset}"):
            make(out, 2, settings=settings)
        (home / name).write_bytes(original)
    assert make(out, 2, settings=settings).written == 1


def test_copies_of_a_photo_have_one_name(tmp_path):
    for name, yaw in (("a", 0), ("b", 20), ("copies/a", 0)):
        render_room(yaw, size=(64, 48)).write(tmp_path, name)
    settings = {"backgrounds": tmp_path / "photos", "surfaces.existing_text": False}
    names = {sample.background.file for sample in draw(40, settings) if sample.background}
    assert names == {"a.png", "b.png"}


def test_an_earlier_release_s_set_is_never_added_to(tmp_path):
    shutil.copytree(Path(__file__).parent / "released/0.1.0/words", tmp_path / "old")
    before = contents(tmp_path / "old")
    with pytest.raises(SynthgenError, match=r"made by synthgen 0\.1\.0"):
        synthgen.words(tmp_path / "old", 9)
    assert contents(tmp_path / "old") == before
    synthgen.export(tmp_path / "old", tmp_path / "exported", "folder")
    assert len(synthgen.open_dataset(tmp_path / "exported")) == 3

    shutil.copytree(tmp_path / "old", tmp_path / "shards/shard-00000-of-00002")
    with pytest.raises(SynthgenError, match=r"made by synthgen 0\.1\.0"):
        synthgen.words(tmp_path / "shards", 6, shard=(1, 2))
    assert synthgen.words(tmp_path / "old", 2, overwrite=True).written == 2


def test_wrong_arguments_are_named(tmp_path):
    for call, message in (
        (lambda: synthgen.words(tmp_path, 1e3), "-n 1000.0"),
        (lambda: synthgen.words(tmp_path, 3, seed=10**30), "--seed"),
        (lambda: synthgen.stream("word"), "kind 'word'"),
        (lambda: synthgen.stream(start=-1), "start -1"),
    ):
        with pytest.raises(SynthgenError, match=message):
            call()
    assert not any(tmp_path.iterdir())
    assert synthgen.words(tmp_path, np.int64(4), seed=np.int64(1), shard=(0, 2)).count == 2


def test_overwrite_waits_until_the_new_inputs_are_good(tmp_path):
    synthgen.words(tmp_path, 5)
    before = contents(tmp_path)
    for bad in ({"fonts": [tmp_path / "missing"]}, {"words.height": 2}):
        with pytest.raises(SynthgenError):
            synthgen.words(tmp_path, 3, settings=bad, overwrite=True)
    assert contents(tmp_path) == before
    synthgen.words(tmp_path, 3, seed=1, overwrite=True)
    assert assert_whole(tmp_path) == 3


@pytest.mark.parametrize("overwrite", [False, True])
def test_what_is_not_ours_is_never_touched(overwrite, tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/thesis.txt").write_text("years of work")
    with lmdb.open(str(tmp_path / "foreign")) as env, env.begin(write=True) as txn:
        txn.put(b"num-samples", b"0")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for out in ("papers", "papers/thesis.txt", "foreign"):
        with pytest.raises(SynthgenError, match=out):
            synthgen.words(tmp_path / out, 3, overwrite=overwrite)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_an_open_data_set_can_be_extended(tmp_path):
    synthgen.words(tmp_path, 5)
    opened = synthgen.open_dataset(tmp_path)
    synthgen.words(tmp_path, 300)
    assert len(synthgen.open_dataset(tmp_path)) == 300
    assert opened[4].label == synthgen.open_dataset(tmp_path)[4].label
