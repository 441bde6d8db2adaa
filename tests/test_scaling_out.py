"""Shards and a real two-node Ray cluster, on loopback, give a local run's samples."""

import os
import signal
import subprocess
import time

import pytest

import synthgen
from synthgen.errors import SynthgenError
from synthgen.photos import find_photos
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.surfaces.analyze import analyze_photos
from tests.rooms import render_room
from tests.test_run import SYNTHGEN, contents


def test_shards_merge_into_the_local_run(tmp_path):
    for number in (2, 0):
        seed = synthgen.words(tmp_path / "shards", 700, shard=(number, 3)).seed
    with pytest.raises(SynthgenError, match="missing"):
        synthgen.merge(tmp_path / "shards", tmp_path / "merged")
    subprocess.run(
        [SYNTHGEN, "words", tmp_path / "shards", "-n", "700", "--shard", "1/3"], check=True
    )
    synthgen.merge(tmp_path / "shards", tmp_path / "merged")
    synthgen.words(tmp_path / "local", 700, seed=seed)
    assert contents(tmp_path / "merged") == contents(tmp_path / "local")
    assert synthgen.words(tmp_path / "merged", 710).written == 10


@pytest.mark.parametrize(
    ("count", "shard", "message"),
    [
        (9, (0, 4), "of another run"),
        (12, (0, 3), "-n of all shards = 9, not 12"),
        (9, (3, 3), "counts from 0"),
        (9, None, "holds shards"),
    ],
)
def test_shards_of_two_runs_never_mix(count, shard, message, tmp_path):
    synthgen.words(tmp_path, 9, shard=(0, 3))
    with pytest.raises(SynthgenError, match=message):
        synthgen.words(tmp_path, count, shard=shard)
    assert [path.name for path in tmp_path.iterdir()] == ["shard-00000-of-00003"]


@pytest.fixture
def cluster(tmp_path, monkeypatch, request):
    # Without this file Ray asks the cloud providers' metadata addresses where it is running.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # loopback only
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 10**8, "node_ip_address": "127.0.0.1"}
    on_sigterm = signal.getsignal(signal.SIGTERM)
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    yield cluster, cluster.add_node(**node | getattr(request, "param", {}))
    cluster.shutdown()
    signal.signal(signal.SIGTERM, on_sigterm)  # Ray leaves its own, which exits.


def test_a_cluster_that_loses_a_node_still_gives_the_local_samples(cluster, tmp_path):
    cluster, doomed = cluster
    render_room().write(tmp_path)
    # The nodes have a cache of their own, and another working folder.
    driver = {"cwd": tmp_path, "env": os.environ | {"SYNTHGEN_CACHE": str(tmp_path / "cache")}}
    scenes = [SYNTHGEN, "scenes", "-n", "500", "--size", "256x192", "--set", "scenes.texts=3"]
    scenes += ["--backgrounds", "photos", "--depth-maps", "depth", "--class-masks", "masks"]

    process = subprocess.Popen([*scenes, "shards", "--ray", cluster.address], **driver)
    while process.poll() is None and len(list(tmp_path.glob("shards/*/data.mdb"))) < 2:
        time.sleep(0.02)
    assert process.poll() is None
    cluster.remove_node(doomed, allow_graceful=False)
    assert process.wait() == 0

    seed = synthgen.open_dataset(tmp_path / "shards").header["seed"]
    subprocess.run([*scenes, "local", f"--seed={seed}"], check=True, **driver)
    local, shards = (synthgen.open_dataset(tmp_path / name) for name in ("local", "shards"))
    assert len(shards) == 500 and not shards.faults
    assert all(local.record(index) == shards.record(index) for index in range(500))
    assert local.header["rejections"] == shards.header["rejections"]
    again = subprocess.check_output(
        [*scenes, "shards", "--ray", cluster.address], text=True, **driver
    )
    assert "already holds 500" in again

    crops = [SYNTHGEN, "words", "-n", "9", "--backgrounds", "photos"]
    seeds = []
    for _ in range(2):
        subprocess.run([*crops, "crops", "--overwrite", "--ray", cluster.address], **driver)
        shards = synthgen.open_dataset(tmp_path / "crops")
        seeds.append(shards.header["seed"])
    subprocess.run([*crops, "local-crops", f"--seed={seeds[1]}"], check=True, **driver)
    local = synthgen.open_dataset(tmp_path / "local-crops")
    assert seeds[0] != seeds[1] and "text search" in shards.header["assets"]
    assert all(local.record(index) == shards.record(index) for index in range(9))


@pytest.mark.parametrize(
    ("nodes", "device", "count", "needs"),
    [
        ([{"CPU": 8}, {"CPU": 32, "GPU": 2}], "auto", 8, {"num_gpus": 0.25, "num_cpus": 4}),
        (
            [{"CPU": 4, "GPU": 1}, {"CPU": 64, "GPU": 1}],
            "cuda",
            4,
            {"num_gpus": 0.5, "num_cpus": 2},
        ),
        ([{"CPU": 8}, {"CPU": 32, "GPU": 2}], "cpu", 40, {"num_cpus": 1}),
        ([{"memory": 1}], "auto", 1, {"num_cpus": 1}),
    ],
)
def test_analysts_share_a_gpu_and_take_its_cores(nodes, device, count, needs):
    from synthgen.run.cluster import analysts_for

    assert analysts_for(nodes, SurfaceSettings(device=device)) == (count, needs)


@pytest.mark.parametrize("cluster", [{"num_cpus": 4, "num_gpus": 1}], indirect=True)
def test_analysts_are_kept_from_task_to_task(cluster, tmp_path, monkeypatch):
    """The node only claims to have a GPU, which photos with their own maps never touch."""
    import ray

    from synthgen.run.cluster import analyze_remotely, connected

    monkeypatch.setattr("synthgen.run.cluster._PHOTOS_PER_TASK", 1)
    for number in range(6):
        settings = render_room(5 * number, size=(64, 48)).write(tmp_path, str(number))
    settings = settings.model_copy(update={"existing_text": False, "device": "cuda"})
    photos = find_photos([tmp_path / "photos"])
    with connected(cluster[0].address):
        made = dict(analyze_remotely(photos, settings))
        assert len(ray._private.state.actors()) == 2
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "cache"))
    local = [path.read_bytes() for path in analyze_photos(photos, settings)]
    assert [made[photo] for photo in photos] == local
