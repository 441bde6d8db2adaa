"""What a data set records about the run that wrote it, and whether another may go on with it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synthgen.errors import SynthgenError
from synthgen.recipe.load import PATH_SETTINGS
from synthgen.recipe.model import Recipe
from synthgen.sample import Kind
from synthgen.version import VERSION

# These say only where things are. The assets' fingerprints cover what is there.
_WHEREABOUTS = {
    *PATH_SETTINGS,
    "text.encoding",
    "surfaces.device",
    "surfaces.depth_model",
    "surfaces.segmenter",
}


def describe(kind: Kind, recipe: Recipe, seed: int) -> dict[str, Any]:
    return {
        "version": VERSION,
        "kind": kind,
        "seed": int(seed),
        "recipe": recipe.model_dump(mode="json", warnings=False),
    }


def require_same(out: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Refuses, naming the first difference, unless `wanted` draws what `stored` did."""
    if stored["seed"] is not None and stored["version"] != VERSION:
        raise SynthgenError(
            f"{out}: was made by synthgen {stored['version']}, and {VERSION} draws other samples; "
            "it still opens, but to make more choose another folder, or --overwrite it"
        )
    before = dict(_decisive(stored))
    for key, now in _decisive(wanted):
        if before.get(key, now) != now:
            if key.startswith("assets."):
                difference = f"other {key.removeprefix('assets.')}"
            else:
                difference = f"{key} = {before[key]}, not {now}"
            raise SynthgenError(
                f"{out}: was made with {difference}; choose another folder, or --overwrite it"
            )


def _decisive(header: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from ((key, header[key]) for key in ("kind", "seed"))
    yield "-n of all shards", header.get("total")
    unused = ("scenes", "surfaces") if header["kind"] == "words" else ("words",)
    for name, value in header["recipe"].items():
        section = isinstance(value, dict) and name != "effects"
        settings = (
            {f"{name}.{key}": item for key, item in value.items()} if section else {name: value}
        )
        if name not in unused:
            yield from (item for item in settings.items() if item[0] not in _WHEREABOUTS)
    yield from ((f"assets.{name}", mark) for name, mark in header.get("assets", {}).items())
