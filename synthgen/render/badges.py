"""Badges and seals: text round a circle or an ellipse, with rings, an emblem and a second text."""

import math
from dataclasses import replace

import numpy as np

from synthgen.geometry import Points, scale_and_shift
from synthgen.paint.materials import Material
from synthgen.recipe.look import TypeSettings
from synthgen.render.signs import Inscription, Placed
from synthgen.rng import Rng
from synthgen.typeset.layout import Block
from synthgen.typeset.paths.arc import Arc, Ellipse, plan_loop

_ROUND = np.linspace(-0.5, 0.5, 49)
_LEAST_RADIUS = 2.1  # heights of the text
_MUCH_SMALLER = 0.5


def plan_badge(
    rng: Rng, kind: type[Material], block: Block, second: Block, labelled: bool, of: TypeSettings
) -> Inscription:
    """`second` is much smaller than `block` unless it is `labelled`."""
    loop = plan_loop(rng, block.width, block.height, of, rng.chance(0.3), _LEAST_RADIUS)
    badge, half = Inscription(kind, [Placed.of(block, loop)]), block.height / 2
    gap, thickness = rng.within((0.1, 0.3)), rng.within((0.05, 0.16))
    badge.shapes.append(_ring(loop, -half - gap - thickness, thickness))
    if rng.chance(0.25):
        badge.shapes.append(_ring(loop, -half - gap - thickness - 0.16, 0.07))
    if rng.chance(0.4):
        badge.shapes.append(_ring(loop, half + gap, thickness * 0.6))
    inner = loop.radius - half - gap - 0.15
    scale = rng.within((0.6, 0.9) if labelled else (0.35, _MUCH_SMALLER))
    spare = loop.perimeter - block.width - 1.5

    if spare > second.width * scale and rng.chance(0.6):  # Along the bottom, the right way up.
        bowl = replace(loop, radius=-loop.radius / scale)
        placed = Placed.of(second, bowl, scale_and_shift(scale, scale, 0, 2 * loop.radius))
        emblem, rise = inner * rng.within((0.45, 0.8)), 0.0
    else:
        scale = min(scale, 1.45 * inner / second.width, 0.45 * inner / second.height)
        placed = Placed.of(second, None, scale_and_shift(scale, scale, 0, loop.radius + inner / 2))
        emblem, rise = inner * rng.within((0.3, 0.45)), inner * 0.22
    if scale >= 0.3:
        (badge.texts if labelled else badge.strays).append(placed)
    if rng.chance(0.8):
        badge.shapes.append(_star(rng.pick((5, 5, 5, 4, 6, 8))) * emblem + (0, loop.radius - rise))
    return badge


def _ring(loop: Arc | Ellipse, top: float, thickness: float) -> Points:
    along = np.concatenate((_ROUND, _ROUND[::-1])) * loop.perimeter
    return loop.apply(np.stack((along, np.repeat((top, top + thickness), len(_ROUND))), axis=1))


def _star(points: int) -> Points:
    angles, reaches = np.arange(2 * points) * math.pi / points, np.tile((1, 0.42), points)
    return np.stack((reaches * np.sin(angles), -reaches * np.cos(angles)), axis=1)
