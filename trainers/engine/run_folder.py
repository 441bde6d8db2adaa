"""The folder of one training run: its checkpoints, and how far it has come."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import filelock
import torch

from synthgen.errors import SynthgenError

from .average import Average
from .model import Learner, read_tensors
from .origin import Origin

BEST, LAST, RESUME = "best.safetensors", "last.safetensors", "resume.safetensors"


@dataclass
class Tally:
    """What a run has done so far, over all of its restarts."""

    steps: int = 0
    samples: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """Of the training process of rank 0, without its loader workers."""
    progress: float = 0.0
    best: float = -1.0
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    """The latest, by validation set."""
    dropped: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [
            f"{self.steps:,} steps, {self.samples:,} samples in {self.seconds / 60:.1f} minutes "
            f"({self.samples / max(self.seconds, 1e-9):,.0f} a second)"
        ]
        lines += [f"{count:>10,} dropped: {reason}" for reason, count in self.dropped.items()]
        for name, scores in self.scores.items():
            lines.append(f"{name}: " + ", ".join(f"{k} {v:.4g}" for k, v in scores.items()))
        return "\n".join(lines)


class RunFolder:
    def __init__(self, path: Path, origin: Origin) -> None:
        """Opens a new run, or one that has the same `origin`."""
        self.path, self._origin = path, origin
        self.tally = Tally()
        self.saved_config: dict[str, Any] | None = None
        self._tensors: dict[str, torch.Tensor] = {}
        self._lock = filelock.FileLock(path / ".lock", timeout=0)
        if (path / RESUME).exists():
            self._tensors, about = read_tensors(path / RESUME)
            if not about.keys() >= {"command", "tally"}:
                raise SynthgenError(f"{path / RESUME}: holds a model, but no run to resume")
            if difference := origin.difference(about):
                raise SynthgenError(
                    f"{path}: was started with {difference}; choose another --out, with --init "
                    "to carry on from this one"
                )
            self.tally, self.saved_config = Tally(**about["tally"]), about["config"]
        elif path.is_file() or any(path.glob("[!.]*")):
            raise SynthgenError(f"{path}: holds other files; choose a new or empty folder")

    def claim(self) -> None:
        """Makes the folder, and keeps other runs out of it until `release`."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise SynthgenError(f"{self.path}: another run is writing to it") from None

    def release(self) -> None:
        self._lock.release()

    def restore_weights(self, model: Learner) -> None:
        model.load_state_dict({name: self._tensors[name] for name in model.state_dict()})
        model.restore_training_state(self._part("state"))

    def restore_average(self, model: Learner) -> Average:
        return Average(model, self._part("average"))

    def _part(self, part: str) -> dict[str, torch.Tensor]:
        named = ((name.partition("/"), tensor) for name, tensor in self._tensors.items())
        return {name: tensor for (first, _, name), tensor in named if first == part}

    def restore_optimizer(self, optimizer: torch.optim.Optimizer) -> None:
        for name, tensor in self._part("optimizer").items():
            number, key = name.split("/")
            value = optimizer.param_groups[0]["params"][int(number)]
            optimizer.state[value][key] = (
                int(tensor) if key == "step" else torch.empty_like(value).copy_(tensor)
            )

    def save(self, model: Learner, optimizer: torch.optim.Optimizer, average: Average) -> None:
        state = {
            f"optimizer/{number}/{key}": torch.as_tensor(tensor)
            for number, tensors in optimizer.state_dict()["state"].items()
            for key, tensor in tensors.items()
        }
        for part, named in (("state", model.training_state()), ("average", average.state())):
            state |= {f"{part}/{name}": tensor for name, tensor in named.items()}
        model.save(self.path / RESUME, state, tally=self.tally, **self._origin.stored())
        model.save(self.path / LAST)
