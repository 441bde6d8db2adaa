"""Epochs of live samples in a user's own torch loop."""

import copy
import socket
from itertools import islice
from operator import attrgetter

import pytest
import torch
from synthgen.trainers.stream import SampleStream
from torch.testing._internal.distributed.fake_pg import FakeStore
from torch.utils.data import DataLoader

from tests.pixels import corpus, draw

PICTURE = attrgetter("encoded")


def epochs(stream, count=2, **options):
    loader = DataLoader(stream, None, **options)
    return [list(islice(loader, 4)) for _ in range(count)]


def assert_all_differ(runs):
    assert len({picture for run in runs for picture in run}) == sum(map(len, runs))


@pytest.mark.parametrize(
    ("workers", "context", "persistent"),
    [(0, None, False), (2, "fork", False), (2, "fork", True), (1, "spawn", False)],
)
def test_each_epoch_is_new_and_a_seed_repeats_them(workers, context, persistent):
    stream = SampleStream(seed=3, transform=PICTURE)
    twin = copy.deepcopy(stream)
    options = {"multiprocessing_context": context, "persistent_workers": persistent}
    seen = epochs(stream, num_workers=workers, **options)
    assert_all_differ(seen)
    assert seen[0][0] == draw(1, seed=3)[0].encoded
    assert epochs(twin, num_workers=workers) == seen


def test_streams_with_no_seed_differ_and_say_theirs():
    streams = [SampleStream(transform=PICTURE) for _ in range(2)]
    seen = [epochs(stream, 1)[0] for stream in streams]
    assert_all_differ(seen)
    assert epochs(SampleStream(seed=streams[0].seed, transform=PICTURE), 1) == seen[:1]


def test_ranks_share_no_sample_in_any_epoch():
    seen = []
    for rank in (0, 1):
        torch.distributed.init_process_group("fake", rank=rank, world_size=2, store=FakeStore())
        stream = SampleStream(seed=0, transform=PICTURE)
        torch.distributed.destroy_process_group()
        seen += epochs(stream)
    assert_all_differ(seen)


def lines_of_rank(rank, folder):
    torch.distributed.init_process_group("gloo", f"file://{folder}/group", rank=rank, world_size=2)
    settings = {"text.corpus": [folder / "corpus.txt"], "text.once": True}
    stream = SampleStream(settings=settings, transform=attrgetter("label"))
    torch.distributed.destroy_process_group()
    next(iter(stream))  # A look at one sample is an epoch too.
    (folder / f"rank{rank}").write_text(" ".join(DataLoader(stream, None, num_workers=2 * rank)))


def test_ranks_with_no_seed_use_each_line_once_whatever_their_workers(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))  # loopback
    lines = [str(number) for number in range(800)]
    corpus(tmp_path, *lines)
    torch.multiprocessing.start_processes(lines_of_rank, (tmp_path,), 2, start_method="fork")
    seen = [line for rank in (0, 1) for line in (tmp_path / f"rank{rank}").read_text().split()]
    assert sorted(seen) == sorted(lines)
