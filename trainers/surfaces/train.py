"""Fits the heads: `python -m synthgen.trainers.surfaces.train DATA heads.safetensors`."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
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

from . import data
from .data import Example
from .features import features_of

BATCH = 8
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1
FEATURE_DROPOUT = 0.1
STREET_SHARE = 0.12  # of the geometry head's batches

Item = dict[str, Tensor]


def train(root: Path, out: Path, geometry_steps: int = 3200, class_steps: int = 1000) -> None:
    """Trains on the sets in ROOT, less the held-out photos, and writes the heads to OUT."""
    torch.manual_seed(0)
    rng = Rng("surface heads")
    heads = Heads().to(memory_format=torch.channels_last)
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
    room_batch, street_batch, class_batch = (_sampler(s, rng) for s in (rooms, streets, labelled))

    def geometry_loss() -> Tensor:
        if rng.chance(STREET_SHARE):
            return _street_loss(heads, street_batch())
        return _room_loss(heads, room_batch())

    _fit("Geometry", heads.geometry, geometry_loss, geometry_steps)
    _fit("Classes", heads.classes, lambda: _class_loss(heads, class_batch()), class_steps)
    save_file({name: w.half().contiguous() for name, w in heads.state_dict().items()}, out)


def _fit(label: str, head: nn.Module, loss: Callable[[], Tensor], steps: int) -> None:
    optimiser = torch.optim.AdamW(
        head.parameters(), LEARNING_RATE, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 100, 1, 1.5 * (1 - step / steps))
    )
    losses = []
    for step in range(1, steps + 1):
        value = loss()
        optimiser.zero_grad()
        torch.autograd.backward(value)
        nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        losses.append(value.item())
        if step % 250 == 0:
            print(f"{label} {step}/{steps}: loss {np.mean(losses[-250:]):.3f}", file=sys.stderr)


def _sampler(items: Sequence[Item], rng: Rng) -> Callable[[], Item]:
    """Draws batches of photos with the same proportions."""
    by_shape = defaultdict(list)
    for item in items:
        by_shape[item["features"].shape].append(item)

    def draw() -> Item:
        alike = by_shape[rng.pick(items)["features"].shape]
        chosen = rng.sample(alike, min(BATCH, len(alike)))
        batch = {key: torch.stack([item[key] for item in chosen]) for key in chosen[0]}
        features = batch["features"].float().permute(0, 3, 1, 2)
        batch["features"] = functional.dropout2d(features, FEATURE_DROPOUT, inplace=True)
        return batch

    return draw


def _item(features: Tensor, **targets: Any) -> Item:
    return {"features": features} | {k: torch.from_numpy(v.copy()) for k, v in targets.items()}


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
