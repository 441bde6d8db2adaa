"""CPU time and memory of the font catalogue (Linux).

    python benchmarks/fonts.py [FOLDER...] [--count 2000]

The fonts under the folders are copied, in turn, until there are `count` files. Each copy gets bytes
of its own at the end, so every one is probed and kept as a font of its own.
"""

import argparse
import itertools
import os
import re
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import uharfbuzz as hb

from synthgen.files import find_files
from synthgen.fontbook.catalogue import Catalogue, open_face
from synthgen.fontbook.faces import SUFFIXES
from synthgen.rng import Rng

PICKS = 100_000


@contextmanager
def timed(name, count=1):
    start = time.process_time()
    yield
    seconds = (time.process_time() - start) / count
    print(f"{name:44}", f"{seconds:7.2f} s" if count == 1 else f"{seconds * 1e6:7.1f} µs")


def megabytes():
    """Resident memory, mapped files included."""
    return int(re.findall(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def measure_picks(catalogue, cases):
    rng = Rng(0)
    for lang, text in cases.items():
        with timed(f"  pick, {lang}", PICKS):
            for _ in range(PICKS):
                catalogue.pick(rng, text, lang)


def measure_bundled():
    with timed("bundled, empty cache"):
        Catalogue([])
    with timed("bundled, warm cache"):
        catalogue = Catalogue([])
    with timed(f"  unpacking all {len(catalogue.faces)} faces, once"):
        for face in catalogue.faces:
            open_face(face)
    measure_picks(catalogue, {"en": "Pharmacy", "zh": "北京专卖店", "ar": "مرحبا"})


def measure_many(sources, count, folder):
    folder.mkdir()
    for number, source in zip(range(count), itertools.cycle(sources)):
        (folder / f"{number}{source.suffix}").write_bytes(source.read_bytes() + number.to_bytes(4))
    with timed(f"{count} fonts ({len(sources)} distinct), empty cache"):
        Catalogue([folder])
    with timed(f"{count} fonts, warm cache"):
        catalogue = Catalogue([folder])
    measure_picks(catalogue, {"en": "Pharmacy"})
    for used, face in enumerate(Rng(0).sample(catalogue.faces, len(catalogue.faces)), 1):
        buffer = hb.Buffer()
        buffer.add_str("Pharmacy")
        buffer.guess_segment_properties()
        hb.shape(hb.Font(open_face(face)), buffer)
        if used % 500 == 0 or used == len(catalogue.faces):
            print(f"{f'  memory after using {used} faces':44} {megabytes():7} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    arguments = parser.parse_args()
    sources = [path for folder in arguments.folders for path in find_files(folder, SUFFIXES)[0]]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SYNTHGEN_CACHE"] = f"{scratch}/cache"
        measure_bundled()
        if sources:
            measure_many(sources, arguments.count, Path(scratch, "fonts"))


if __name__ == "__main__":
    main()
