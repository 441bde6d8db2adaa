"""CPU time and memory of export, check and the report, as the data set grows (Linux).

python benchmarks/formats.py CROPS [--sizes 100000 1000000] [--jobs lmdb check report]

CROPS is a data set from `synthgen words`; larger ones are made by repeating its records.
"""

import argparse
import multiprocessing
import re
import shutil
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from synthgen.datasets.exporting import export
from synthgen.datasets.formats.table import WRITTEN
from synthgen.datasets.reading import open_data
from synthgen.datasets.writing import store_records
from synthgen.inspection.checking import check
from synthgen.inspection.report import write_report

JOBS = (*WRITTEN, "check", "check-no-decode", "report")


def run(job: str, data: Path, out: Path, results: Connection) -> None:
    start = time.process_time()
    if job in WRITTEN:
        export(data, out / job, job)
    elif job == "report":
        write_report(data, out / "report.html")
    else:
        check(data, decode_images=job == "check")
    results.send(time.process_time() - start)


def measure(job: str, data: Path, out: Path) -> tuple[float, float]:
    """CPU seconds, and the peak in MB of the memory that is not a mapped file."""
    context = multiprocessing.get_context("spawn")
    results, sender = context.Pipe(duplex=False)
    worker = context.Process(target=run, args=(job, data, out, sender))
    worker.start()
    sender.close()
    peak = 0
    while not results.poll(0.02):
        status = Path(f"/proc/{worker.pid}/status").read_text()
        peak = max([peak, *map(int, re.findall(r"RssAnon:\s+(\d+)", status))])
    seconds = results.recv()
    worker.join()
    shutil.rmtree(out)
    return seconds, peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--jobs", choices=JOBS, nargs="+", default=JOBS)
    arguments = parser.parse_args()
    crops = open_data(arguments.crops)
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            data, out = Path(scratch, "data"), Path(scratch, "out")
            store_records((crops.record(n % len(crops)) for n in range(size)), data, crops.header)
            for job in arguments.jobs:
                out.mkdir()
                seconds, peak = measure(job, data, out)
                rate = f"{size / seconds:8,.0f} a second"
                print(f"{size:9,} {job:16} {seconds:6.1f} s {rate} {peak:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
