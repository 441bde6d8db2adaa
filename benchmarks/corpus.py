"""CPU time of the text writer, and its time and memory on a large corpus (Linux).

python benchmarks/corpus.py [--megabytes 1000]
"""

import argparse
import os
import resource
import tempfile
import time
from pathlib import Path

from synthgen.recipe.text import TextSettings
from synthgen.rng import Rng
from synthgen.text.writer import Writer

ALPHABET = frozenset(map(chr, [*range(0x20, 0xD800), *range(0xFF00, 0xFFF0)]))
DRAWS = 100_000


def measure(name: str, settings: TextSettings) -> None:
    start = time.process_time()
    writer = Writer(settings, 0, ALPHABET)
    opened, rng = time.process_time(), Rng(0)
    for index in range(DRAWS):
        writer.draw(rng, index, "word")
    each = (time.process_time() - opened) / DRAWS * 1e6
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{name:20} opens in {opened - start:7.3f} s, {each:5.1f} µs a word, peak {peak} MB")


def write_corpus(path: Path, megabytes: int) -> None:
    writer, rng = Writer(TextSettings(lang={"en": 1, "zh": 1}), 0, ALPHABET), Rng(0)
    lines = [writer.draw(rng, 0, "line").string for _ in range(20_000)]
    with path.open("wb") as file:
        while file.tell() < megabytes * 1_000_000:
            file.write("".join(f"{line} {rng.pick(lines)}\n" for line in lines).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    megabytes = parser.parse_args().megabytes
    for lang in ("en", "zh", "ar", "hi"):
        measure(lang, TextSettings(lang={lang: 1}))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SYNTHGEN_CACHE"] = folder
        path = Path(folder, "corpus.txt")
        write_corpus(path, megabytes)
        measure(f"{megabytes} MB, first run", TextSettings(corpus=[path]))
        measure(f"{megabytes} MB, cached", TextSettings(corpus=[path]))


if __name__ == "__main__":
    main()
