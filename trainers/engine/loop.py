"""The one training loop, as a Lightning module.

Lightning runs devices, precision and DDP. The schedule and checkpoints are kept here, because a
run may be given in minutes, and because Lightning's own checkpoints are pickles.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import lightning
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from synthgen.errors import SynthgenError
from synthgen.rng import Rng

from .logs import Logs
from .model import Batch, Learner, Model
from .optimizer import Muon
from .precision import has_bfloat16
from .run_folder import BEST, RunFolder
from .validation import Validation

_WARM_UP, _DECAY = 0.02, 0.7  # shares of the run
_VALIDATIONS, _LOGS = 5, 200
_SECONDS_PER_SAVE = 60
_STEPS_PER_AGREEMENT = 20
BatchMaker = Callable[[Rng, Counter[str]], Iterator[Batch]]
"""Endless batches, each with its `images`. It counts the samples that it drops."""


@dataclass(frozen=True)
class Schedule:
    steps: int | None
    minutes: float | None

    def progress(self, steps: int, seconds: float) -> float:
        by_steps = steps / self.steps if self.steps else 0
        return min(max(by_steps, seconds / 60 / self.minutes if self.minutes else 0), 1.0)


class Batches(IterableDataset[Batch]):
    def __init__(self, feed: BatchMaker, key: str) -> None:
        self._feed, self._key = feed, key

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        cv2.setNumThreads(0)
        dropped: Counter[str] = Counter()
        rng = Rng(f"{self._key}/{worker.id if worker else 0}")
        try:
            for batch in self._feed(rng, dropped):
                yield batch | {"dropped": dict(dropped)}
                dropped.clear()
        except SynthgenError as error:  # A loader would bury the message in a traceback.
            yield {"error": str(error)}


class Loop(lightning.LightningModule):
    def __init__(
        self,
        model: Learner,
        feed: BatchMaker,
        validation: Validation | None,
        run: RunFolder,
        schedule: Schedule,
        seed: int,
        workers: int,
    ) -> None:
        super().__init__()
        self.model, self._feed, self._validation = model, feed, validation
        self.run, self._tally, self._schedule = run, run.tally, schedule
        self._seed, self._workers = seed, workers
        self.advance: Callable[[int], None] = lambda _: None
        """Is told each thousandth of the run that is done."""
        self._shown = 0
        self._losses: list[Tensor] = []
        self._dropped: Counter[str] = Counter()

    def train_dataloader(self) -> DataLoader[Batch]:
        key = f"{self._seed}/{self._tally.steps}/{self.global_rank}"
        batches = Batches(self._feed, key)
        on_gpu = self.device.type == "cuda"
        return DataLoader(batches, batch_size=None, num_workers=self._workers, pin_memory=on_gpu)

    def transfer_batch_to_device(self, batch: Batch, device: torch.device, loader: int) -> Batch:
        if device.type == "cpu":
            return batch
        moved = {name: value for name, value in batch.items() if name not in self.model.on_host}
        return {**batch, **super().transfer_batch_to_device(moved, device, loader)}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        bfloat16 = has_bfloat16(self.device.type == "cuda")
        self._optimizer = Muon(self.model, self.model.output_layers(), bfloat16)
        self.run.restore_optimizer(self._optimizer)
        self._average = self.run.restore_average(self.model)
        return self._optimizer

    def on_train_batch_start(self, batch: Batch, number: int) -> None:
        if "error" in batch:
            raise SynthgenError(batch["error"])
        if number == 0:  # Not sooner, so that data that is no use leaves no folder.
            if self.trainer.is_global_zero:
                self.run.claim()
                self.run.save(self.model, self._optimizer, self._average)
                self._logs = Logs(self.run.path, self._tally.steps)
            self._clock = self._saved = time.monotonic()
            self._cpu_clock = time.process_time()

    def training_step(self, batch: Batch, _: int) -> Tensor:
        progress = self._tally.progress
        warmth = max(progress / _WARM_UP, self._tally.steps / 200)
        share = min(0.05 + warmth, 1, (1 - progress) / _DECAY)
        self._optimizer.param_groups[0]["lr"] = self.model.config.learning_rate * share
        loss = self.model.loss(batch, progress)
        self._losses.append(loss.detach())
        return loss

    def on_train_batch_end(self, outputs: Any, batch: Batch, number: int) -> None:
        tally, now, cpu_now = self._tally, time.monotonic(), time.process_time()
        tally.steps += 1
        tally.samples += len(batch["images"]) * self.trainer.world_size
        tally.seconds += now - self._clock
        tally.cpu_seconds += cpu_now - self._cpu_clock
        self._clock, self._cpu_clock = now, cpu_now
        self._dropped.update(batch["dropped"])
        before = tally.progress
        tally.progress = max(before, self._schedule.progress(tally.steps, self._seconds(number)))
        self.trainer.should_stop = tally.progress == 1
        self._average.update(tally.progress - before)

        def passed(parts: int) -> bool:
            return int(tally.progress * parts) > int(before * parts)

        if passed(_LOGS):
            self._count_dropped()
            loss, self._losses = torch.stack(self._losses).mean().item(), []
            if self.trainer.is_global_zero:
                rate = self._optimizer.param_groups[0]["lr"]
                self._logs.record(tally.steps, {"loss": loss, "learning_rate": rate})
                self.advance(round(1000 * tally.progress) - self._shown)
                self._shown = round(1000 * tally.progress)
        saving = self.trainer.is_global_zero and now - self._saved > _SECONDS_PER_SAVE
        if passed(_VALIDATIONS) or saving:
            if not all(weights.isfinite().all() for weights in self.model.parameters()):
                raise SynthgenError(
                    f"training diverged by step {tally.steps:,}: lower model.learning_rate, "
                    "with another --out"
                )
            if passed(_VALIDATIONS):
                self._validate()
            if self.trainer.is_global_zero:
                self.run.save(self.model, self._optimizer, self._average)
            self._saved = now

    def on_train_end(self) -> None:
        if self.trainer.is_global_zero:
            self._logs.close()

    def _seconds(self, number: int) -> float:
        """Clocks differ between ranks, and all must stop at one step. Asking the first for its
        time stalls every GPU, so between askings the time goes by the count of steps."""
        tally = self._tally
        if self.trainer.world_size == 1 or not self._schedule.minutes:
            return tally.seconds
        if number < _STEPS_PER_AGREEMENT or number % _STEPS_PER_AGREEMENT == 0:
            self._agreed: float = self.trainer.strategy.broadcast(tally.seconds / tally.steps)
        return self._agreed * tally.steps

    def _count_dropped(self) -> None:
        each = [self._dropped] * self.trainer.world_size
        if len(each) > 1:
            torch.distributed.all_gather_object(each, self._dropped)
        self._tally.dropped = dict(sum(each, Counter(self._tally.dropped)))
        self._dropped = Counter()

    def _validate(self) -> None:
        tally, model = self._tally, self._average.model
        if not (self._validation and isinstance(model, Model)):
            return
        finished, ranks = tally.progress == 1, self.trainer.world_size
        tally.scores = self._validation.score(model.eval(), finished, ranks)
        self.model.config = model.config
        if self.trainer.is_global_zero:
            for name, scores in tally.scores.items():
                named = {f"{name}/{key}": value for key, value in scores.items()}
                self._logs.record(tally.steps, named)
            headlines = [scores[model.headline] for scores in tally.scores.values()]
            # With nothing to validate on, the latest is the best.
            score = sum(headlines) / len(headlines) if headlines else tally.progress
            if score >= tally.best:
                tally.best = score
                model.save(self.run.path / BEST)
            self._validation.draw(model, self._logs, tally.steps)
        model.train()
