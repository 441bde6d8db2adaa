"""The building blocks of every section of a recipe."""

import math
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


class Settings(BaseModel):
    """A section of a recipe. The docstring under each field is its comment in `synthgen recipe`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False
    )


def within(lowest: float, highest: float) -> AfterValidator:
    """Limits for a `Span`: `Annotated[Span, within(0, 1)]`."""

    def check(span: tuple[float, float]) -> tuple[float, float]:
        if not lowest <= span[0] <= span[1] <= highest:
            raise ValueError(f"should be [low, high], in order, from {lowest:g} to {highest:g}")
        return span

    return AfterValidator(check)


def _pair(value: Any) -> Any:
    return (value, value) if isinstance(value, int | float) else value


# [low, high], or one number for both.
Span = Annotated[tuple[float, float], BeforeValidator(_pair)]
IntSpan = Annotated[tuple[int, int], BeforeValidator(_pair)]
Chance = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0)]


def _named(value: Any) -> Any:
    """Reads `"a,b"`, `"a:3,b:1"` and lists of those as a table of weights."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        return value
    pairs = (part.partition(":") for item in items for part in item.split(",") if part.strip())
    return {name.strip(): weight.strip() if colon else 1 for name, colon, weight in pairs}


def _without_zeros(weights: dict[str, float]) -> dict[str, float]:
    if weights and not any(weights.values()):
        raise ValueError("needs a weight above 0")
    if math.isinf(sum(weights.values())):
        raise ValueError("has weights too large to add up")
    # Sorted, so that the order in which they were typed does not change the samples.
    return {name: weight for name, weight in sorted(weights.items()) if weight}


BY_NAME, NO_ZEROS = BeforeValidator(_named), AfterValidator(_without_zeros)
Weights = Annotated[dict[str, Weight], BY_NAME, NO_ZEROS]
