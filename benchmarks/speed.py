"""Samples a CPU-second through the command line, written to LMDB, with start-up left out.

Each case runs twice, short and long, and the difference is reported. `--yardstick` names a command
that prints its own rate; it runs beside every case, so that figures compare across machines.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import synthgen

CASES = {
    "words": ("words", 20_000, []),
    "zh": ("words", 6_000, ["--lang", "zh"]),
    "ar": ("words", 6_000, ["--lang", "ar"]),
    "hi": ("words", 6_000, ["--lang", "hi"]),
    **{
        name: ("words", 3_000, ["--recipe", name])
        for name in ("plain", "hard", "caption", "lcd", "dot-matrix", "embossed", "seal")
    },
    "scenes": ("scenes", 400, []),
}


def run(kind, count, options, out):
    """CPU-seconds and peak megabytes of one single-process run."""
    command = [Path(sys.executable).with_name("synthgen"), kind, out, "-n", str(count), *options]
    process = subprocess.Popen(
        [*command, "--workers", "1", "--seed", "0", "--overwrite"], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def describe(out):
    data = synthgen.open_dataset(out)
    samples = [data[index] for index in range(0, len(data), len(data) // 200)]
    if data.header["kind"] == "words":
        return f"median height {statistics.median(s.height for s in samples):.0f} px"
    legible = statistics.mean(sum(not word.ignore for word in s.words) for s in samples)
    return f"{legible:.1f} legible words each"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--yardstick", type=shlex.split)
    parser.add_argument("--backgrounds", help="photos for the scenes")
    parser.add_argument("--fonts", help="in place of the bundled ones")
    parser.add_argument("--own-grounds", action="store_true", help="cut crops from the photos too")
    args = parser.parse_args()
    for name in args.cases:
        kind, count, options = CASES[name]
        if args.fonts:
            options = [*options, "--fonts", args.fonts]
        if args.backgrounds and (kind == "scenes" or args.own_grounds):
            options = [*options, "--backgrounds", args.backgrounds]
        with tempfile.TemporaryDirectory() as out:
            run(kind, 1, options, out)  # Fills the caches on disk.
            short, _ = run(kind, count // 10, options, out)
            long, peak = run(kind, count + count // 10, options, out)
            rate = count / (long - short)
            report = f"{name:7}{rate:7,.0f} a CPU-second, {describe(out)}, peak {peak:.0f} MB"
        if args.yardstick:
            yardstick = float(subprocess.check_output(args.yardstick))
            report += f", {rate / yardstick:.3f} yardsticks of {yardstick:,.0f}"
        print(report, flush=True)


if __name__ == "__main__":
    main()
