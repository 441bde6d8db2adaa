"""What a data set records about the run that wrote it, and whether another may go on with it."""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from synthgen.errors import SynthgenError
from synthgen.files import bare_name
from synthgen.recipe.load import PATH_SETTINGS
from synthgen.recipe.model import Recipe
from synthgen.sample import Kind
from synthgen.version import VERSION

_LOCATIONS = (*PATH_SETTINGS, "surfaces.depth_model", "surfaces.segmenter")
# These say only where things are. The assets' fingerprints cover what is there.
_WHEREABOUTS = {*_LOCATIONS, "text.encoding", "surfaces.device"}


def describe(kind: Kind, recipe: Recipe, seed: int | None) -> dict[str, Any]:
    """A header with no assets yet. Sets get shared, so it names files without their folders."""
    settings = recipe.model_dump(mode="json", warnings=False)
    for key in _LOCATIONS:
        *sections, name = key.split(".")
        section = reduce(getitem, sections, settings)
        value = section[name]
        if isinstance(value, list):
            section[name] = [bare_name(path) for path in value]
        elif value and (key in PATH_SETTINGS or Path(value).is_absolute() or Path(value).exists()):
            section[name] = bare_name(value)  # A hub model keeps its owner's name.
    seeded = {} if seed is None else {"seed": int(seed)}
    return {"version": VERSION, "kind": kind, **seeded, "recipe": settings}


def require_same(out: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Refuses, naming the first difference, unless `wanted` draws what `stored` did."""
    if stored["seed"] is None:
        found = "was made with no seed, by export or import"
    elif stored["version"] != VERSION:
        raise SynthgenError(
            f"{out}: was made by synthgen {stored['version']}, and {VERSION} draws other samples; "
            "it still opens, but to make more choose another folder, or --overwrite it"
        )
    elif stored.get("total") != wanted.get("total"):
        found = f"was made with -n of all shards = {stored.get('total')}, not {wanted.get('total')}"
    elif other := difference(stored, wanted):
        found = f"was made with {other}"
    else:
        return
    raise SynthgenError(f"{out}: {found}; choose another folder, or --overwrite it")


def difference(stored: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    """The first thing in both headers that makes them draw other samples."""
    before = dict(_decisive(stored))
    for key, now in _decisive(wanted):
        if before.get(key, now) != now:
            asset = key.removeprefix("assets.")
            return f"{key} = {before[key]}, not {now}" if asset == key else f"other {asset}"
    return None


def _decisive(header: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from ((key, header[key]) for key in ("kind", "seed") if key in header)
    unused = ("scenes", "surfaces") if header["kind"] == "words" else ("words",)
    for name, value in header["recipe"].items():
        section = isinstance(value, dict) and name != "effects"
        settings = (
            {f"{name}.{key}": item for key, item in value.items()} if section else {name: value}
        )
        if name not in unused:
            yield from (item for item in settings.items() if item[0] not in _WHEREABOUTS)
    if header["recipe"].get("backgrounds"):
        yield "surfaces.existing_text", header["recipe"].get("surfaces", {}).get("existing_text")
    yield from ((f"assets.{name}", mark) for name, mark in header.get("assets", {}).items())
