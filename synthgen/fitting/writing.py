"""Fitted settings as a short, commented recipe."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from synthgen.fitting.look import Columns
from synthgen.recipe.load import load_recipe
from synthgen.recipe.printing import inline

_SHOWN = {
    "height": "height, pixels",
    "stretch": "width of a character",
    "margin": "free share of height",
    "tilt": "tilt, degrees",
    "lean": "lean, degrees",
    "blur": "width of an edge",
    "noise": "noise, grey levels",
    "contrast": "contrast, grey levels",
    "boldness": "inked share",
}


def comparison(real: Columns, drawn: Columns) -> list[str]:
    def cells(figures: Columns, name: str) -> str:
        digits = 2 if np.abs(real[name]).max() < 5 and name not in ("tilt", "lean", "noise") else 0
        return "".join(f"{v:z7.{digits}f}" for v in np.percentile(figures[name], (10, 50, 90)))

    return [
        f"{'Low, median and high':22}{'real':>21}{'drawn':>25}",
        *(
            f"{title:22}{cells(real, name)}    {cells(drawn, name)}"
            for name, title in _SHOWN.items()
        ),
    ]


def to_toml(settings: Mapping[str, Any], notes: Sequence[str]) -> str:
    """Only `settings`, checked, in the order and with the comments of `synthgen recipe`."""
    lines = [f"# {note}".rstrip() for note in notes]
    if fonts := settings.get("fonts"):
        lines += ["", f"fonts = {inline(fonts)}"]
    for section_name, section in load_recipe("plain", settings):
        if not isinstance(section, BaseModel):
            continue
        fields = type(section).model_fields
        names = [name for name in fields if f"{section_name}.{name}" in settings]
        values = section.model_dump(mode="json", warnings=False)
        lines += ["", f"[{section_name}]"] if names else []
        for name in names:
            lines += _setting(name, values[name], fields[name].description)
    return "\n".join(lines) + "\n"


def _setting(name: str, value: Any, about: str | None) -> list[str]:
    whole = f"{name} = {inline(value)}"
    if len(whole) <= 30:
        return [f"{whole:30}  # {about}"]
    if len(whole) <= 100 or not isinstance(value, list):
        return [f"# {about}", whole]
    return [f"# {about}", f"{name} = [", *(f"  {inline(item)}," for item in value), "]"]
