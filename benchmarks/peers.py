"""Times other generators beside synthgen's default crops, on the same fonts, words and photos.

    python benchmarks/peers.py FONTS WORDS PHOTOS --peer NAME 1000 'other -n {count} -o {out}'

A peer's command may also hold {fonts}, {words} and {photos}. Each generator runs twice, short and
long, and the difference in CPU time counts, so start-up is left out. The time of a command's own
workers counts if it waits for them. Generators take turns, and the median round is reported.
"""

import argparse
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SYNTHGEN = (
    f"{shlex.quote(str(Path(sys.executable).with_name('synthgen')))} words {{out}} -n {{count}} "
    "--fonts {fonts} --corpus {words} --backgrounds {photos} --workers 1"
)


def cpu_seconds(command, count, assets):
    with tempfile.TemporaryDirectory() as out:
        arguments = shlex.split(command)
        for name, value in {"count": count, "out": out, **assets}.items():
            arguments = [part.replace(f"{{{name}}}", str(value)) for part in arguments]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = subprocess.run(arguments, capture_output=True, text=True, errors="replace")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if result.returncode or not any(Path(out).iterdir()):
            sys.exit(f"{result.stderr}failed, or wrote nothing: {shlex.join(arguments)}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def rate(command, count, assets):
    short = max(count // 10, 1)
    start_up = cpu_seconds(command, short, assets)
    return count / (cpu_seconds(command, short + count, assets) - start_up)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = "fonts", "words", "photos"
    for name in names:
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--peer", nargs=3, action="append", default=[], metavar=("NAME", "COUNT", "COMMAND")
    )
    parser.add_argument("-n", type=int, default=10_000, help="synthgen's count")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--yardstick", type=shlex.split, help="a command that prints its own rate")
    args = parser.parse_args()
    assets = {name: getattr(args, name).absolute() for name in names}
    generators = [("synthgen", args.n, SYNTHGEN), *args.peer]

    for _, _, command in generators:
        cpu_seconds(command, 1, assets)  # Fills the caches on disk.
    rates, yardsticks = {name: [] for name, _, _ in generators}, []
    for _ in range(args.rounds):
        for name, count, command in generators:
            rates[name].append(rate(command, int(count), assets))
        if args.yardstick:
            yardsticks.append(float(subprocess.check_output(args.yardstick)))

    for name, own in rates.items():
        median = statistics.median(own)
        report = f"{name:15}{median:8,.1f} a CPU-second ({min(own):,.1f} to {max(own):,.1f})"
        if yardsticks:
            yardstick = statistics.median(yardsticks)
            report += f", {median / yardstick:.3g} yardsticks of {yardstick:,.0f}"
        if name != "synthgen":
            report += f"; synthgen makes {statistics.median(rates['synthgen']) / median:.1f} times"
        print(report)


if __name__ == "__main__":
    main()
