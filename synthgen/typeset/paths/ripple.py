"""Waves, as in a logo, and the elastic warp of cloth and crumpled paper."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from synthgen.geometry import Floats, Points
from synthgen.recipe.look import TypeSettings
from synthgen.rng import Rng
from synthgen.typeset.paths import PATHS


class Sine(NamedTuple):
    height: float
    rate: float
    phase: float

    def at(self, place: Points) -> Points:
        level: Points = self.height * np.sin(self.rate * place + self.phase)
        return level


@dataclass(frozen=True, slots=True)
class Ripple:
    """Three shifts, one after another, each of which can be undone exactly."""

    sway: Sine
    """Sideways, by height."""
    rise: Sine
    """Up and down, along the line."""
    swell: Sine
    """The letters' height, along the line."""

    def apply(self, points: Points) -> Points:
        bent = np.empty_like(points)
        x = bent[..., 0] = points[..., 0] + self.sway.at(points[..., 1])
        bent[..., 1] = points[..., 1] * (1 + self.swell.at(x)) + self.rise.at(x)
        return bent

    def undo(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        y = (y - self.rise.at(x)) / (1 + self.swell.at(x))
        return x - self.sway.at(y), y


def _sine(rng: Rng, length: float, steepest: float) -> Sine:
    rate = math.tau / length
    return Sine(steepest * rng.within((0.4, 1)) / rate, rate, rng.within((0, math.tau)))


@PATHS.add("wave")
def plan_wave(rng: Rng, width: float, height: float, settings: TypeSettings) -> Ripple:
    length = min(max(width * rng.within((0.6, 1.5)), 3), 12)
    swell = _sine(rng, length, 1)._replace(height=rng.low_within((0, 0.25)))
    return Ripple(Sine(0, 0, 0), _sine(rng, length, 0.5), swell)


@PATHS.add("elastic")
def plan_elastic(rng: Rng, width: float, height: float, settings: TypeSettings) -> Ripple:
    sway = _sine(rng, max(height, 1) * rng.within((1.8, 3)), 0.25)
    return Ripple(
        sway, _sine(rng, rng.within((1.2, 3)), 0.3), _sine(rng, rng.within((1.5, 4)), 0.35)
    )
