"""What the training loop needs from a method, and the one file that holds a trained model."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import orjson
import torch
from pydantic import Field
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from synthgen.errors import SynthgenError
from synthgen.files import replacing
from synthgen.geometry import Image
from synthgen.recipe.types import Settings
from synthgen.rng import Rng
from synthgen.sample import Kind, Sample, Word

from .feed import Feed

FORMAT = 1
Batch = dict[str, Any]
Scores = dict[str, float]
Width = Annotated[int, Field(ge=1, le=4096)]
"""Of a layer, in channels or units."""


class Config(Settings):
    """A method's architecture, preprocessing and training defaults, saved with the weights."""

    batch_size: Annotated[int, Field(ge=1, le=16_384)]
    learning_rate: Annotated[float, Field(ge=0)]

    def fitted_to(self, feed: Feed) -> Self:
        """With whatever comes from the data, such as a charset."""
        return self

    @abstractmethod
    def batches(self, feed: Feed, rng: Rng, dropped: Counter[str]) -> Iterator[Batch]:
        """Endless batches. Runs in loader workers, and counts each sample that it drops."""


class Model(nn.Module, ABC):
    method: ClassVar[str]
    presets: ClassVar[dict[str, Any]]
    kind: ClassVar[Kind]
    """What a recipe draws when it is streamed for this method."""
    headline: ClassVar[str]
    """The score that chooses the best checkpoint."""
    config: Any

    @abstractmethod
    def __init__(self, config: Any, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config

    @abstractmethod
    def loss(self, batch: Batch, progress: float) -> Tensor:
        """`progress` runs from 0 to 1 over the training run."""

    @abstractmethod
    def evaluate(self, samples: Iterable[Sample], kind: Kind) -> Scores: ...

    @abstractmethod
    def annotate(self, sample: Sample, kind: Kind) -> Sample:
        """The same picture with this model's predictions as its labels."""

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

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def save(self, path: Path, extra: dict[str, Tensor] | None = None, **notes: Any) -> None:
        about = {"format": FORMAT, "method": self.method, "config": self.config.model_dump()}
        write_tensors(path, {**self.state_dict(), **(extra or {})}, about | notes)


class Detector(Model):
    @abstractmethod
    def find_words(self, image: Image, kind: Kind = "scenes") -> list[Word]: ...

    @abstractmethod
    def evaluate(self, samples: Iterable[Sample], kind: Kind, protocol: str = "iou") -> Scores: ...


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
