import copy
import random
import resource
from pathlib import Path

import lmdb
import pytest

import synthgen
from synthgen.datasets.reading import open_data
from synthgen.datasets.store.folder import Store
from synthgen.datasets.store.merging import merge
from synthgen.datasets.writing import store_records
from synthgen.errors import SynthgenError
from synthgen.inspection.checking import check

TOTAL = 12


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return Store(synthgen.words(tmp_path_factory.mktemp("local"), TOTAL, seed=0, workers=1).out)


def records(data):
    return [data.record(index) for index in range(len(data))]


def shard(folder, local, first, end, **changes):
    header = {**local.header, "first": first, "total": TOTAL, "rejections": {}, **changes}
    store_records(records(local)[first:end], folder / f"shard-{first}-{end}", header)


def test_shards_read_as_one_set_in_order_of_their_first_sample(tmp_path, local):
    for first, end in ((0, 2), (2, 2), (2, 10), (10, 12)):
        shard(tmp_path, local, first, end, rejections={"faint": 2, f"at {first}": 1})
    data = open_data(tmp_path)
    assert records(data) == records(local) and check(tmp_path).ok
    assert (data.label(-1), data[10].label, data.name(10)) == (
        local.record(11).label.decode(),
        local.record(10).label.decode(),
        "11",
    )
    assert data.header["rejections"] == {"at 0": 1, "at 10": 1, "at 2": 2, "faint": 8}


def test_a_merged_set_equals_a_local_run_and_can_be_extended(tmp_path, local):
    elsewhere = copy.deepcopy(local.header["recipe"]) | {"fonts": ["/mnt/fonts"]}
    shard(tmp_path / "run", local, 0, 5, rejections=local.header["rejections"])
    shard(tmp_path / "run", local, 5, 12, recipe=elsewhere)
    assert merge(tmp_path / "run", tmp_path / "whole") == TOTAL
    whole = Store(tmp_path / "whole")
    assert (records(whole), whole.header) == (records(local), local.header)
    del whole
    assert synthgen.words(tmp_path / "whole", TOTAL + 2, workers=1).written == 2


@pytest.mark.parametrize(
    ("spans", "changes", "message"),
    [
        ([(0, 4), (6, 12)], {}, "samples 5 to 6 are missing, before shard-6-12"),
        ([(3, 12)], {}, "samples 1 to 3 are missing"),
        ([(0, 8), (6, 12)], {}, "shard-6-12 repeats samples 7 to 8"),
        ([(0, 4), (4, 9)], {}, "samples 10 to 12 are missing, at the end"),
        ([(0, 4), (4, 12)], {"seed": 7}, "different runs: they differ in seed"),
        ([(0, 4), (4, 12)], {"assets": {}}, "different runs: they differ in assets"),
    ],
)
def test_check_reports_and_merge_refuses(tmp_path, local, spans, changes, message, caplog):
    run = tmp_path / "run"
    for span in spans:
        shard(run, local, *span, **(changes if span == spans[-1] else {}))
    assert not check(run).ok and message in str(check(run))
    with pytest.raises(SynthgenError, match=message):
        merge(run, tmp_path / "whole")
    assert list(tmp_path.iterdir()) == [run]
    assert len(open_data(run)) == sum(end - first for first, end in spans)
    assert message in caplog.text


@pytest.mark.parametrize("may_rise", [True, False])
def test_more_shards_than_a_process_may_have_open(tmp_path, local, monkeypatch, may_rise):
    for first in range(100):
        store_records(
            [local.record(0)], tmp_path / f"shard-{first}", {**local.header, "first": first}
        )
    limits, set_limits = resource.getrlimit(resource.RLIMIT_NOFILE), resource.setrlimit
    low = len(list(Path("/dev/fd").iterdir())) + 90
    set_limits(resource.RLIMIT_NOFILE, (low, limits[1]))
    if not may_rise:  # A real hard limit could never be raised again.
        monkeypatch.setattr(resource, "getrlimit", lambda _: (low, low))
        monkeypatch.setattr(resource, "setrlimit", lambda *_: None)
    try:
        data, opened, real = open_data(tmp_path), [], lmdb.open
        monkeypatch.setattr(lmdb, "open", lambda *a, **k: opened.append(a) or real(*a, **k))
        assert all(data.label(index) for index in random.Random(0).sample(range(100), 100))
        assert bool(opened) != may_rise
    finally:
        set_limits(resource.RLIMIT_NOFILE, limits)


def test_merge_needs_shards(tmp_path, local):
    with pytest.raises(SynthgenError, match="holds no shard-"):
        merge(local.folder, tmp_path / "whole")
