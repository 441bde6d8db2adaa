"""What the training loop needs from a method, and the one file that holds a trained model."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import orjson
import torch
from pydantic import Field
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.geometry import Image, Mask
from synthgen.recipe.types import Chance, Settings
from synthgen.rng import Rng
from synthgen.sample import Kind, Sample, Word

from .mixture import Mixture

FORMAT = 1
Batch = dict[str, Any]
Scores = dict[str, float]
Width = Annotated[int, Field(ge=1, le=4096)]
"""Of a layer, in channels or units."""
Sets = Mapping[str, tuple[Sequence[Sample], Kind]]
"""Samples to score, by the name of their set."""


@dataclass(slots=True, kw_only=True)
class Prediction(Word):
    """A word that a model found. A `polygon` may start anywhere on its outline."""

    confidence: float


class Signature(NamedTuple):
    """How `forward` is exported."""

    traced: tuple[Tensor, ...]
    checked: tuple[Tensor, ...]
    """Inputs of another size, on which the export has to agree."""
    axes: dict[str, dict[int, str]]
    """Each input and then each output, with the axes whose size varies."""


def noise(*shape: int) -> Tensor:
    return torch.randint(256, shape, dtype=torch.uint8, generator=torch.Generator().manual_seed(0))


class Tuning(Settings):
    """What the loop is set by."""

    batch_size: Annotated[int, Field(ge=1, le=16_384)]
    learning_rate: Annotated[float, Field(ge=0)]
    average: Chance = 0
    """The weights that are kept are a running mean over about this share of the run."""


class Config(Tuning):
    """A method's architecture, preprocessing and training defaults, saved with the weights."""

    def changed(self, changes: dict[str, Any]) -> Self:
        """With a user's settings."""
        return self.model_validate(self.model_dump() | changes)

    def fitted_to(self, mixture: Mixture) -> Self:
        """With whatever comes from the data, such as a charset."""
        return self

    @abstractmethod
    def batches(self, mixture: Mixture, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        """Endless batches. Runs in loader workers, and counts each sample that it drops."""


class Learner(nn.Module, ABC):
    """All that the loop needs."""

    method: ClassVar[str]
    on_host: ClassVar[tuple[str, ...]] = ()
    """The entries of a batch that stay on the CPU, since a GPU would stall to hand them back."""
    config: Any

    @abstractmethod
    def loss(self, batch: Batch, progress: float) -> Tensor:
        """`progress` runs from 0 to 1 over the training run."""

    def output_layers(self) -> list[nn.Module]:
        """Those that Muon does not suit: embeddings, and each module that is held as `head`."""
        return [
            module
            for name, module in self.named_modules()
            if name.rpartition(".")[2] == "head" or isinstance(module, nn.Embedding)
        ]

    def training_state(self) -> dict[str, Tensor]:
        """What a resumed run needs beside the weights."""
        return {}

    def restore_training_state(self, state: dict[str, Tensor]) -> None:
        """Takes back what `training_state` gave."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def save(self, path: Path, extra: dict[str, Tensor] | None = None, **notes: Any) -> None:
        about = {"format": FORMAT, "method": self.method, "config": self.config.model_dump()}
        write_tensors(path, {**self.state_dict(), **(extra or {})}, about | notes)


class Model(Learner):
    """A method that `train`, `eval`, `read` and `onnx` take."""

    presets: ClassVar[dict[str, Any]]
    kind: ClassVar[Kind]
    """What a recipe draws when it is streamed for this method."""
    headline: ClassVar[str]
    """The score that chooses the best checkpoint."""
    finds: ClassVar[bool] = False
    """Whether it has `find`."""
    spots: ClassVar[bool] = False
    """Whether the words that it finds come with their text."""
    reads_crops: ClassVar[bool] = False
    """Whether it has `read`."""
    proposes: ClassVar[bool] = False
    """Whether it can be the first stage of a model that finds."""

    @abstractmethod
    def __init__(self, config: Any, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config

    @abstractmethod
    def evaluate(
        self,
        samples: Iterable[Sample],
        kind: Kind,
        protocol: str = "iou",
        lexicon: Sequence[str] = (),
    ) -> Scores:
        """`protocol` is for a model that finds, and `lexicon` for one that reads or spots."""

    @abstractmethod
    def signature(self) -> Signature: ...

    @abstractmethod
    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        """The same picture with this model's predictions as its labels."""

    def find(
        self, images: Sequence[Image], kind: Kind = "scenes", lexicon: Sequence[str] = ()
    ) -> list[list[Prediction]]:
        """The words in each RGB picture."""
        raise SynthgenError(f"{self.method} does not find text")

    def follow(self, first_stage: "Model") -> None:
        """From now on, `find` looks only where `first_stage` proposes."""
        raise SynthgenError(f"--first-stage: is for detectors, and {self.method} is not one")

    def read(self, crops: Sequence[Mask], lexicon: Sequence[str] = ()) -> list[tuple[str, float]]:
        """Each grey crop's text and confidence; with a `lexicon`, the likeliest of its words."""
        raise SynthgenError(f"{self.method} does not read crops")

    def calibrate(self, sets: Sets) -> dict[str, Scores]:
        """Fits to `sets` what is not learned, such as a threshold, in `config`; scores each."""
        return {name: self.evaluate(*data) for name, data in sets.items()}

    def start_from(self, other: "Model") -> None:
        """Takes every weight of `other` that fits."""
        own = self.state_dict()
        theirs = other.state_dict().items()
        fitting = {
            name: value for name, value in theirs if name in own and own[name].shape == value.shape
        }
        if len(fitting) < len(own) / 2:
            raise SynthgenError("--init: that model has another architecture")
        self.load_state_dict(fitting, strict=False)


def write_tensors(path: Path, tensors: dict[str, Tensor], about: dict[str, Any]) -> None:
    plain = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save(plain, {"synthgen": orjson.dumps(about).decode()}))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            about = orjson.loads((file.metadata() or {})["synthgen"])
            # Copies, since Windows cannot replace a file that is still mapped.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        newer = about["format"] > FORMAT
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise SynthgenError(f"{path}: not a model that synthgen saved") from error
    if newer:
        raise SynthgenError(f"{path}: saved by a newer synthgen; upgrade to open it")
    return tensors, about
