"""Checks each CUDA path against the CPU, then times analysis, training and reading.

    python benchmarks/gpu.py                 # exits with 1 if a check fails
    python benchmarks/gpu.py --device cpu    # the same steps, tiny, to keep this script working

It needs no network: backbones start from random weights, as DINOv2 does unless it is in the cache.
"""

import copy
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple
from unittest.mock import patch

os.environ["HF_HUB_OFFLINE"] = "1"  # Before the hub's client loads.

import cv2
import numpy as np
import psutil
import torch
import typer
from lightning.fabric.utilities import move_data_to_device
from synthgen.trainers.engine.devices import device_name
from synthgen.trainers.engine.loop import Loop
from synthgen.trainers.engine.mixture import Mixture
from synthgen.trainers.engine.optimizer import Muon
from synthgen.trainers.engine.precision import has_bfloat16
from synthgen.trainers.reader import Reader
from synthgen.trainers.registry import METHODS, load_model, model_class
from synthgen.trainers.train import train
from torch.nn.utils import parameters_to_vector
from transformers import Dinov2Config, Dinov2Model

import synthgen
from synthgen.datasets.writing import write_lmdb
from synthgen.errors import SynthgenError
from synthgen.photos import find_photos, load_photo
from synthgen.recipe.surfaces import SurfaceSettings
from synthgen.rng import Rng
from synthgen.surfaces import backbone, hub
from synthgen.surfaces.analyze import analyze_missing
from synthgen.surfaces.estimator import Estimator
from synthgen.surfaces.ppocr import PPOCR

Check = tuple[str, float, float]
"""What is compared, how far apart it is, and how far it may be."""
CHECKED = {"pretrained": False, "backbone": "test_resnet", "side": 128, "batch_size": 4}


class Effort(NamedTuple):
    words: int
    scenes: int
    photos: int
    seconds: float
    """Of training, for each method in `trained`."""
    trained: tuple[str, ...]
    changes: dict[str, object]


EFFORTS = {
    "cuda": Effort(10_000, 64, 32, 15, ("crnn", "rare", "east", "wordsup"), {"pretrained": False}),
    "cpu": Effort(64, 2, 1, 0.5, ("crnn", "wordsup"), CHECKED),
}


def apart(ours, reference) -> float:
    """The size of the difference, as a share of the reference's."""
    ours, reference = (torch.as_tensor(one).detach().cpu().float() for one in (ours, reference))
    return ((ours - reference).norm() / (reference.norm() + 1e-12)).item()


def applicable(method: str, changes: dict[str, object]) -> dict[str, object]:
    keys = type(model_class(method).presets["small"]).model_fields
    return {key: value for key, value in changes.items() if key in keys}


def one_step(model, batch, device: str, half: torch.dtype | None = None):
    """The loss, its gradient, and how far Muon moves the weights."""
    model = copy.deepcopy(model).to(device)
    moved = {
        k: v if k in model.on_host else move_data_to_device(v, device) for k, v in batch.items()
    }
    with torch.autocast(device, half, enabled=half is not None):
        loss = model.loss(moved, 0.25)
    loss.backward()
    learning = [value for value in model.parameters() if value.grad is not None]
    before = parameters_to_vector(value.detach().contiguous() for value in learning)
    muon = Muon(model, model.output_layers(), half == torch.bfloat16)
    muon.param_groups[0]["lr"] = 1e-3
    muon.step()
    after = parameters_to_vector(value.detach().contiguous() for value in learning)
    return loss, parameters_to_vector(value.grad.contiguous() for value in learning), after - before


@torch.inference_mode()
def maps(model, batch, device: str):
    """A detector's outputs. Untrained, its words are noise: they are decoded, but not compared."""
    model, images = copy.deepcopy(model).to(device).eval(), batch["images"]
    model.find([images[0].numpy()])
    return torch.cat([one.flatten() for one in model(images.to(device))])


