"""What a run was started with, so that it never goes on with anything else.

Runs get shared, so what is stored has names and fingerprints, and no folders.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from synthgen.datasets.dataset import Dataset, spread
from synthgen.datasets.formats.common.listed import Listed
from synthgen.errors import SynthgenError
from synthgen.files import bare_name, digest, legible
from synthgen.render.job import Job
from synthgen.run import header
from synthgen.sample import Word

_LABELS, _PICTURES = 1_000_000, 1000  # that a fingerprint covers, from all through a set
_ROLES = {"data": "DATA", "val": "--val"}
Contents = dict[str, Any]


@dataclass(frozen=True)
class Origin:
    command: dict[str, Any] = field(default_factory=dict)
    """The options as they were given."""
    sets: dict[str, list[Contents]] = field(default_factory=dict)
    """What each of `data` and `val` held."""

    def stored(self) -> dict[str, Any]:
        command = {key: value for key, value in self._plain().items() if key not in _ROLES}
        if init := command.get("init"):
            command["init"] = f"{legible(bare_name(init))} ({digest(init)[:6]})"
        # The other settings may name files, and show in their recipes' contents.
        settings = command.get("settings", {}).items()
        command["settings"] = {key: value for key, value in settings if key.startswith("model.")}
        return {"command": command, "sets": self.sets}

    def difference(self, about: dict[str, Any]) -> str | None:
        """The first way in which a stored run was started otherwise."""
        before, now = about["command"], self.stored()["command"]
        if "sets" not in about:  # Up to 0.2.0: paths alone, and those of --val only once scored.
            now = self._plain()
            if about["tally"]["best"] >= 0:
                before = before | {"val": list(about["tally"]["scores"])}
        for key, value in now.items():
            if before.get(key, value) != value:
                return f"{key} = {before[key]}, not {value}"
        for role, then in about.get("sets", {}).items():
            if change := _change(then, self.sets[role]):
                return f"{_ROLES[role]} {change}"
        return None

    def _plain(self) -> Any:
        return orjson.loads(orjson.dumps(self.command, default=str))


def short_names(paths: Sequence[str | Path]) -> list[str]:
    """Each one's own name, after that of its folder, or before its number, if two are alike."""
    wholes = [Path(path).absolute() for path in paths]
    own = [legible(bare_name(path)) for path in wholes]
    longer = [
        f"{legible(bare_name(path.parent))}/{name}" for path, name in zip(wholes, own, strict=True)
    ]
    numbered = [f"{name} {number}" for number, name in enumerate(own, 1)]
    return next(names for names in (own, longer, numbered) if len(set(names)) == len(names))


def contents(name: str, source: Dataset | Job) -> Contents:
    if isinstance(source, Job):
        drawn = header.describe(source.kind, source.recipe, source.seed)
        return {"name": name, "drawn": drawn | {"assets": source.fingerprints}}
    labels, pictures = hashlib.sha256(), hashlib.sha256()
    for index in spread(len(source), _LABELS):
        with suppress(SynthgenError):
            words = source.entries[index].words if isinstance(source, Listed) else ()
            labels.update(orjson.dumps([source.label(index), _boxes(words)]))
    for index in spread(len(source), _PICTURES):
        with suppress(SynthgenError):
            sample = source[index]
            pictures.update(sample.encoded + orjson.dumps(_boxes(sample.words)))
    marks = {"labels": labels.hexdigest()[:24], "pictures": pictures.hexdigest()[:24]}
    return {"name": name, "samples": len(source), **marks}


def _boxes(words: Sequence[Word]) -> list[Any]:
    return [(word.quad.round(1).tolist(), word.ignore) for word in words]


def _change(before: list[Contents], now: list[Contents]) -> str | None:
    """A set may move or be renamed: only what it holds counts."""
    names = [", ".join(one["name"] for one in sets) or "none" for sets in (before, now)]
    if [one.keys() for one in before] != [one.keys() for one in now]:
        return f"{names[0]}, not {names[1]}"
    for old, new in zip(before, now, strict=True):
        if "drawn" in old:
            change = header.difference(old["drawn"], new["drawn"])
        elif old["samples"] != new["samples"]:
            change = f"{old['samples']:,} samples, not {new['samples']:,}"
        elif old["labels"] != new["labels"]:
            change = "other labels or boxes"
        else:
            change = "other pictures" if old["pictures"] != new["pictures"] else None
        if change:
            return f"{old['name']}, which had {change}"
    return None
