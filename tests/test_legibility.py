"""What people can read passes, and what they cannot is refused."""

import cv2
import numpy as np
import pytest

from synthgen.geometry import corners
from synthgen.render import legibility
from tests.pixels import BARE, LEVEL, corpus, draw, font, grey, solid

EM = 32
CHARS = np.array([corners((8 + 26 * at, 8, 32 + 26 * at, 36)) for at in range(4)])


@pytest.fixture(scope="module")
def face():
    mask = np.zeros((44, 120), np.uint8)
    for at, char in enumerate("BE83"):
        cv2.putText(
            mask, char, (9 + 26 * at, 34), cv2.FONT_HERSHEY_DUPLEX, 1.1, 255, 2, cv2.LINE_AA
        )
    return mask


def faults(face, bare, painted, finished=None):
    bare, painted = (np.dstack([one.clip(0, 255).astype(np.uint8)] * 3) for one in (bare, painted))
    finished = painted[..., 0] if finished is None else finished.clip(0, 255).astype(np.uint8)
    difference = legibility.difference(painted, bare)
    (verdicts,) = legibility.judge([legibility.exhibit(finished, difference, face, CHARS, EM)])
    return [legibility.FAULTS[verdict] for verdict in verdicts]


def on(ground, face, ink):
    ground = np.broadcast_to(ground, face.shape).astype(float)
    return ground, ground + (ink - ground) * face / 255


def test_very_dark_text_passes_until_noise_drowns_it(face):
    bare, painted = on(0, face, 200)
    dark, noise = painted * 0.09, np.random.default_rng(0).normal(0, 1, face.shape)
    assert not any(faults(face, bare, painted, dark + 10 + noise))
    assert all(faults(face, bare, painted, dark + 40 + 16 * noise))
    assert faults(face, bare, painted, painted * 0.025) == ["too faint to read"] * 4


def test_relief_in_the_grounds_own_colour_passes(face):
    height = cv2.GaussianBlur(face.astype(float), (0, 0), 1.2)
    down, across = np.gradient(height)
    relief = 140 + across + down - 0.3 * np.hypot(across, down)
    assert abs(relief[face > 128].mean() - 140) < 12
    assert not any(faults(face, np.full(face.shape, 140), relief))


def test_a_busy_or_two_tone_ground_passes_unless_a_letter_melts_into_it(face):
    clouds = cv2.resize(np.random.default_rng(0).uniform(0, 150, (6, 14)), face.shape[::-1])
    assert not any(faults(face, *on(clouds, face, 255)))
    two_tone = np.where(np.arange(120) < 46, 20, 160)
    assert not any(faults(face, *on(two_tone, face, 255)))
    patch = np.full(face.shape, 30)
    patch[27:, 40:60] = 250  # The E's foot, without which it is an F.
    assert [bool(fault) for fault in faults(face, *on(patch, face, 250))] == [0, 1, 0, 0]


def test_blobs_are_refused_however_strong(face):
    bare, painted = on(255, face, 0)
    assert not any(faults(face, bare, painted, cv2.GaussianBlur(painted, (0, 0), 1.8)))
    blobs = (cv2.GaussianBlur(painted, (0, 0), 5.5) - 255) * 2.5 + 255
    assert all(faults(face, bare, painted, blobs))


def test_a_verdict_does_not_depend_on_the_other_exhibits(face):
    random = np.random.default_rng(0)
    exhibits = [
        legibility.exhibit(*random.integers(0, 256, (2, *face.shape), np.uint8), face, CHARS, em)
        for em in (20, 31, 32, 33, 60, 100)
    ]
    alone = np.concatenate([legibility.measure([exhibit]) for exhibit in exhibits])
    assert np.array_equal(legibility.measure(exhibits), alone)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("SynthMillet-Regular", "888.8"),
        ("SynthMint-Bold", "12:30"),
        ("Roboto-Regular", "4.4,4"),
        ("Roboto-Regular", "ii"),
        ("Oswald-Regular", "jö"),
    ],
)
def test_thickening_and_tight_tracking_never_fuse_a_point_or_a_dot(name, text, tmp_path):
    settings = BARE | LEVEL | corpus(tmp_path, text) | solid(tmp_path, 255) | {"words.size": 60}
    settings |= {"fonts": [font(name)], "type.embolden": 1, "type.embolden_by": [0.02, 0.1]}
    settings |= {"type.tracking": [-0.1, 0.1], "type.slant": 0, "type.superscript": 0}
    for sample in draw(40, settings):
        _, _, pieces, _ = cv2.connectedComponentsWithStats((grey(sample) < 100).astype(np.uint8))
        for char in sample.words[0].chars:
            (left, top), (right, bottom) = char.quad.min(axis=0) - 2, char.quad.max(axis=0) + 2
            if char.text in "ijö":
                bottom = (top + bottom) / 2
            assert char.text.isdigit() or any(
                left <= x and top <= y and x + width <= right and y + height <= bottom
                for x, y, width, height, _ in pieces[1:]
            )
