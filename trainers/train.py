"""`synthgen train`."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import lightning
import loky
import orjson
import torch
from pydantic import ValidationError

from synthgen.datasets.reading import open_data
from synthgen.datasets.sheet import readable_samples
from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.recipe.load import explain

from .feed import Feed
from .loop import Loop, Schedule
from .model import Config, Model
from .registry import load_model, model_class
from .run_folder import RunFolder, Tally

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
    for name, value in {
        "steps": steps,
        "minutes": minutes,
        "devices": devices,
        "nodes": nodes,
    }.items():
        if value is not None and not value > 0:
            raise SynthgenError(f"--{name} {value}: should be above 0")
    on_gpu = _on_gpu(device, devices)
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
    config = _configure(architecture, preset, earlier, changes, on_gpu)
    feed = Feed.open(data, weights, architecture.kind, settings, seed)
    validation = {}
    for path in val:
        dataset = open_data(Path(path))
        validation[str(path)] = (
            list(readable_samples(dataset, _MOST_VALIDATED[dataset.kind])),
            dataset.kind,
        )

    torch.manual_seed(seed)
    if run.saved_config:
        model = architecture(type(config)(**run.saved_config))
        run.restore_weights(model)
    else:
        model = architecture(config.fitted_to(feed), pretrained=earlier is None)
        if earlier:
            model.start_from(earlier)
    if workers is None:  # On a CPU the network needs every core itself.
        workers = (
            min(loky.cpu_count() // (devices or torch.cuda.device_count()), 16) if on_gpu else 0
        )

    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    logging.getLogger("lightning.fabric").setLevel(logging.WARNING)
    torch.set_flush_denormal(True)
    trainer = lightning.Trainer(
        accelerator="cuda" if on_gpu else "cpu",
        devices=devices or "auto",
        num_nodes=nodes,
        precision=_precision(on_gpu),
        max_epochs=1,
        gradient_clip_val=5,
        use_distributed_sampler=False,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    with progress(f"Training {method}", 1000) as advance, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        shown = 0

        def show(share: float) -> None:
            nonlocal shown
            advance(round(1000 * share) - shown)
            shown = round(1000 * share)

        trainer.fit(Loop(model.train(), feed, validation, run, schedule, seed, workers, show))
    return run.tally if trainer.is_global_zero else None


def _on_gpu(device: str, devices: int | None) -> bool:
    if device not in ("auto", "cpu", "cuda"):
        raise SynthgenError(f"--device {device}: should be auto, cpu or cuda")
    on_gpu = device == "cuda" or (device == "auto" and torch.cuda.is_available())
    if on_gpu and torch.cuda.device_count() < (devices or 1):
        raise SynthgenError(f"--device cuda: torch finds {torch.cuda.device_count()} GPUs here")
    return on_gpu


def _precision(on_gpu: bool) -> Literal["32-true", "bf16-mixed", "16-mixed"]:
    if not on_gpu:
        return "32-true"
    return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"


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
        return type(config)(**config.model_dump() | changes)
    except ValidationError as error:
        raise SynthgenError(f"model.{explain(error, config)}") from None
