"""Where a run trains, and Lightning set up for it."""

import logging
import os
import sys
import warnings
from dataclasses import dataclass
from typing import Any, Literal

import cv2
import lightning
import loky
import torch
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.fabric.plugins.environments.slurm import SLURMEnvironment
from lightning.fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from lightning.pytorch.utilities.exceptions import SIGTERMException

from synthgen.errors import SynthgenError
from synthgen.progress import progress
from synthgen.run.preparation import require_whole

from .devices import device_name, warn_of_an_unusable_gpu
from .loop import Loop
from .precision import flushing_subnormals, has_bfloat16

_MOST_PROCESSES_PER_CORE = 4


@dataclass(frozen=True)
class Hardware:
    on_gpu: bool
    devices: int
    nodes: int
    workers: int

    @classmethod
    def choose(
        cls, device: str, devices: int | None, nodes: int, workers: int | None
    ) -> "Hardware":
        if device not in ("auto", "cpu", "cuda"):
            raise SynthgenError(f"--device {device}: should be auto, cpu or cuda")
        on_gpu = device == "cuda" or (device == "auto" and torch.cuda.is_available())
        cores, gpus = loky.cpu_count(), torch.cuda.device_count() if on_gpu else 0
        if on_gpu and not gpus:
            raise SynthgenError("--device cuda: torch finds no GPU here")
        if device == "auto":
            warn_of_an_unusable_gpu()
        most, tasks = _MOST_PROCESSES_PER_CORE * cores, _slurm_tasks()
        require_whole("--nodes", nodes, 1, 10_000)
        if devices is None:
            every = 1 if _interactive() else gpus or 1
            devices = int(os.environ.get("SLURM_NTASKS_PER_NODE", every)) if tasks > 1 else every
        require_whole("--devices", devices, 1, gpus or most)
        if devices * nodes > 1 and _interactive():
            raise SynthgenError(
                "several devices need a script: in a notebook, run `!synthgen train ...`"
            )
        if tasks:
            _require_fitting_tasks(tasks, devices, nodes)
        if workers is None:  # On a CPU the network needs every core itself.
            workers = min(cores // devices, 16) if on_gpu else 0
        require_whole("--workers", workers, 0, most)
        return cls(on_gpu, devices, nodes, workers)

    def fit(self, loop: Loop, label: str) -> bool:
        """Runs `loop` to its end, and says whether this is the first process."""
        for name in ("lightning.pytorch", "lightning.fabric"):
            logging.getLogger(name).setLevel(logging.WARNING)
        threads = cv2.getNumThreads()
        with warnings.catch_warnings(), flushing_subnormals():
            warnings.filterwarnings("ignore", module="lightning")
            trainer = self._trainer()
            if trainer.is_global_zero:
                print(f"Training {label} on {self}", file=sys.stderr)
            try:
                with progress("Training", 1000) as loop.advance:
                    trainer.fit(loop)
            except SIGTERMException:  # It would exit with 0.
                raise SynthgenError(f"{loop.run.path}: stopped; the same command resumes") from None
            except torch.OutOfMemoryError:
                raise SynthgenError("out of memory: lower model.batch_size") from None
            finally:
                loop.run.release()
                cv2.setNumThreads(threads)
        return trainer.is_global_zero

    def __str__(self) -> str:
        name = device_name(torch.device("cuda" if self.on_gpu else "cpu"))
        number = {"32-true": "float32", "bf16-mixed": "bfloat16", "16-mixed": "float16"}
        return f"{self.devices * self.nodes} x {name}, in {number[self._precision()]}"

    def _trainer(self) -> lightning.Trainer:
        several, plugins = self.devices * self.nodes > 1, list[Any]()
        if tasks := _slurm_tasks():
            # A lone task starts its own processes. Requeueing would write a pickle.
            plugins = [
                SLURMEnvironment(auto_requeue=False) if tasks > 1 else LightningEnvironment()
            ]
        trainer = lightning.Trainer(
            accelerator="cuda" if self.on_gpu else "cpu",
            devices=self.devices,
            num_nodes=self.nodes,
            # Some of timm's backbones keep the layers after the last one that we use.
            strategy="ddp_find_unused_parameters_true" if several else "auto",
            precision=self._precision(),
            plugins=plugins,
            # Under Slurm, Lightning would load any pickle in this folder.
            default_root_dir=os.devnull,
            max_epochs=1,
            gradient_clip_val=5,
            use_distributed_sampler=False,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        cluster = getattr(trainer.strategy, "cluster_environment", None)
        launched = not isinstance(cluster, LightningEnvironment) or "MASTER_ADDR" in os.environ
        if self.nodes > 1 and not launched:  # It would wait half an hour for the others.
            raise SynthgenError(f"--nodes {self.nodes}: start each machine with torchrun or Slurm")
        return trainer

    def _precision(self) -> Literal["32-true", "bf16-mixed", "16-mixed"]:
        if has_bfloat16(self.on_gpu):
            return "bf16-mixed"
        return "16-mixed" if self.on_gpu else "32-true"


def _interactive() -> bool:
    """In a notebook there is no script that Lightning could run again for each device."""
    return hasattr(sys, "ps1") or bool(sys.flags.interactive)


def _slurm_tasks() -> int:
    """How many processes Slurm has started for this run: none outside it, or under torchrun."""
    with warnings.catch_warnings(action="ignore"):
        by_slurm = SLURMEnvironment.detect() and not TorchElasticEnvironment.detect()
    return int(os.environ["SLURM_NTASKS"]) if by_slurm else 0


def _require_fitting_tasks(tasks: int, devices: int, nodes: int) -> None:
    machines = int(os.environ.get("SLURM_NNODES", nodes))
    each = int(os.environ.get("SLURM_NTASKS_PER_NODE", 0))
    if tasks == nodes == 1 or (tasks, each, machines) == (devices * nodes, devices, nodes):
        return
    raise SynthgenError(
        f"--devices {devices} --nodes {nodes}: does not fit Slurm's {tasks} tasks on {machines} "
        "machines; use `srun --nodes=N --ntasks-per-node=D` with the same --nodes N --devices D"
    )
