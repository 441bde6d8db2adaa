"""Long runs: two workers against one, the writer alone, memory at two sizes, and random kills."""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil

import synthgen
from synthgen.datasets.store.folder import StoreWriter


def start(out, count, workers):
    command = [Path(sys.executable).with_name("synthgen"), "words", out, "-n", str(count)]
    return psutil.Popen([*command, "--seed=0", f"--workers={workers}"], stdout=subprocess.DEVNULL)


def workers(folder, count=40_000):
    seconds = []
    for number in (1, 2):
        began = time.perf_counter()
        start(folder / str(number), count, number).wait()
        seconds.append(time.perf_counter() - began)
    return (
        f"{count:,} crops in {seconds[0]:.1f} s with one, {seconds[0] / seconds[1]:.2f}x with two"
    )


def writer(folder, commits=100):
    records = [sample.to_record() for sample in islice(synthgen.stream(seed=0), 2048)]
    began = time.perf_counter()
    with StoreWriter(folder) as store:
        store.create({})
        for _ in range(commits):
            store.append(records, {})
    return f"{store.count / (time.perf_counter() - began):,.0f} crops a second, synced to disk"


def memory(folder):
    peaks = []
    for count in (100_000, 1_000_000):
        process, peak = start(folder / str(count), count, 2), 0
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes = [p.memory_info() for p in (process, *process.children())]
                peak = max(peak, sum(size.rss - size.shared for size in sizes))
            time.sleep(0.5)
        peaks.append(f"{peak / 1e6:.0f} MB for {count:,}")
    return f"all processes, mapped files aside: {', '.join(peaks)}"


def kills(folder, count=60_000, times=20):
    """One run is killed again and again, and has to end as one that never was."""
    rng, sizes, file = random.Random(0), [], folder / "killed/data.mdb"

    def size():
        return file.stat().st_size if file.exists() else 0

    for _ in range(times):
        process = start(folder / "killed", count, 2)
        before = size()
        while process.poll() is None and size() == before:  # Until it is writing.
            time.sleep(0.005)
        time.sleep(rng.uniform(0, 0.8))
        if process.poll() is not None:
            break
        process.kill()
        process.wait()
        sizes.append(len(synthgen.open_dataset(file.parent)))
    for name in ("killed", "whole"):
        start(folder / name, count, 2).wait()
    killed, whole = (synthgen.open_dataset(folder / name) for name in ("killed", "whole"))
    same = killed.header == whole.header and all(
        killed.record(i) == whole.record(i) for i in range(count)
    )
    return f"{len(sizes)} kills, at {sizes} samples: {'identical' if same else 'DIFFERENT'}"


def main():
    jobs = {job.__name__: job for job in (workers, writer, memory, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(jobs), help=", ".join(jobs))
    for name in parser.parse_args().jobs:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {jobs[name](Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
