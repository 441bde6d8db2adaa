"""The building blocks of every section of a recipe."""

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
