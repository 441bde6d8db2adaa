"""`synthgen train`."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson
import torch
from pydantic import ValidationError

from synthgen.datasets.dataset import readable_samples
from synthgen.datasets.reading import open_data
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.recipe.load import explain
from synthgen.run.preparation import SEEDS, require_whole
from synthgen.sample import Kind, Sample

from .engine.hardware import Hardware
from .engine.loop import Loop, Schedule
from .engine.mixture import Mixture
from .engine.model import Config, Model
from .engine.run_folder import RunFolder, Tally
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
    command: dict[str, Any] = {
        "method": method,
        "data": data,
        "weights": weights,
        "preset": preset,
        "init": init,
    }
    command |= {"settings": settings, "steps": steps, "minutes": minutes, "seed": seed}
    run = RunFolder(Path(out), orjson.loads(orjson.dumps(command, default=str)))
    if run.tally.progress == 1:
        return run.tally

    changes = {key[6:]: settings.pop(key) for key in list(settings) if key.startswith("model.")}
    earlier = load_model(init) if init and not run.saved_config else None
    config = _configure(architecture, preset, earlier, changes, hardware.on_gpu)
    mixture = Mixture.open(data, weights, architecture.kind, settings, seed)
    validation = {str(path): _validation_set(Path(path)) for path in val}

    torch.manual_seed(seed)
    if run.saved_config:
        model = architecture(type(config)(**run.saved_config))
        run.restore_weights(model)
    else:
        model = architecture(config.fitted_to(mixture), pretrained=earlier is None)
        if earlier:
            model.start_from(earlier)

    with progress(f"Training {method}", 1000) as advance:
        shown = 0

        def show(share: float) -> None:
            nonlocal shown
            advance(round(1000 * share) - shown)
            shown = round(1000 * share)

        loop = Loop(model.train(), mixture, validation, run, schedule, seed, hardware.workers, show)
        try:
            return run.tally if hardware.fit(loop, run.path) else None
        finally:
            run.release()


def _validation_set(path: Path) -> tuple[list[Sample], Kind]:
    dataset = open_data(path)
    if samples := list(readable_samples(dataset, _MOST_VALIDATED[dataset.kind])):
        return samples, dataset.kind
    raise SynthgenError(f"{path}: holds no sample that can be read")


def _configure(
    architecture: type[Model],
    preset: str | None,
    earlier: Model | None,
    changes: dict[str, Any],
    on_gpu: bool,
) -> Config:
    if preset and preset not in architecture.presets:
        raise SynthgenError(
            f"--preset {preset}: should be one of {', '.join(architecture.presets)}"
        )
    config: Config = architecture.presets[preset or ("paper" if on_gpu else "small")]
    if not preset and isinstance(earlier, architecture):
        config = earlier.config
    try:
        return config.changed(changes)
    except ValidationError as error:
        keys = f"{architecture.method} has {', '.join(type(config).model_fields)}"
        fault = explain(error, config).replace("see `synthgen recipe`", keys)
        raise SynthgenError(f"model.{fault}") from None
