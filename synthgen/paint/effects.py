"""Users' own effects, which register under the entry-point group `synthgen.effects`."""

from collections.abc import Callable
from importlib.metadata import entry_points

from synthgen.errors import SynthgenError
from synthgen.geometry import Image
from synthgen.rng import Rng

Effect = Callable[[Image, Rng], Image]


class Effects:
    def __init__(self, chances: dict[str, float]) -> None:
        self._effects = [(name, _load(name), chance) for name, chance in chances.items()]

    def apply(self, image: Image, seed: float) -> Image:
        """They make their own choices, so a plan holds only their `seed`."""
        if not self._effects:
            return image
        rng = Rng(seed)
        for name, effect, chance in self._effects:
            if rng.chance(chance):
                before, image = image, effect(image, rng)
                if (image.shape, image.dtype) != (before.shape, before.dtype):
                    raise SynthgenError(f"effects.{name} changed the picture's shape or type")
        return image


def _load(name: str) -> Effect:
    installed = entry_points(group="synthgen.effects")
    if name not in installed.names:
        known = ", ".join(sorted(installed.names)) or "none"
        raise SynthgenError(f"effects.{name}: no such effect is installed (installed: {known})")
    effect: Effect = installed[name].load()
    return effect
