"""Text so plain that a tiny network learns it in seconds, and a way to stop a run part way."""

import cv2
import numpy as np

from synthgen.datasets.writing import write_lmdb
from synthgen.geometry import corners
from synthgen.rng import Rng
from synthgen.sample import Char, Sample, Word

TINY_DETECTOR = {
    "backbone": "test_resnet",
    "pretrained": False,
    "frozen": [],
    "merges": [24, 24],
    "side": 96,
    "zoom": 1,
    "scales": [1],
    "batch_size": 3,
    "learning_rate": 0.01,
}
PITCH, HEIGHT = 14, 20


def _write(image, left, top, rng):
    chars = []
    for at in range(left, left + PITCH * rng.whole((3, 4)), PITCH):
        chars.append(Char(rng.pick("0147"), corners((at, top, at + PITCH, top + HEIGHT))))
        cv2.putText(image, chars[-1].text, (at, top + HEIGHT - 2), 0, 0.7, (255, 255, 255), 2)
    quad = corners((left, top, at + PITCH, top + HEIGHT))
    return Word("".join(char.text for char in chars), quad, chars=chars)


def _sample(image, words):
    encoded, label = cv2.imencode(".png", image)[1].tobytes(), "\n".join(w.text for w in words)
    return Sample(encoded, label, *image.shape[1::-1], words=words)


def toy_crops(count, seed=0):
    rng = Rng(seed)
    for _ in range(count):
        image = np.full((HEIGHT + 4, 4 * PITCH + 4, 3), rng.below(100), np.uint8)
        yield _sample(image, [_write(image, rng.below(4), rng.below(4), rng)])


def toy_scenes(count, seed=0):
    rng = Rng(seed)
    for _ in range(count):
        image = np.full((128, 128, 3), rng.below(100), np.uint8)
        words = [_write(image, 4 + rng.below(64), top + rng.below(8), rng) for top in (8, 50, 92)]
        yield _sample(image, words)


def write_toys(samples, path, kind):
    write_lmdb(samples, path, kind)
    return path


class Stop(Exception):
    def __init__(self, model):
        self.model = model


def stop_at(share, architecture, monkeypatch):
    """Training raises `Stop` at its first step past this share of the run."""
    loss = architecture.loss

    def stopping(model, batch, progress):
        if progress >= share:
            raise Stop(model)
        return loss(model, batch, progress)

    monkeypatch.setattr(architecture, "loss", stopping)
