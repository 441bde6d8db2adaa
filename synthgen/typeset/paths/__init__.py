"""The curves that a line of text can follow. Each has the origin at the middle of the line."""

from collections.abc import Callable

from synthgen.recipe.look import TypeSettings
from synthgen.rng import Rng
from synthgen.shelf import Shelf
from synthgen.warp import Bend

# Chooses a bend for flat text of this width and height.
Planner = Callable[[Rng, float, float, TypeSettings], Bend]

PATHS: Shelf[Planner] = Shelf(__name__)