def check_training(method: str, folder: Path, device: str, **changes) -> Iterator[Check]:
    architecture = model_class(method)
    mixture = Mixture.open([folder / architecture.kind], [], architecture.kind, {}, 0)
    config = architecture.presets["small"].changed(applicable(method, CHECKED) | changes)
    torch.manual_seed(0)
    model = architecture(config.fitted_to(mixture))
    batch = next(model.config.batches(mixture, Rng(0), Counter()))
    name = f"{method}, with a large charset" if changes else method
    loss, gradient, update = one_step(model, batch, "cpu")
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        own = one_step(model, batch, device)
    yield f"{name}: loss", apart(own[0], loss), 0.01
    if not changes:  # Each device samples other classes for its softmax.
        yield f"{name}: gradient", apart(own[1], gradient), 0.05
        yield f"{name}: Muon's update", apart(own[2], update), 0.2
        if model.finds:
            yield (
                f"{name}: maps",
                apart(maps(model, batch, device), maps(model, batch, "cpu")),
                0.02,
            )
    if device == "cuda" or has_bfloat16(False):
        half = torch.bfloat16 if has_bfloat16(device == "cuda") else torch.float16
        mixed = one_step(model, batch, device, half)
        yield f"{name}: loss in {half}", apart(mixed[0], loss), 0.05
        yield f"{name}: gradient's size in {half}", apart(mixed[1].norm(), gradient.norm()), 0.5


def differing(ours: list[str], reference: list[str]) -> float:
    shared = (Counter(ours) & Counter(reference)).total()
    return 1 - shared / max(len(ours), len(reference), 1)


def check_reading(images, crops, labels, device: str) -> Iterator[Check]:
    found = [Reader(device=one).read_all(images) for one in (device, "cpu")]
    texts = ([word.text for words in own for word in words] for own in found)
    yield "read: words that differ", differing(*texts), 0.1
    for name, lexicon in (("crnn", ()), ("crnn with a lexicon", labels)):
        read = [load_model("crnn", one).read(crops, lexicon) for one in (device, "cpu")]
        yield f"{name}: crops that differ", differing(*([t for t, _ in own] for own in read)), 0.05


def check_analysis(photos, scene, device: str) -> Iterator[Check]:
    images = list(map(load_photo, photos))
    each = [Estimator(SurfaceSettings(device=one))(photos, images) for one in (device, "cpu")]
    for name, part in (
        ("normals", lambda pair: pair[0].normals),
        ("classes", lambda pair: pair[1]),
    ):
        worst = max(apart(part(a), part(b)) for a, b in zip(*each, strict=True))
        yield f"analysis: {name}", worst, 0.05
    ours, reference = PPOCR(1, device), PPOCR(1)
    name = f"search for text, by {ours.detector.get_providers()[0]}"
    yield name, apart(ours.text_chances(scene), reference.text_chances(scene)), 0.05


def check_two_gpus(folder: Path) -> Iterator[Check]:
    command = [Path(sys.executable).with_name("synthgen"), "train", "crnn", folder / "words"]
    command += ["--val", folder / "scenes", "--out", folder / "ddp", "--minutes=0.1", "--devices=2"]
    yield "two GPUs: exit status", abs(subprocess.run(command, timeout=90).returncode), 0


