"""Recipes from TOML files and dotted overrides."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from synthgen.errors import SynthgenError
from synthgen.recipe.model import Recipe

_FOLDER = Path(__file__).parent
BUNDLED = ("default", *sorted(path.stem for path in _FOLDER.glob("*.toml")))
# Settings that name files. In a recipe file they are relative to that file.
PATH_SETTINGS = (
    "fonts",
    "backgrounds",
    "text.corpus",
    "text.charset_file",
    "surfaces.depth_maps",
    "surfaces.masks",
)


def load_recipe(
    source: str | Path | Recipe = "default", overrides: Mapping[str, Any] | None = None
) -> Recipe:
    """A bundled recipe or a TOML file, with overrides such as `{"camera.noise": 0}`."""
    table = source.model_dump() if isinstance(source, Recipe) else _read(source)
    for key, value in (overrides or {}).items():
        section, name = _locate(table, key)
        section[name] = value
    try:
        return Recipe.model_validate(table)
    except ValidationError as error:
        raise SynthgenError(explain(error, Recipe())) from None


def parse_override(assignment: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where VALUE is TOML or else plain text."""
    key, equals, text = assignment.partition("=")
    key = key.strip()
    if not equals:
        raise SynthgenError(f"--set {assignment}: should be KEY=VALUE, such as camera.noise=0")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text
    # A setting that takes text gets it as typed: 1_000 and 0x1F are characters there.
    is_text = isinstance(_fields(Recipe(), key.split(".")[:-1]).get(key.split(".")[-1]), str)
    return key, text if is_text and not isinstance(value, str) else value


def _read(source: str | Path) -> dict[str, Any]:
    if source == "default":
        return {}
    path = _FOLDER / f"{source}.toml" if source in BUNDLED else Path(source)
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise SynthgenError(f"{source}: no such file or recipe ({', '.join(BUNDLED)})") from None
    except UnicodeDecodeError:
        raise SynthgenError(f"{path}: not UTF-8 text") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SynthgenError(f"{path}: {error}") from None
    return _anchored(table, path.parent)


def with_absolute_paths(recipe: Recipe) -> Recipe:
    return Recipe.model_validate(_anchored(recipe.model_dump(mode="json"), Path.cwd()))


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    def inside(value: Any) -> Any:
        if isinstance(value, list):
            return [inside(item) for item in value]
        return str(folder / Path(value).expanduser()) if value and isinstance(value, str) else value

    for key in PATH_SETTINGS:
        section, name = _locate(table, key)
        if name in section:
            section[name] = inside(section[name])
    return table


def _locate(table: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    *sections, name = key.split(".")
    for section in sections:
        table = table.setdefault(section, {})
        if not isinstance(table, dict):
            raise SynthgenError(f"{key}: {section} is not a section")
    return table, name


def _fields(settings: Any, sections: list[str]) -> dict[str, Any]:
    """The settings of a section, with their defaults."""
    for section in sections:
        settings = dict(settings).get(section) if isinstance(settings, BaseModel) else None
    return dict(settings) if isinstance(settings, BaseModel) else {}


def explain(error: ValidationError, defaults: BaseModel) -> str:
    """One line on the first fault, in settings whose defaults are `defaults`."""
    first = error.errors()[0]
    path = [part for part in first["loc"] if isinstance(part, str) and part != "[key]"]
    key = ".".join(path)
    if first["type"] == "extra_forbidden":
        close = difflib.get_close_matches(path[-1], _fields(defaults, path[:-1]), 1)
        hint = (
            f"did you mean {'.'.join([*path[:-1], *close])}?" if close else "see `synthgen recipe`"
        )
        return f"{key}: no such setting; {hint}"
    message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    got = "" if isinstance(first["input"], dict) else f" (got {first['input']!r:.60})"
    return f"{key}: {message}{got}"
