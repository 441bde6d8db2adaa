"""Fits a recipe on a few real crops, trains a small CRNN on it alone, and reads the other crops.

python benchmarks/fit.py REAL_DATA OUT [--crops 100] [--steps 1000]
"""

import argparse
import random
import time
from pathlib import Path

from synthgen.trainers.evaluation import evaluate
from synthgen.trainers.train import train

import synthgen


def write_part(data: synthgen.Dataset, indices: list[int], folder: Path) -> None:
    folder.mkdir(parents=True)
    rows = []
    for index in indices:
        sample = data[index]
        name = f"{index}.{'png' if sample.encoded.startswith(bytes([0x89])) else 'jpg'}"
        (folder / name).write_bytes(sample.encoded)
        rows.append(f"{name}\t{sample.label}\n")
    (folder / "labels.tsv").write_text("".join(rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--crops", type=int, default=100, help="how many to fit on")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the split and the training")
    options = parser.parse_args()

    data, out = synthgen.open_dataset(options.data), options.out
    order = list(range(len(data)))
    random.Random(options.seed).shuffle(order)
    write_part(data, order[: options.crops], out / "seen")
    write_part(data, order[options.crops :], out / "unseen")

    start = time.process_time()
    synthgen.fit(out / "seen", out / "recipe.toml")
    print(f"fit: {time.process_time() - start:.1f} CPU-seconds", flush=True)
    recipes = [str(out / "recipe.toml")]
    train("crnn", recipes, out / "run", preset="small", steps=options.steps, seed=options.seed)
    for part in ("seen", "unseen"):
        print(f"{part}: {evaluate(str(out / 'run'), out / part)}")


if __name__ == "__main__":
    main()
