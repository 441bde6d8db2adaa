"""One row of the table of detectors: trains a method into RUN, unless it is there, and scores it.

Use OMP_NUM_THREADS=1 on an idle core, so that minutes are CPU-minutes.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from synthgen.trainers.detect.base.outlines import area, side_lengths
from synthgen.trainers.engine.model import read_tensors
from synthgen.trainers.engine.run_folder import RESUME
from synthgen.trainers.registry import load_model
from synthgen.trainers.train import train

import synthgen
from synthgen.cli.options import overrides
from synthgen.datasets.dataset import readable_samples

LONG = 8  # times as long as it is thick
CURVED = 2 / 3  # of its quad, at most, is filled by a plainly curved word


def is_long(word):
    sides = side_lengths(word.quad)
    return sides.max() >= LONG * sides.min()


def is_curved(word):
    return word.polygon is not None and area(word.polygon) < CURVED * area(word.quad)


def only(wanted, results):
    """The same results, with all other text ignored."""
    return [
        (replace(s, words=[replace(w, ignore=w.ignore or not wanted(w)) for w in s.words]), found)
        for s, found in results
    ]


def report(name, scores):
    shown = (key for key in scores if key.endswith("f1") or key in ("precision", "recall"))
    print(
        f"  {name}:",
        *(f"{key} {scores[key]:.3f}" for key in shown),
        f"of {scores['truths']}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--method", help="to train; without it, RUN is only scored")
    parser.add_argument("--preset")
    parser.add_argument("--data", type=Path, nargs="+", default=[])
    parser.add_argument("--weights", type=float, nargs="+", default=[])
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--set", action="append", metavar="model.KEY=VALUE")
    parser.add_argument("--first-stage", type=Path, help="an srpn run")
    parser.add_argument("--score", type=Path, nargs="+", default=[], help="sets of scenes")
    parser.add_argument("--long", type=Path, help="a set to score whole, and by its long lines")
    parser.add_argument("--curved", type=Path, help="a set to score whole, and by its curved words")
    args = parser.parse_args()

    if args.method:
        options = {
            "preset": args.preset,
            "weights": args.weights,
            "settings": overrides(args.set, {}),
        }
        train(args.method, args.data, args.run, minutes=args.minutes, device="cpu", **options)
    tally, model = read_tensors(args.run / RESUME)[1]["tally"], load_model(args.run)
    if args.first_stage:
        model.follow(load_model(args.first_stage))
    print(
        f"{model.method}: {tally['cpu_seconds'] / 60:.1f} CPU-minutes, {tally['samples']:,} views, "
        f"threshold {model.config.threshold:.3f}"
    )
    parts = [(path, None) for path in args.score] + [(args.long, is_long), (args.curved, is_curved)]
    for path, wanted in (part for part in parts if part[0]):
        samples = list(readable_samples(synthgen.open_dataset(path)))
        start = time.process_time()
        results = list(model.results(samples, "scenes"))
        print(f"{path.name}: {(time.process_time() - start) / len(samples):.3f} CPU-s a photo")
        report("all", model.score(results, "scenes"))
        if wanted:
            report(
                wanted.__name__.removeprefix("is_"), model.score(only(wanted, results), "scenes")
            )


if __name__ == "__main__":
    main()
