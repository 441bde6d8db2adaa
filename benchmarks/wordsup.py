"""What bootstrapping adds to a character detector.

One warmed-up detector carries on for the same number of steps in two ways: on synthetic data alone,
and with the even-numbered crops of a real set, stripped of their character boxes. Both are scored
on the odd-numbered crops. Finished runs in WORK are reused.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from synthgen.trainers.registry import load_model
from synthgen.trainers.train import train

import synthgen
from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.writing import write_lmdb


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("real", type=Path, help="crops with a char_boxes.json")
    parser.add_argument("--synthetic-scenes", type=Path, required=True)
    parser.add_argument("--scenes", type=Path, nargs="*", default=[], help="for word F, 60 of each")
    parser.add_argument("--steps", type=int, nargs=2, default=(400, 250), metavar=("WARM", "MORE"))
    args = parser.parse_args()

    real, work = list(synthgen.open_dataset(args.real)), args.work
    if not (work / "weak").exists():
        write_lmdb((replace(sample, words=[]) for sample in real[::2]), work / "weak", "words")
    synthgen.words(work / "words", 20_000, seed=0, workers=1)
    synthetic, weights = [work / "words", args.synthetic_scenes], [2, 1]
    train("wordsup", synthetic, work / "warm", weights=weights, steps=args.steps[0])
    more = {
        "init": work / "warm",
        "steps": args.steps[1],
        "settings": {"model.warm_up": 0},
        "seed": 1,
    }
    train("wordsup", synthetic, work / "synthetic", weights=weights, **more)
    train(
        "wordsup", [*synthetic, work / "weak"], work / "bootstrapped", weights=[*weights, 1], **more
    )

    for name in ("synthetic", "bootstrapped"):
        model = load_model(work / name)
        print(name, "characters:", model.evaluate(real[1::2], "words"), flush=True)
        for path in args.scenes:
            some = readable_samples(synthgen.open_dataset(path), 60)
            print(name, f"words of {path.name}:", model.evaluate(some, "scenes"), flush=True)


if __name__ == "__main__":
    main()
