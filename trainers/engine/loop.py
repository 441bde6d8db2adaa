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
from synthgen.sample import Sample

from .logs import Logs
from .mixture import Mixture
from .model import Batch, Config, Model, Sets
from .optimizer import Muon
from .precision import has_bfloat16
from .run_folder import BEST, RunFolder

_WARM_UP, _DECAY = 0.02, 0.7  # shares of the run
_VALIDATIONS, _LOGS = 5, 200
_SECONDS_PER_SAVE = 60
_CALIBRATED_ON = 64  # training samples, when there is nothing to validate on


@dataclass(frozen=True)
class Schedule:
    steps: int | None
    minutes: float | None

    def progress(self, steps: int, seconds: float) -> float:
        by_steps = steps / self.steps if self.steps else 0
        return min(max(by_steps, seconds / 60 / self.minutes if self.minutes else 0), 1.0)


class Batches(IterableDataset[Batch]):
    def __init__(self, config: Config, mixture: Mixture, key: str) -> None:
        self._config, self._mixture, self._key = config, mixture, key

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        cv2.setNumThreads(0)
        dropped: Counter[str] = Counter()
        rng = Rng(f"{self._key}/{worker.id if worker else 0}")
        try:
            for batch in self._config.batches(self._mixture, rng, dropped):
                yield batch | {"dropped": dict(dropped)}
                dropped.clear()
        except SynthgenError as error:  # A loader would bury the message in a traceback.
            yield {"error": str(error)}


class Loop(lightning.LightningModule):
    def __init__(
        self,
        model: Model,
        mixture: Mixture,
        validation: Sets,
        run: RunFolder,
        schedule: Schedule,
        seed: int,
        workers: int,
        show: Callable[[float], None],
    ) -> None:
        super().__init__()
        self.model, self._mixture, self._validation = model, mixture, validation
        self._run, self._tally, self._schedule = run, run.tally, schedule
        self._seed, self._workers, self._show = seed, workers, show
        self._losses: list[Tensor] = []
        self._dropped: Counter[str] = Counter()
        source = mixture.sources[0]
        samples, kind = next(
            iter(validation.values()), (source.samples(Rng(0), Counter()), source.kind)
        )
        self._shown = list(islice(samples, 6 if kind == "scenes" else 60)), kind

    def train_dataloader(self) -> DataLoader[Batch]:
        key = f"{self._seed}/{self._tally.steps}/{self.global_rank}"
        batches = Batches(self.model.config, self._mixture, key)
        on_gpu = self.device.type == "cuda"
        return DataLoader(batches, batch_size=None, num_workers=self._workers, pin_memory=on_gpu)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        self._optimizer = Muon(self.model, has_bfloat16(self.device.type == "cuda"))
        self._run.restore_optimizer(self._optimizer)
        self._average = self._run.restore_average(self.model)
        return self._optimizer

    def on_train_batch_start(self, batch: Batch, number: int) -> None:
        if "error" in batch:
            raise SynthgenError(batch["error"])
        if number == 0:  # Not sooner, so that data that is no use leaves no folder.
            if self.trainer.is_global_zero:
                self._run.claim()
                self._run.save(self.model, self._optimizer, self._average)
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
        self._average.update(tally.progress - before)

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
            self._run.save(self.model, self._optimizer, self._average)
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

    def _training_samples(self) -> Sets:
        sources = [source for source in self._mixture.sources if source.kind == self.model.kind]
        sets = {}
        for number, source in enumerate(sources or self._mixture.sources):
            some = islice(source.samples(Rng(0), Counter()), _CALIBRATED_ON)
            sets[str(number)] = list(filter(_decodes, some)), source.kind
        return sets

    def _validate(self) -> None:
        tally, model = self._tally, self._average.model.eval()
        if self._validation:
            tally.scores = model.calibrate(self._validation)
        elif tally.progress == 1:
            model.calibrate(self._training_samples())
        self.model.config = model.config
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


def _decodes(sample: Sample) -> bool:
    try:
        return bool(sample.image.size)
    except ValueError:  # It is counted when training meets it.
        return False
