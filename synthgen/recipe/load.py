"""Recipes from TOML files and dotted overrides."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from synthgen.errors import SynthgenError
from synthgen.files import legible, require_file
from synthgen.recipe import faces
from synthgen.recipe.model import Recipe

LARGEST_FILE = 1 << 22
# tomllib's time and memory grow with the square of a dotted key's parts.
_DEEP_KEY = re.compile(r"(?m)^(?:[^.=#,\n]*+\.){100}")
_FOLDER = Path(__file__).parent
BUNDLED = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
# Settings that name files. In a recipe file they are relative to that file.
PATH_SETTINGS = (
    "fonts",
    "trusted_fonts",
    "backgrounds",
    "text.corpus",
    "text.charset_file",
    "surfaces.depth_maps",
    "surfaces.masks",
)
# In place of pydantic's messages, which speak of Python's types.
_PLAINER = {
    "list_type": "should be a list in square brackets",
    "tuple_type": "should be a list in square brackets, such as [1, 2]",
    "model_type": "should be a section of settings",
}


def load_recipe(
    source: str | Path | Recipe = "default", overrides: Mapping[str, Any] | None = None
) -> Recipe:
    """A bundled recipe or a TOML file, with overrides such as `{"camera.noise": 0}`."""
    table = source.model_dump() if isinstance(source, Recipe) else _read(source)
    for key, value in (overrides or {}).items():
        section, name = _locate(table, key)
        section[name] = deepcopy(value)  # A later key may reach into it.
    for key in ("fonts", "trusted_fonts", "backgrounds"):
        if isinstance(table.get(key), str | Path):
            table[key] = [table[key]]
    try:
        recipe = Recipe.model_validate(table)
    except ValidationError as error:
        raise SynthgenError(explain(error, Recipe())) from None
    for key, value in _settings(recipe):
        for item in value if isinstance(value, list) else [value]:
            # Python keeps a command line's undecodable bytes as surrogates, which cannot be stored.
            if isinstance(item, str | Path) and re.search("[\ud800-\udfff]", str(item)):
                raise SynthgenError(
                    f"{key}: {legible(item):.200} is not UTF-8; rename or retype it"
                )
    return recipe


def parse_override(assignment: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where VALUE is TOML or else plain text."""
    key, equals, text = assignment.partition("=")
    key = key.strip()
    if not equals or not all(key.split(".")):
        raise SynthgenError(f"--set {assignment:.80}: should be KEY=VALUE, such as camera.noise=0")
    try:
        value = _toml(f"value = {text}")["value"]
    except ValueError:
        return key, text
    # A setting that takes text gets it as typed: 1_000 and 0x1F are characters there.
    is_text = isinstance(dict(_settings(Recipe())).get(key), str)
    return key, text if is_text and not isinstance(value, str) else value


def _read(source: str | Path) -> dict[str, Any]:
    path = _FOLDER / f"{source}.toml" if source in BUNDLED else Path(source)
    if not source or not path.exists():
        raise SynthgenError(f"{source}: no such file or recipe ({', '.join(BUNDLED)})")
    require_file(path, LARGEST_FILE)
    try:
        table = _anchored(_toml(path.read_text(encoding="utf-8-sig")), path.parent)
    except UnicodeDecodeError:
        raise SynthgenError(f"{path}: not UTF-8 text") from None
    except OSError as error:
        raise SynthgenError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        escaped = re.search("hex value|Unescaped|Escaped", str(error))
        hint = "; put text that has a backslash in single quotes" if escaped else ""
        raise SynthgenError(f"{path}: {error!s:.120}{hint}") from None
    base = table.pop("base", None)
    if base is not None and base not in BUNDLED:
        raise SynthgenError(f"{path}: base should be one of {', '.join(BUNDLED)}")
    return _laid_over(_read(base), table) if base else table


def _laid_over(base: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    """Each setting of `table` replaces that of `base`, whose sections keep the others."""
    return base | {
        name: base.get(name, {}) | value if isinstance(value, dict) else value
        for name, value in table.items()
    }


def _toml(text: str) -> dict[str, Any]:
    with suppress(RecursionError):
        if not _DEEP_KEY.search(text):
            return tomllib.loads(text)
    raise ValueError("nested too deeply")


def with_absolute_paths(recipe: Recipe) -> Recipe:
    return Recipe.model_validate(_anchored(recipe.model_dump(mode="json"), Path.cwd()))


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    def inside(value: Any, key: str) -> Any:
        if isinstance(value, list):
            return [inside(item, key) for item in value]
        if not value or not isinstance(value, str) or (key, value) == ("fonts", faces.BUNDLED):
            return value
        return str(folder / os.path.expanduser(value))  # noqa: PTH111 (Path's raises on ~nobody)

    for key in PATH_SETTINGS:
        section, name = _locate(table, key)
        if name in section:
            section[name] = inside(section[name], key)
    return table


def _locate(table: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    *sections, name = key.split(".")
    for section in sections:
        table = table.setdefault(section, {})
        if not isinstance(table, dict):
            raise SynthgenError(f"{section}: should be a section, such as [{section}]")
    return table, name


def _settings(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every setting and section by its dotted key, with its value."""
    for name, value in section:
        yield prefix + name, value
        if isinstance(value, BaseModel):
            yield from _settings(value, f"{prefix}{name}.")


def explain(error: ValidationError, defaults: BaseModel) -> str:
    """One line on the first fault, in settings whose defaults are `defaults`."""
    first = error.errors()[0]
    path = [part for part in first["loc"] if isinstance(part, str) and part != "[key]"]
    key = ".".join(path)
    if first["type"] == "extra_forbidden":
        known = [name for name, _ in _settings(defaults)]
        section = key.rpartition(".")[0]
        siblings = {k.rpartition(".")[2]: k for k in known if k.rpartition(".")[0] == section}
        close = [name for name in known if name.endswith(f".{path[-1]}")][:2] or [
            siblings[name] for name in difflib.get_close_matches(path[-1], siblings, 1)
        ]
        hint = f"did you mean {' or '.join(close)}?" if close else "see `synthgen recipe`"
        return f"{key:.80}: no such setting; {hint}"
    message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    got = "" if isinstance(first["input"], dict) else f" (got {first['input']!r:.60})"
    return f"{key:.80}: {_PLAINER.get(first['type'], message)}{got}"
