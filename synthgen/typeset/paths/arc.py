"""Parts of circles and ellipses, up to nearly the whole."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from synthgen.geometry import Floats, Points
from synthgen.recipe.look import TypeSettings
from synthgen.rng import Rng
from synthgen.typeset.paths import PATHS

_MOST_TURN_PER_EM = 0.35  # radians; tighter arcs pinch the letters
_ANGLES = np.linspace(-math.pi, math.pi, 129)


@dataclass(frozen=True, slots=True)
class Arc:
    radius: float
    """Above 0 an arch, below 0 a bowl."""

    @property
    def perimeter(self) -> float:
        return math.tau * abs(self.radius)

    def apply(self, points: Points) -> Points:
        angle, reach = points[..., 0] / self.radius, self.radius - points[..., 1]
        bent = np.empty_like(points)
        bent[..., 0], bent[..., 1] = reach * np.sin(angle), self.radius - reach * np.cos(angle)
        return bent

    def undo(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        side = math.copysign(1, self.radius)
        out = side * (self.radius - y)
        return np.arctan2(x, out) * abs(self.radius), self.radius - side * cv2.magnitude(out, x)


@dataclass(frozen=True, slots=True)
class Ellipse:
    """Letters keep their shape, and stand square to the curve."""

    radius: float
    """To the centre, as for an arc."""
    stretch: float
    """Its width over its height."""

    @property
    def perimeter(self) -> float:
        return 2 * float(_lengths(self.stretch)[-1]) * abs(self.radius)

    def apply(self, points: Points) -> Points:
        angle = np.interp(points[..., 0] / abs(self.radius), _lengths(self.stretch), _ANGLES)
        sin, cos = np.sin(angle), np.cos(angle)
        inwards = points[..., 1] / self.radius / np.hypot(sin, self.stretch * cos)
        bent = np.empty_like(points)
        bent[..., 0] = abs(self.radius) * (self.stretch - inwards) * sin
        bent[..., 1] = self.radius * (1 - cos + inwards * self.stretch * cos)
        return bent

    def undo(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Newton's method finds the nearest point of the curve."""
        wide, across, up = self.stretch, x / abs(self.radius), 1 - y / self.radius
        angle = np.arctan2(across, up * wide)
        for _ in range(3):
            sin, cos = np.sin(angle), np.cos(angle)
            slope = wide * across * cos - up * sin - (wide**2 - 1) * sin * cos
            curvature = wide * across * sin + up * cos + (wide**2 - 1) * (cos**2 - sin**2)
            angle += slope / np.maximum(curvature, 0.2)
        away = cv2.magnitude(across - wide * np.sin(angle), up - np.cos(angle))
        inwards = np.copysign(away, 1 - (across / wide) ** 2 - up**2)
        along = np.interp(angle, _ANGLES, _lengths(wide)).astype(np.float32)
        return along * abs(self.radius), inwards * self.radius


@lru_cache(maxsize=64)
def _lengths(stretch: float) -> Points:
    """From the top of an ellipse of radius 1 to each of `_ANGLES`."""
    steps = np.hypot(np.diff(stretch * np.sin(_ANGLES)), np.diff(np.cos(_ANGLES)))
    lengths: Points = np.concatenate(([0], steps.cumsum())) - steps.sum() / 2
    return lengths


def plan_loop(
    rng: Rng, width: float, height: float, settings: TypeSettings, oval: bool, tightest: float
) -> Arc | Ellipse:
    """An arch of which the text spans `type.curve_by`, at least `tightest` heights in radius."""
    radius = width / math.radians(rng.within(settings.curve_by))
    least = max(height, 1) * tightest
    if not oval:
        return Arc(max(radius, least))
    stretch = round(rng.within((1.2, 1.6)), 2)
    return Ellipse(max(radius * math.tau / Ellipse(1, stretch).perimeter, least), stretch)


@PATHS.add("arc")
def plan_arc(rng: Rng, width: float, height: float, settings: TypeSettings) -> Arc:
    radius = plan_loop(rng, width, height, settings, False, 1 / _MOST_TURN_PER_EM).radius
    return Arc(radius if rng.chance(0.7) else -radius)


@PATHS.add("ellipse")
def plan_ellipse(rng: Rng, width: float, height: float, settings: TypeSettings) -> Arc | Ellipse:
    loop = plan_loop(rng, width, height, settings, True, 0.8 / _MOST_TURN_PER_EM)
    return loop if rng.chance(0.7) else replace(loop, radius=-loop.radius)
