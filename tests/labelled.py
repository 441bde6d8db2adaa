"""Small data sets with awkward labels, and the plain form in which readers are compared."""

import cv2
import numpy as np

from synthgen.datasets.writing import write_lmdb
from synthgen.geometry import corners
from synthgen.sample import Background, Char, Line, Sample, Word
from synthgen.typeset.clusters import split_clusters

AWKWARD = [
    *("a/b:c*", "$5.99", "1,000", '"x"', "Hello, world", "हँसोहीं", "سعر 25", "مَدْرَسَة", "007"),
    *("NA", "null", "a\\", '\\"', "[1]", "../x", "東京駅", "𠮷野家", "ab\u200bcd", "<b>&amp;"),
]


def picture(width=96, height=32, seed=0, suffix=".jpg"):
    """Smooth colours, different for each seed."""
    coarse = np.random.default_rng(seed).integers(0, 256, (3, 4, 3), np.uint8)
    return cv2.imencode(suffix, cv2.resize(coarse, (width, height)))[1].tobytes()


def word(text, quad, line=0, **fields):
    quad = corners(quad) if np.ndim(quad) == 1 else np.array(quad, float)
    letters = [cluster.text for cluster in split_clusters(text) if cluster.visible]
    steps = np.linspace(0, 1, len(letters) + 1)[:, None]
    top, bottom = quad[0] + (quad[1] - quad[0]) * steps, quad[3] + (quad[2] - quad[3]) * steps
    chars = [
        Char(letter, np.array((top[at], top[at + 1], bottom[at + 1], bottom[at])).round(1))
        for at, letter in enumerate(letters)
    ]
    return Word(text, quad, line=line, font="Plain", chars=chars, **fields)


def crop(label, seed=0):
    texts = label.split()
    words = [word(text, (2 + 46 * at, 4, 46 + 46 * at, 28)) for at, text in enumerate(texts)]
    lines = [Line(label, corners((2, 4, 92, 28)), "rtl" if label.startswith("س") else "ltr")]
    return Sample(picture(seed=seed), label, 96, 32, lines, words)


def scene(words, seed=0, photo=None, size=(320, 240)):
    """Each word is a line of its own."""
    for number, each in enumerate(words):
        each.line = number
    lines = [Line(each.text, each.quad) for each in words]
    label = "\n".join(line.text for line in lines)
    background = Background(photo, np.eye(3)) if photo else None
    return Sample(picture(*size, seed), label, *size, lines, words, background)


def awkward_crops():
    return [crop(label, seed) for seed, label in enumerate(AWKWARD)]


def awkward_scenes():
    """A scene of every awkward word, and a scene of one."""
    slanted = np.array(((10, 10), (90, 14), (88, 34), (8, 30)))
    texts = " ".join(AWKWARD).split()
    words = [
        word(text, slanted + np.array((at % 3 * 100, at // 3 * 30)))
        for at, text in enumerate(texts)
    ]
    return [scene(words), scene([word("lone", (20, 30, 120, 70))], seed=1)]


def stored(folder, samples, kind):
    write_lmdb(samples, folder, kind)
    return folder


def boxes(words):
    return [(each.text, each.quad.tolist()) for each in words]
