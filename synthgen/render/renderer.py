"""What crops and scenes have in common: their assets, and bounded, counted attempts."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence

from synthgen.errors import Rejected, SynthgenError
from synthgen.paint.effects import Effects
from synthgen.render.job import Job
from synthgen.render.typesetter import Typesetter, catalogue_of
from synthgen.sample import Sample
from synthgen.text.writer import Writer

_ATTEMPTS_TOGETHER = 3
_FIRST_BATCH = 8


class Renderer(ABC):
    chunk: int
    """This many neighbouring indices share photos, so one worker should draw them together."""
    abreast: int
    """This many samples pass through each stage together."""
    attempts: int

    def __init__(self, job: Job) -> None:
        self.job, self.recipe = job, job.recipe
        self.catalogue = catalogue_of(job.recipe)
        self.typesetter = Typesetter(job.recipe, self.catalogue)
        self.writer = Writer(job.recipe.text, job.seed, self.catalogue.alphabet)
        self.effects = Effects(job.recipe.effects)
        for name, now in ("fonts", self.catalogue.fingerprint), ("text", self.writer.fingerprint):
            if job.fingerprints[name] != now:
                raise SynthgenError(f"the {name} changed during the run")

    def render(self, indices: range, rejections: Counter[str]) -> Iterator[Sample]:
        """The samples at `indices`, from 0. Adds the reason for each draw that was no good."""
        # A stream may be wanted for only a few samples, so its batches start small.
        size = self.abreast if len(indices) <= self.abreast else min(_FIRST_BATCH, self.abreast)
        while indices:
            yield from self._deliver(indices[:size], rejections)
            indices, size = indices[size:], min(2 * size, self.abreast)

    @abstractmethod
    def attempt(
        self, indices: Sequence[int], attempt: int, rejections: Counter[str]
    ) -> dict[int, Sample | Rejected]:
        """One try at each. `rejections` is for parts of a sample that are drawn again."""

    def _deliver(self, indices: range, rejections: Counter[str]) -> list[Sample]:
        done: dict[int, Sample] = {}
        failures: dict[int, list[Rejected]] = {index: [] for index in indices}

        def try_all(some: Sequence[int], attempts: range) -> None:
            for attempt in attempts:
                if not (some := [index for index in some if index not in done]):
                    return
                for index, outcome in self.attempt(some, attempt, rejections).items():
                    if isinstance(outcome, Sample):
                        done[index] = outcome
                    else:
                        rejections[outcome.reason] += 1
                        failures[index].append(outcome)

        try_all(indices, range(_ATTEMPTS_TOGETHER))
        for index in indices:  # One by one, so that a hopeless batch fails at the cost of one.
            try_all([index], range(_ATTEMPTS_TOGETHER, self.attempts))
            if index not in done:
                raise self._giving_up(index, failures[index])
        return [done[index] for index in indices]

    def _giving_up(self, index: int, failures: list[Rejected]) -> SynthgenError:
        ((reason, _),) = Counter(failure.reason for failure in failures).most_common(1)
        where = next(failure.where for failure in reversed(failures) if failure.reason == reason)
        return SynthgenError(
            f"gave up on sample {index + 1} after {self.attempts} attempts: {reason}"
            + (f" ({where})" if where else "")
        )
