"""Scores recognisers on real words that are steep or curved, in upright crops.

    python benchmarks/steep.py runs/crnn runs/rare --scenes ic15 --scenes ic03

`steep` words are as they were photographed. Few sets have curved ones, so the `level` words are
also `turned` by 20 to 45 degrees and `bent` through 60 to 150, with the photo round them.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from synthgen.trainers.registry import load_model

import synthgen
from synthgen.geometry import Image, Points
from synthgen.rng import Rng
from synthgen.sample import Sample

STEEP, LEVEL = 10, 3  # degrees
SHORTEST, LOWEST = 3, 16  # characters; pixels


def tilt(run: Points) -> float:
    return abs(math.degrees(math.atan2(run[1], run[0])))


def cut(image: Image, points: Points, text: str) -> Sample:
    left, top = (points.min(axis=0) - 2).clip(0).astype(int)
    right, bottom = (points.max(axis=0) + 3).astype(int)
    pixels = image[top:bottom, left:right, ::-1]
    return Sample(cv2.imencode(".png", pixels)[1].tobytes(), text, *pixels.shape[1::-1])


def reshaped(image: Image, quad: Points, text: str, turn: float, arc: float) -> Sample:
    """A level word along an arc, in radians, and turned."""
    (width, height), centre = np.ptp(quad, axis=0), quad.mean(axis=0)
    bend = np.clip(arc / width, -1 / height, 1 / height) or 1e-6
    spin, radius = np.exp(1j * turn), 1 / bend
    edge = np.linspace(-width / 2, width / 2, 20) + 1j * np.array([[-height / 2], [height / 2]])
    shown = spin * 1j * (radius - (radius - edge.imag) * np.exp(1j * bend * edge.real))
    xs, ys = (np.arange(part.min() - 2, part.max() + 2) for part in (shown.real, shown.imag))
    spokes = 1 + 1j * bend * (xs + 1j * ys[:, None]) / spin
    maps = centre[0] + np.angle(spokes) * radius, centre[1] + (1 - abs(spokes)) * radius
    pixels = cv2.remap(image, *np.float32(maps), cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return cut(pixels, np.array([(0, 0), pixels.shape[1::-1]]), text)


def of_scene(scene: Sample, rng: Rng) -> Iterator[tuple[str, Sample]]:
    image = scene.image
    for word in scene.words:
        if word.ignore or len(word.text) < SHORTEST:
            continue
        degrees = tilt(word.quad[1:3].sum(axis=0) - word.quad[::3].sum(axis=0))
        if degrees >= STEEP:
            yield "steep", cut(image, word.quad, word.text)
        elif degrees < LEVEL and np.ptp(word.quad[:, 1]) >= LOWEST:
            sign = rng.choice((-1, 1))
            turn, arc = (sign * math.radians(rng.uniform(*span)) for span in ((20, 45), (60, 150)))
            yield "level", cut(image, word.quad, word.text)
            yield "turned", reshaped(image, word.quad, word.text, turn, 0)
            yield "bent", reshaped(image, word.quad, word.text, 0, arc)


def main(
    models: list[str],
    scenes: Annotated[list[Path], typer.Option(help="Real photos with labelled words.")],
) -> None:
    groups, rng = defaultdict(list), Rng(0)
    for dataset in map(synthgen.open_dataset, scenes):
        for sample in dataset:
            for name, crop in of_scene(sample, rng):
                groups[name].append(crop)
    print("| Model |", *(f"{name} ({len(crops)}) |" for name, crops in sorted(groups.items())))
    for name in models:
        model = load_model(name, "auto")
        scores = (model.evaluate(groups[group], "words") for group in sorted(groups))
        print(f"| {name} |", *(f"{100 * one['word_accuracy']:.1f} |" for one in scores))


if __name__ == "__main__":
    typer.run(main)
