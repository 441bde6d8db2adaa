"""Carries out a scene's plan, touching only the patch under each sign, and judges its words."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from synthgen.errors import Rejected
from synthgen.geometry import Mask, Points
from synthgen.paint.board import paint_board, shade_cylinder
from synthgen.paint.camera import encode, photograph
from synthgen.paint.coat import size_of
from synthgen.paint.effects import Effects
from synthgen.paint.light import glow, illuminate
from synthgen.paint.obstacles import obstruct
from synthgen.render import legibility
from synthgen.render.labels import Labels, label
from synthgen.render.lettering import ink, inscribe, visible
from synthgen.render.scenes.planning import ScenePlan, SignPlan
from synthgen.render.scenes.view import Window
from synthgen.sample import Background, Sample, Word, decode
from synthgen.typeset.raster import Stencil
from synthgen.warp import Warp


class Written(NamedTuple):
    """An inscription as it went into the picture."""

    labels: Labels
    window: Window
    own: Stencil
    difference: Mask
    chars: Points
    """In the window."""
    em: float


def paint_scene(plan: ScenePlan, effects: Effects, photo: str, masks: bool) -> Sample:
    view, written = plan.view, list[Written]()
    for decoy in plan.decoys:
        decoy.paint(view, plan.sun)
    for sign in plan.signs:
        written += _paint_sign(plan, sign, sum(len(part.labels.lines) for part in written))
    encoded, hidden = _shoot(plan, effects)
    _ignore_the_illegible(written, decode(encoded, cv2.IMREAD_GRAYSCALE), hidden)
    lines = [line for part in written for line in part.labels.lines]
    words = [word for part in written for word in part.labels.words]
    if all(word.ignore for word in words):
        raise Rejected("no word in the scene can be read")
    words += [Word("", quad, ignore=True) for quad in view.texts]
    mask = None
    if masks:
        mask = np.zeros(view.image.shape[:2], np.uint8)
        for part in written:
            mask[part.window] = cv2.max(mask[part.window], part.own.whole)
        mask = visible(mask, hidden)
    text, background = "\n".join(line.text for line in lines), Background(photo, view.to_image)
    return Sample(encoded, text, *size_of(view.image), lines, words, background, mask)


def _paint_sign(plan: ScenePlan, sign: SignPlan, first_line: int) -> Iterator[Written]:
    view, composition = plan.view, sign.composition
    window, matrix = view.window(sign.matrix, composition.reach)
    patch, surface = view.image[window], Warp(matrix, composition.cylinder)
    if sign.board:
        patch = paint_board(patch, sign.board, surface, plan.sun, view.finish)
    for (part, lang), material in zip(composition.parts, sign.materials, strict=True):
        em = min([text.em(matrix) for text in part.texts])
        try:
            letters, own = ink(part, matrix, size_of(patch), em)
        except Rejected:  # Its marks would run together, so its place stays empty.
            continue
        bare, patch = patch, inscribe(patch, letters, material, plan.sun, sign.finish)
        labels = label(part.texts, sign.matrix, lang, first_line)
        chars = np.concatenate([text.char_quads(matrix) for text in part.texts])
        yield Written(labels, window, own, legibility.difference(patch, bare), chars, em)
        first_line += len(labels.lines)
    if sign.board and composition.cylinder:
        patch = shade_cylinder(patch, sign.board, surface)
    view.image[window] = patch


def _shoot(plan: ScenePlan, effects: Effects) -> tuple[bytes, Mask | None]:
    """The finished picture, and what of it lies behind an obstacle."""
    image, hidden = plan.view.image, None
    if plan.night_glow:
        image = glow(image, *plan.night_glow)
    if plan.obstacle:
        image, hidden = obstruct(image, *plan.obstacle)
    image = effects.apply(illuminate(image, plan.lighting), plan.effects)
    return encode(photograph(image, plan.shot), plan.shot), hidden


def _ignore_the_illegible(written: list[Written], grey: Mask, hidden: Mask | None) -> None:
    exhibits = [
        legibility.exhibit(grey[part.window], part.difference, part.own.face, part.chars, part.em)
        for part in written
    ]
    for part, faults in zip(written, legibility.judge(exhibits), strict=True):
        if hidden is not None:
            shares = legibility.hidden_shares(part.own.face, hidden[part.window], part.chars)
            faults = [f or s > legibility.MOST_HIDDEN for f, s in zip(faults, shares, strict=True)]
        remaining = iter(faults)
        for word in part.labels.words:
            word.ignore = any(list(islice(remaining, len(word.chars))))
