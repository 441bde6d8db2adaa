"""Sets made with no seed share no sample, and a validation set that does is found out."""

import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import Barrier

import pytest

import synthgen
from synthgen.run.overlap import find_overlap
from synthgen.run.preparation import prepare
from synthgen.run.seeds import agreed_seed
from tests.test_run import SYNTHGEN, contents


def pictures(data):
    return {sample.encoded for sample in synthgen.open_dataset(data)}


@pytest.mark.parametrize("shard", [None, (0, 1)])
def test_no_two_unseeded_sets_share_a_sample(shard, tmp_path):
    def make(name, **options):
        random.seed(0)  # as training scripts do
        synthgen.words(tmp_path / name, 4, shard=shard, **options)
        return pictures(tmp_path / name)

    made = [make("a/train"), make("a/val"), make("b/train")]
    (tmp_path / "a/train").rename(tmp_path / "renamed")
    made.append(make("a/train"))
    (tmp_path / "moved").mkdir()
    for path in (tmp_path / "a/train").glob("[!.]*"):
        path.rename(tmp_path / "moved" / path.name)
    made.append(make("a/train"))
    if not shard:
        made.append(make("a/train", overwrite=True))
    made += [{sample.encoded for sample in islice(synthgen.stream(), 4)} for _ in range(2)]
    assert len(set().union(*made)) == 4 * len(made)


@pytest.mark.parametrize("kind", ["words", "scenes"])
def test_a_moved_set_goes_on_with_the_seed_that_it_reports(kind, tmp_path):
    make = getattr(synthgen, kind)
    first = make(tmp_path / "first", 1)
    (tmp_path / "first").rename(tmp_path / "moved")
    assert synthgen.open_dataset(tmp_path / "moved").header["seed"] == first.seed
    for summary in (first, make(tmp_path / "moved", 2), make(tmp_path / "moved", 2)):
        assert f"seed {first.seed}" in str(summary)
    make(tmp_path / "again", 2, seed=first.seed)
    assert contents(tmp_path / "again") == contents(tmp_path / "moved")


def test_shards_that_begin_together_are_of_one_run(tmp_path):
    command = [SYNTHGEN, "words", tmp_path / "shards", "-n", "9", "--shard"]
    jobs = [subprocess.Popen([*command, f"{number}/3"]) for number in (2, 1, 0)]
    assert [job.wait() for job in jobs] == [0, 0, 0]
    synthgen.words(tmp_path / "shards", 9, shard=(1, 3), overwrite=True)
    synthgen.merge(tmp_path / "shards", tmp_path / "merged")
    seed = synthgen.open_dataset(tmp_path / "merged").header["seed"]
    synthgen.words(tmp_path / "local", 9, seed=seed)
    assert contents(tmp_path / "merged") == contents(tmp_path / "local")


def test_jobs_that_race_agree_on_a_seed(tmp_path):
    start = Barrier(16)

    def job(folder):
        start.wait()
        return agreed_seed(folder)

    with ThreadPoolExecutor(16) as pool:
        rounds = [set(pool.map(job, [tmp_path / f"{n}/shard"] * 16)) for n in range(5)]
    assert [len(seeds) for seeds in rounds] == [1] * 5 and len(set().union(*rounds)) == 5


def test_a_validation_set_is_found_in_its_training_data(tmp_path):
    def made(name, count, seed=1, **options):
        return synthgen.open_dataset(
            synthgen.words(tmp_path / name, count, seed=seed, **options).out
        )

    def exported(data, form):
        synthgen.export(data.path, tmp_path / f"{data.path.name}-{form}", form)
        return synthgen.open_dataset(tmp_path / f"{data.path.name}-{form}")

    train, val, other = made("train", 8), made("val", 3), made("other", 3, seed=2)
    assert "3 of its 3 samples" in find_overlap(val, train)
    assert "3 of its 8 samples" in find_overlap(train, val)
    assert "3 of its 3" in find_overlap(made("masked", 3, settings={"masks": True}), train)
    assert "3 of its 3" in find_overlap(exported(val, "folder"), exported(train, "lmdb"))
    assert "3 of its 3" in find_overlap(val, exported(train, "paddleocr"))
    assert find_overlap(other, train) is None
    assert find_overlap(exported(other, "folder"), train) is None
    assert find_overlap(made("digits", 3, settings={"text.patterns": [r"\d{9}"]}), train) is None

    shards = [made("shards", 12, shard=(number, 3)) for number in range(3)]
    assert find_overlap(shards[0], shards[1]) is None
    assert "4 of its 4" in find_overlap(shards[1], train)
    assert find_overlap(shards[2], train) is None
    shutil.move(shards[1].path, tmp_path / "held-out")
    rest = synthgen.open_dataset(tmp_path / "shards")
    assert find_overlap(synthgen.open_dataset(tmp_path / "held-out"), rest) is None

    recipe = synthgen.load_recipe()
    assert "seed (1)" in find_overlap(val, prepare("words", recipe, 1))
    assert find_overlap(val, prepare("words", recipe, 2)) is None
    assert find_overlap(exported(val, "lmdb"), prepare("words", recipe, 1)) is None
