"""Where a run trains, and Lightning set up for it."""

import logging
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import lightning
import loky
import torch
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.fabric.plugins.environments.slurm import SLURMEnvironment
from lightning.fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from lightning.pytorch.utilities.exceptions import SIGTERMException

from synthgen.errors import SynthgenError
from synthgen.run.preparation import require_whole

from .precision import has_bfloat16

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
        most = _MOST_PROCESSES_PER_CORE * cores
        devices = (gpus or 1) if devices is None else devices
        require_whole("--devices", devices, 1, gpus or most)
        require_whole("--nodes", nodes, 1, 10_000)
        if workers is None:  # On a CPU the network needs every core itself.
            workers = min(cores // devices, 16) if on_gpu else 0
        require_whole("--workers", workers, 0, most)
        return cls(on_gpu, devices, nodes, workers)

    def fit(self, loop: lightning.LightningModule, out: Path) -> bool:
        """Runs `loop` to its end, and says whether this is the first process."""
        for name in ("lightning.pytorch", "lightning.fabric"):
            logging.getLogger(name).setLevel(logging.WARNING)
        torch.set_flush_denormal(True)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            trainer = self._trainer()
            try:
                trainer.fit(loop)
            except SIGTERMException:  # It would exit with 0.
                raise SynthgenError(f"{out}: stopped; the same command resumes") from None
            except torch.OutOfMemoryError:
                raise SynthgenError("out of memory: lower model.batch_size") from None
        return trainer.is_global_zero

    def _trainer(self) -> lightning.Trainer:
        several = self.devices * self.nodes > 1
        by_slurm = SLURMEnvironment.detect() and not TorchElasticEnvironment.detect()
        trainer = lightning.Trainer(
            accelerator="cuda" if self.on_gpu else "cpu",
            devices=self.devices,
            num_nodes=self.nodes,
            # Some of timm's backbones keep the layers after the last one that we use.
            strategy="ddp_find_unused_parameters_true" if several else "auto",
            precision=self._precision(),
            # Under Slurm, Lightning would requeue with a pickle, and load any in this folder.
            plugins=[SLURMEnvironment(auto_requeue=False)] if by_slurm else [],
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
