"""A recipe as commented TOML, generated from its types."""

import re
from typing import Any

import tomli_w
from pydantic import BaseModel

from synthgen.recipe.model import Recipe

_BARE = re.compile(r"[A-Za-z0-9_-]+")


def to_toml(recipe: Recipe) -> str:
    parts = [f"# {Recipe.__doc__}\n\n{_settings(recipe)}"]
    for name, section in recipe:
        if isinstance(section, BaseModel):
            about = (type(section).__doc__ or "").splitlines()[0]
            parts.append(f"[{name}]  # {about}\n{_settings(section)}")
    return "\n".join(parts)


def _settings(section: BaseModel) -> str:
    values = section.model_dump(mode="json", warnings=False)
    return "".join(
        f"# {field.description}\n{name} = {inline(values[name])}\n"
        for name, field in type(section).model_fields.items()
        if not isinstance(getattr(section, name), BaseModel)
    )


def inline(value: Any) -> str:
    """tomli_w spreads every list over several lines."""
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, dict):
        pairs = (
            (key if _BARE.fullmatch(key) else inline(key), item) for key, item in value.items()
        )
        return f"{{{', '.join(f'{key} = {inline(item)}' for key, item in pairs)}}}"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return tomli_w.dumps({"x": value}).removeprefix("x = ").rstrip("\n")
