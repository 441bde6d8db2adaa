"""The one training loop, as a Lightning module.

Lightning runs devices, precision and DDP. The schedule and checkpoints are kept here, because a
run may be given in minutes, and because Lightning's own checkpoints are pickles.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import cv2
import lightning
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from synthgen.errors import SynthgenError
from synthgen.rng import Rng
from synthgen.sample import Kind, Sample

from .feed import Feed
from .hardware import has_bfloat16
from .logs import Logs
from .model import Batch, Config, Model
from .optimizer import Muon
from .run_folder import BEST, RunFolder

_WARM_UP, _DECAY = 0.02, 0.7  # shares of the run
_VALIDATIONS, _LOGS = 5, 200
_SECONDS_PER_SAVE = 60


@dataclass(frozen=True)
class Schedule:
    steps: int | None
    minutes: float | None

    def progress(self, steps: int, seconds: float) -> float:
        by_steps = steps / self.steps if self.steps else 0
        return min(max(by_steps, seconds / 60 / self.minutes if self.minutes else 0), 1.0)


class Batches(IterableDataset[Batch]):
    def __init__(self, config: Config, feed: Feed, key: str) -> None:
        self._config, self._feed, self._key = config, feed, key

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        cv2.setNumThreads(0)
        dropped: Counter[str] = Counter()
        rng = Rng(f"{self._key}/{worker.id if worker else 0}")
        try:
            for batch in self._config.batches(self._feed, rng, dropped):
                yield batch | {"dropped": dict(dropped)}
                dropped.clear()
        except SynthgenError as error:  # A loader would bury the message in a traceback.
            yield {"error": str(error)}


class Loop(lightning.LightningModule):
    def __init__(
        self,
        model: Model,
        feed: Feed,
        validation: dict[str, tuple[list[Sample], Kind]],
        run: RunFolder,
        schedule: Schedule,
        seed: int,
        workers: int,
        show: Callable[[float], None],
    ) -> None:
        super().__init__()
        self.model, self._feed, self._validation = model, feed, validation
        self._run, self._tally, self._schedule = run, run.tally, schedule
        self._seed, self._workers, self._show = seed, workers, show
        self._losses: list[Tensor] = []
        self._dropped: Counter[str] = Counter()
        source = feed.sources[0]
        samples, kind = next(
            iter(validation.values()), (source.samples(Rng(0), Counter()), source.kind)
        )
        self._shown = list(islice(samples, 6 if kind == "scenes" else 60)), kind

    def train_dataloader(self) -> DataLoader[Batch]:
        key = f"{self._seed}/{self._tally.steps}/{self.global_rank}"
        batches = Batches(self.model.config, self._feed, key)
        on_gpu = self.device.type == "cuda"
        return DataLoader(batches, batch_size=None, num_workers=self._workers, pin_memory=on_gpu)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        self._optimizer = Muon(self.model, has_bfloat16(self.device.type == "cuda"))
        self._run.restore_optimizer(self._optimizer)
        return self._optimizer

    def on_train_batch_start(self, batch: Batch, number: int) -> None:
        if "error" in batch:
            raise SynthgenError(batch["error"])
        if number == 0:  # Not sooner, so that data that is no use leaves no folder.
            if self.trainer.is_global_zero:
                self._run.claim()
                self._run.save(self.model, self._optimizer)
                self._logs = Logs(self._run.path, self._tally.steps)
            self._clock = self._saved = time.monotonic()
            self._cpu_clock = time.process_time()

    def training_step(self, batch: Batch, _: int) -> Tensor:
        progress = self._tally.progress
        warmth = max(progress / _WARM_UP, self._tally.steps / 200)
        share = min(0.05 + warmth, 1, (1 - progress) / _DECAY)
        for group in self._optimizer.param_groups:
            group["lr"] = self.model.config.learning_rate * share
        loss = self.model.loss(batch, progress)
        self._losses.append(loss.detach())
        return loss

    def on_train_batch_end(self, outputs: Any, batch: Batch, _: int) -> None:
        tally, now, cpu_now = self._tally, time.monotonic(), time.process_time()
        tally.steps += 1
        tally.samples += len(batch["images"]) * self.trainer.world_size
        tally.seconds += now - self._clock
        tally.cpu_seconds += cpu_now - self._cpu_clock
        self._clock, self._cpu_clock = now, cpu_now
        self._dropped.update(batch["dropped"])
        before, progress = tally.progress, self._schedule.progress(tally.steps, tally.seconds)
        # Clocks differ between ranks, and all must stop at the same step.
        tally.progress = (
            self.trainer.strategy.broadcast(progress) if self._schedule.minutes else progress
        )
        self.trainer.should_stop = tally.progress == 1

        def passed(parts: int) -> bool:
            return int(tally.progress * parts) > int(before * parts)

        if passed(_LOGS):
            self._count_dropped()
            loss, self._losses = torch.stack(self._losses).mean().item(), []
            if self.trainer.is_global_zero:
                rate = self._optimizer.param_groups[0]["lr"]
                self._logs.record(tally.steps, {"loss": loss, "learning_rate": rate})
                self._show(tally.progress)
        due = passed(_VALIDATIONS) or now - self._saved > _SECONDS_PER_SAVE
        if due and self.trainer.is_global_zero:
            if not all(weights.isfinite().all() for weights in self.model.parameters()):
                raise SynthgenError(
                    f"training diverged by step {tally.steps:,}: lower model.learning_rate, "
                    "with another --out"
                )
            if passed(_VALIDATIONS):
                self._validate()
            self._run.save(self.model, self._optimizer)
            self._saved = now

    def on_train_end(self) -> None:
        if self.trainer.is_global_zero:
            self._logs.close()

    def _count_dropped(self) -> None:
        each = [self._dropped] * self.trainer.world_size
        if len(each) > 1:
            torch.distributed.all_gather_object(each, self._dropped)
        self._tally.dropped = dict(sum(each, Counter(self._tally.dropped)))
        self._dropped = Counter()

    def _validate(self) -> None:
        tally, model = self._tally, self.model.eval()
        tally.scores = {name: model.evaluate(*data) for name, data in self._validation.items()}
        for name, scores in tally.scores.items():
            self._logs.record(
                tally.steps, {f"{name}/{key}": value for key, value in scores.items()}
            )
        headlines = [scores[model.headline] for scores in tally.scores.values()]
        # With nothing to validate on, the latest is the best.
        score = sum(headlines) / len(headlines) if headlines else tally.progress
        if score >= tally.best:
            tally.best = score
            model.save(self._run.path / BEST)
        samples, kind = self._shown
        predictions = [model.annotate(sample, kind) for sample in samples]
        self._logs.draw(tally.steps, model.headline, predictions, kind == "scenes")
        model.train()
