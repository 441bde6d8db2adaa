"""Writes docs/settings.md from the recipe's types."""

from pathlib import Path

from pydantic import BaseModel

from synthgen.recipe.load import load_recipe
from synthgen.recipe.model import Recipe
from synthgen.recipe.printing import inline

PAGE = Path(__file__).parents[1] / "settings.md"
HEAD = """\
# Every setting

`python docs/tools/settings.py` writes this page from the types in `synthgen/recipe/`. A range is
`[low, high]`, or one number, and a chance is from 0 to 1. Lengths are in ems, with capitals 0.7 em
high in every font, unless a setting says pixels. [Recipes](recipes.md) says how to change them.

"Plain" is the value in a recipe with no `base`, and "Default" that of `default` where it differs.
"""


def table(section, usual, prefix):
    values, usual = (one.model_dump(mode="json", warnings=False) for one in (section, usual))

    def default(name):
        if usual[name] == values[name]:
            return ""
        return f"`{text}`" if len(text := inline(usual[name])) < 60 else "See `synthgen recipe`"

    rows = [
        f"| `{prefix}{name}` | `{inline(values[name])}` | {default(name)} | {field.description} |\n"
        for name, field in type(section).model_fields.items()
        if not isinstance(getattr(section, name), BaseModel)
    ]
    return "| Setting | Plain | Default | Meaning |\n|---|---|---|---|\n" + "".join(rows)


def page():
    usual = load_recipe("default")
    parts = [HEAD, table(Recipe(), usual, "")]
    for name, section in Recipe():
        if isinstance(section, BaseModel):
            rows = table(section, getattr(usual, name), f"{name}.")
            parts += [f"## {name}\n", f"{type(section).__doc__}\n", rows]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
