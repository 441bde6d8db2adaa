"""Text round a pillar or a bottle."""

from dataclasses import dataclass

import numpy as np

from synthgen.geometry import Floats, Points
from synthgen.rng import Rng

_WRAP = 0.8, 2.0  # radians that the text covers
_MOST_SAG = 0.5


@dataclass(frozen=True, slots=True)
class Cylinder:
    """Upright strokes stay upright, and the ends turn away."""

    radius: float
    sag: float
    """How far the ends drop for each unit that they recede: above 0 when seen from below."""

    def apply(self, points: Points) -> Points:
        angle = points[..., 0] / self.radius
        bent = np.empty_like(points)
        bent[..., 0] = self.radius * np.sin(angle)
        bent[..., 1] = points[..., 1] + self.sag * self.radius * (1 - np.cos(angle))
        return bent

    def undo(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        edge = x.clip(-self.radius, self.radius)
        angle = np.arcsin((edge / self.radius).clip(-1, 1))
        drop = self.sag * self.radius * (1 - np.cos(angle))
        return angle * self.radius + 100 * (x - edge), y - drop


def plan_cylinder(rng: Rng, width: float) -> Cylinder:
    return Cylinder(width / rng.within(_WRAP), rng.within((-_MOST_SAG, _MOST_SAG)))
