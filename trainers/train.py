"""`synthgen train`."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import torch
from pydantic import ValidationError

from synthgen.datasets.dataset import Dataset, readable_samples
from synthgen.datasets.reading import open_data
from synthgen.errors import SynthgenError
from synthgen.recipe.load import explain
from synthgen.run.overlap import find_overlap
from synthgen.run.preparation import SEEDS, require_whole
from synthgen.sample import Kind, Sample

from .engine.hardware import Hardware
from .engine.loop import Loop, Schedule
from .engine.mixture import Mixture
from .engine.model import Config, Model
from .engine.origin import Origin, contents, short_names
from .engine.run_folder import RunFolder, Tally
from .engine.validation import Validation
from .registry import load_model, model_class

_MOST_VALIDATED = {"words": 3000, "scenes": 100}
_DEFAULT_MINUTES = 60


def train(
    method: str,
    data: Sequence[str | Path],
    out: str | Path,
    *,
    val: Sequence[str | Path] = (),
    weights: Sequence[float] = (),
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    init: str | Path | None = None,
    device: str = "auto",
    devices: int | None = None,
    nodes: int = 1,
    workers: int | None = None,
    seed: int = 0,
    format: str | None = None,
) -> Tally | None:
    """Trains `method` on data sets or recipes into the folder `out`, or resumes the run there.

    Keys of `settings` that start with `model.` change the preset; the rest change the recipes.
    With several processes, only the first returns the tally.
    """
    if not data or any(isinstance(paths, str | Path) for paths in (data, val)):
        raise SynthgenError("data and val should be lists, and data should not be empty")
    if steps is not None:
        require_whole("--steps", steps, 1, 10**12)
    if minutes is not None and not 0 < minutes < math.inf:
        raise SynthgenError(f"--minutes {minutes}: should be a number above 0")
    require_whole("--seed", seed, *SEEDS)
    hardware = Hardware.choose(device, devices, nodes, workers)
    architecture = model_class(method)
    settings = dict(settings or {})
    schedule = Schedule(steps, minutes or (None if steps else _DEFAULT_MINUTES))
    command: dict[str, Any] = {"method": method, "data": data, "val": val, "weights": weights}
    command |= {"preset": preset, "init": init, "settings": dict(settings)}
    command |= {"steps": steps, "minutes": minutes, "seed": seed}
    changes = {key[6:]: settings.pop(key) for key in list(settings) if key.startswith("model.")}
    mixture = Mixture.open(data, weights, architecture.kind, settings, seed, format)
    val = list(dict.fromkeys(val))
    held_out = {
        name: open_data(Path(path), format=format)
        for name, path in zip(short_names(val), val, strict=True)
    }
    sets = {
        "data": list(map(contents, short_names(data), (one.source for one in mixture.sources))),
        "val": list(map(contents, held_out, held_out.values())),
    }
    run = RunFolder(Path(out), Origin(command, sets))
    _require_unseen(held_out.values(), mixture, run)

    if run.tally.progress < 1:
        earlier = load_model(init) if init and not run.saved_config else None
        preset = _preset(architecture, preset, earlier, hardware.on_gpu)
        config = _changed(architecture, preset, earlier, changes)
        scored = {name: _validation_set(dataset) for name, dataset in held_out.items()}
        torch.manual_seed(seed)
        if run.saved_config:
            model = architecture(type(config)(**run.saved_config))
            run.restore_weights(model)
            label = f"{method}, resumed at step {run.tally.steps:,},"
        else:
            model = architecture(config.fitted_to(mixture), pretrained=earlier is None)
            if earlier:
                model.start_from(earlier)
            label = f"{method}, {f'preset {preset}' if preset else 'set as its --init'},"
        feed, validation = partial(model.config.batches, mixture), Validation(scored, mixture)
        loop = Loop(model.train(), feed, validation, run, schedule, seed, hardware.workers)
        if not hardware.fit(loop, label):
            return None
    return replace(
        run.tally, scores=dict(zip(map(str, val), run.tally.scores.values(), strict=False))
    )


def _require_unseen(held_out: Iterable[Dataset], mixture: Mixture, run: RunFolder) -> None:
    for dataset, one in product(held_out, mixture.sources):
        if overlap := find_overlap(dataset, one.source):
            if not run.saved_config:
                raise SynthgenError(f"{overlap}; make --val with another seed, or other pictures")
            # Releases up to 0.2.0 began such runs, and their training is still worth finishing.
            logging.getLogger("synthgen").warning(f"{overlap}; its scores are too high")


def _validation_set(dataset: Dataset) -> tuple[list[Sample], Kind]:
    if samples := list(readable_samples(dataset, _MOST_VALIDATED[dataset.kind])):
        return samples, dataset.kind
    raise SynthgenError(f"{dataset.path}: holds no sample that can be read")


def _preset(
    architecture: type[Model], preset: str | None, earlier: Model | None, on_gpu: bool
) -> str | None:
    """None where the model that is fine-tuned gives the settings."""
    if preset and preset not in architecture.presets:
        raise SynthgenError(
            f"--preset {preset}: should be one of {', '.join(architecture.presets)}"
        )
    if preset or isinstance(earlier, architecture):
        return preset
    return "paper" if on_gpu else "small"


def _changed(
    architecture: type[Model], preset: str | None, earlier: Model | None, changes: dict[str, Any]
) -> Config:
    config: Config = earlier.config if earlier and not preset else architecture.presets[str(preset)]
    try:
        return config.changed(changes)
    except ValidationError as error:
        keys = f"{architecture.method} has {', '.join(type(config).model_fields)}"
        fault = explain(error, config).replace("see `synthgen recipe`", keys)
        raise SynthgenError(f"model.{fault}") from None
