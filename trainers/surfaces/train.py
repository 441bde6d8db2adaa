"""Fits the heads: `python -m synthgen.trainers.surfaces.train DATA heads.safetensors`."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from synthgen.photos import DEFAULT_FOCAL
from synthgen.progress import progress
from synthgen.rng import Rng
from synthgen.surfaces.camera import resampled, size_of, unit, view_rays
from synthgen.surfaces.heads import CELLS_PER_PATCH, PREDICTED_CLASSES, Heads

from ..engine.hardware import Hardware
from ..engine.loop import Loop, Schedule
from ..engine.model import Batch, Learner, Tuning
from ..engine.origin import Origin
from ..engine.run_folder import RunFolder
from . import data
from .data import Example
from .features import features_of

TUNING = Tuning(batch_size=8, learning_rate=2e-3)
FEATURE_DROPOUT = 0.1
STREET_SHARE = 0.12  # of the geometry head's batches

Item = dict[str, Tensor]


class SurfaceHeads(Learner):
    """Each batch teaches one of the heads, and names its `task`."""

    method = "surfaces"

    def __init__(self) -> None:
        super().__init__()
        self.config = TUNING
        self.heads = Heads().to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def output_layers(self) -> list[nn.Module]:
        return [self.heads]  # The learning rate was chosen for AdamW.

    def loss(self, batch: Batch, progress: float) -> Tensor:
        task = {"room": _room_loss, "street": _street_loss, "class": _class_loss}[batch["task"]]
        features = batch["images"].float().permute(0, 3, 1, 2)
        with torch.autocast(self.device.type, enabled=False):  # Fine angles need float32.
            dropped = functional.dropout2d(features, FEATURE_DROPOUT)
            return task(self.heads, batch | {"features": dropped})


def train(root: Path, out: Path, geometry_steps: int = 3200, class_steps: int = 1000) -> None:
    """Trains on the sets in ROOT, less the held-out photos, and writes the heads to OUT."""
    examples = data.split(root)[0]
    rooms, streets, labelled = [], [], []
    with progress("Features", len(examples)) as advance:
        for example in examples:
            features = features_of(example)
            if example.source == "nyu":
                rooms += _room_items(example, features)
            if example.source == "stanford":
                streets.append(_street_item(example, features))
            if example.has("class"):
                # Only COCO tells vehicles, animals and other objects apart, and it is small.
                labelled += [_class_item(example, features)] * (1 + 2 * (example.source == "coco"))
            advance(1)
    items = {"room": rooms, "street": streets, "class": labelled}
    weights = [geometry_steps * (1 - STREET_SHARE), geometry_steps * STREET_SHARE, class_steps]
    torch.manual_seed(0)
    model, schedule = SurfaceHeads(), Schedule(geometry_steps + class_steps, None)
    with tempfile.TemporaryDirectory() as folder:
        run, feed = RunFolder(Path(folder), Origin()), partial(_batches, items, weights)
        loop = Loop(model, feed, None, run, schedule, seed=0, workers=0)
        Hardware.choose("auto", devices=1, nodes=1, workers=0).fit(loop, "the surface heads")
    save_file({name: w.half().contiguous() for name, w in model.heads.state_dict().items()}, out)


def _batches(
    items: dict[str, list[Item]], weights: Sequence[float], rng: Rng, _: Counter[str]
) -> Iterator[Batch]:
    """Each is of one task, and of photos with the same proportions."""
    alike = defaultdict(list)
    for task, own in items.items():
        for item in own:
            alike[task, item["images"].shape].append(item)
    while True:
        (task,) = rng.choices(list(items), weights)
        some = alike[task, rng.pick(items[task])["images"].shape]
        chosen = rng.sample(some, min(TUNING.batch_size, len(some)))
        batch: Batch = {key: torch.stack([item[key] for item in chosen]) for key in chosen[0]}
        yield batch | {"task": task}


def _item(features: Tensor, **targets: Any) -> Item:
    return {"images": features} | {k: torch.from_numpy(v.copy()) for k, v in targets.items()}


def _cells(features: Tensor, per_patch: int = CELLS_PER_PATCH) -> tuple[int, int]:
    return features.shape[1] * per_patch, features.shape[0] * per_patch


def _room_items(example: Example, features: Tensor) -> list[Item]:
    depth, normals = data.nyu_geometry(example, _cells(features))
    log_depth, mirrored = np.log(depth), normals[:, ::-1] * np.array([-1, 1, 1], np.float32)
    return [
        _item(features, log_depth=log_depth, normals=normals),
        _item(features_of(example, mirrored=True), log_depth=log_depth[:, ::-1], normals=mirrored),
    ]


def _room_loss(heads: Heads, batch: Item) -> Tensor:
    log_depth, normals = heads.log_depth_and_normals(batch["features"])
    error = log_depth - batch["log_depth"]
    error = error - error.mean((1, 2), keepdim=True)
    steps = error.diff(dim=1).abs().mean() + error.diff(dim=2).abs().mean()
    return _miss(normals, batch["normals"]).mean() + error.abs().mean() + 2 * steps


def _miss(normals: Tensor, truth: Tensor) -> Tensor:
    """Grows ever slower with the angle, so that flat surfaces count for more than clutter."""
    chord_squared = (normals.permute(0, 2, 3, 1) - truth).square().sum(3)
    return (chord_squared + 0.02**2) ** 0.35


def _street_item(example: Example, features: Tensor) -> Item:
    """Outdoors there is no depth, but the horizon says how roads lie and buildings stand."""
    labels = example.read("class")
    rays = view_rays(_cells(features), size_of(labels), DEFAULT_FOCAL)
    horizon = (data.stanford_horizon(example) - 0.5) * len(labels) / max(labels.shape)
    up = unit(np.array([0, -1, horizon / DEFAULT_FOCAL]))
    labels = resampled(labels, _cells(features))
    dip = -rays @ up
    return _item(
        features,
        up=up[None, None],
        road=(labels == data.STANFORD_ROAD) & (dip > 0.05),
        road_log_depth=-np.log(dip.clip(0.05)),
        building=labels == data.STANFORD_BUILDING,
    )


def _street_loss(heads: Heads, batch: Item) -> Tensor:
    log_depth, normals = heads.log_depth_and_normals(batch["features"])
    road, error = batch["road"], log_depth - batch["road_log_depth"]
    scale = (error * road).sum((1, 2), keepdim=True) / road.sum((1, 2), keepdim=True).clamp(1)
    lean = (normals.permute(0, 2, 3, 1) * batch["up"]).sum(3).abs()
    on_roads = (_miss(normals, batch["up"]) + (error - scale).abs()) * road
    return (on_roads + lean * batch["building"]).mean()


def _class_item(example: Example, features: Tensor) -> Item:
    allowed = data.allowed_classes(example, _cells(features, 2 * CELLS_PER_PATCH))
    return _item(features, allowed=allowed[..., list(PREDICTED_CLASSES)])


def _class_loss(heads: Heads, batch: Item) -> Tensor:
    """The negative log of the chance given to all the classes that a label allows."""
    logits = functional.interpolate(
        heads.classes(batch["features"]), scale_factor=2, mode="bilinear"
    )
    chance = (logits.permute(0, 2, 3, 1).softmax(3) * batch["allowed"]).sum(3)
    return -(chance + 1e-5).log().mean()


if __name__ == "__main__":
    typer.run(train)
