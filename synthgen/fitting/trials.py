"""Crops that are drawn only to be compared with the real ones."""

from collections import Counter
from typing import Any

from synthgen.paint.materials import Material
from synthgen.recipe.load import load_recipe
from synthgen.render.crops.planning import CropPlan
from synthgen.render.crops.renderer import WordRenderer
from synthgen.run.preparation import prepare
from synthgen.sample import Sample


def trial(
    settings: dict[str, Any], count: int, seed: int = 0
) -> list[tuple[Sample, type[Material]]]:
    """Each with the material that was planned for it."""
    recipe = load_recipe("plain", settings | {"words.vertical": 0})
    renderer = WordRenderer(prepare("words", recipe, seed))
    plans = [CropPlan(index, 0) for index in range(count)]
    for plan in plans:
        renderer.planner.write(plan)
    samples = renderer.render(range(count), Counter())
    return [(sample, plan.kind) for sample, plan in zip(samples, plans, strict=True)]