def busy_share(device: str, process: psutil.Process) -> float:
    if device == "cpu":
        return min(process.cpu_percent() / 100 / torch.get_num_threads(), 1)
    query = ["nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
    answer = subprocess.check_output(
        [*query, f"--id=GPU-{torch.cuda.get_device_properties().uuid}"]
    )
    return float(answer) / 100 if answer.strip().isdigit() else np.nan  # A slice of a GPU has none.


def timed(name: str, device: str, work: Callable[[], tuple[int, float | None]]) -> None:
    """`work` gives how much it did, and in how many of its last seconds if not in all."""
    readings, done, process = [], threading.Event(), psutil.Process()

    def watch() -> None:
        while not done.wait(0.1):
            readings.append((time.monotonic(), busy_share(device, process)))

    process.cpu_percent()
    threading.Thread(target=watch, daemon=True).start()
    start = time.monotonic()
    try:
        count, seconds = work()
    finally:
        done.set()
    end = time.monotonic()
    seconds = seconds or end - start
    shares = [share for at, share in readings if at > end - seconds]
    idle = f"{1 - np.mean(shares):.0%}" if shares else "too short to tell"
    print(f"| {name} | {count / seconds:,.1f} | {idle} |", flush=True)


def time_all(folder: Path, photos, images, crops, device: str) -> None:
    effort, estimator = EFFORTS[device], Estimator(SurfaceSettings(device=device))

    def analyse(cache: str, some):
        with patch.dict(os.environ, SYNTHGEN_CACHE=str(folder / cache)):
            return len(analyze_missing(some, estimator)), None

    def fit(method: str):
        settings = {f"model.{k}": v for k, v in applicable(method, effort.changes).items()}
        options = {"minutes": effort.seconds / 60, "device": device, "devices": 1}
        data = [folder / model_class(method).kind]
        data += [folder / "word boxes"] if method == "wordsup" else []
        with patch.object(Loop, "_validate"):  # It would be much of so short a run.
            tally = train(method, data, folder / method, settings=settings, **options)
        return tally.samples, tally.seconds

    print("\n| Work | A second | Device idle |\n|---|---|---|")
    reader, crnn = Reader(device=device), load_model("crnn", device)
    analyse("warming", photos[:1])
    timed("analyze, photos", device, partial(analyse, "timed", photos))
    for method in effort.trained:
        timed(f"train {method}, samples", device, partial(fit, method))
    timed("read, photos", device, lambda: (len(reader.read_all(images)), None))
    timed("crnn, crops", device, lambda: (len(crnn.read(crops)), None))


def untrained_dinov2(device: torch.device) -> Dinov2Model:
    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=backbone.BLOCK_CHANNELS, num_attention_heads=6)
    return Dinov2Model(config).to(device, hub.precision(device)).eval()


def passes(name: str, checks: Iterator[Check]) -> bool:
    """A path that raises is a failure too, and the rest are still tried."""
    good = True
    try:
        for what, distance, most in checks:
            good &= (close := distance <= most)
            print(
                f"| {what} | {distance:.2g} | {most} | {'ok' if close else 'FAILED'} |", flush=True
            )
    except Exception as error:
        print(f"| {name} | | | FAILED: {error!r} |", flush=True)
        return False
    return good


def main(device: Literal["cuda", "cpu"] = "cuda") -> None:
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit("torch finds no GPU here; --device cpu runs the same steps without one")
    effort, start = EFFORTS[device], time.monotonic()
    print(f"{device_name(torch.device(device))}, torch {torch.__version__}")
    try:
        backbone.load_backbone(torch.device("cpu"))
    except SynthgenError:
        print("DINOv2 is not in the cache, so its weights are random")
        backbone.load_backbone = untrained_dinov2
    with tempfile.TemporaryDirectory() as scratch:
        folder, workers = Path(scratch), None if device == "cuda" else 1
        synthgen.words(folder / "words", effort.words, seed=0, workers=workers)
        synthgen.scenes(folder / "scenes", effort.scenes, seed=1, workers=workers)
        words = list(synthgen.open_dataset(folder / "words"))
        crops = [cv2.cvtColor(word.image, cv2.COLOR_RGB2GRAY) for word in words]
        scenes = list(synthgen.open_dataset(folder / "scenes"))
        images = [scene.image for scene in scenes]
        unboxed = (replace(s, words=[replace(w, chars=[]) for w in s.words]) for s in scenes)
        write_lmdb(unboxed, folder / "word boxes", "scenes")
        photos, labels = find_photos([])[: effort.photos], [word.label for word in words[:40]]
        many = "".join(map(chr, range(0x4E00, 0x4E00 + 2000)))
        checks = {method: check_training(method, folder, device) for method in METHODS}
        checks["large charset"] = check_training("crnn", folder, device, charset=many)
        checks["reading"] = check_reading(images[:8], crops[:40], labels, device)
        checks["analysis"] = check_analysis(photos[:4], images[0], device)
        if device == "cuda" and torch.cuda.device_count() > 1:
            checks["two GPUs"] = check_two_gpus(folder)
        print("\n| Against the CPU in float32 | Apart | At most | |\n|---|---|---|---|")
        failed = [name for name, some in checks.items() if not passes(name, some)]
        time_all(folder, photos, images, crops, device)
    print(f"\n{time.monotonic() - start:.0f} seconds")
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    typer.run(main)
