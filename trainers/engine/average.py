"""A running mean of a model's weights, which is steadier than those of any one step."""

import copy

import torch
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from .model import Learner


class Average:
    def __init__(self, model: Learner, saved: dict[str, Tensor]) -> None:
        """With `config.average` at 0, `model` is the trained model itself."""
        self._span = model.config.average
        self.model = copy.deepcopy(model) if self._span else model
        if saved:
            self.model.load_state_dict(saved)
        self._means, self._latest = _numbers(self.model), _numbers(model)

    def update(self, progress_made: float) -> None:
        if self._span:
            decay = max(1 - progress_made / self._span, 0)
            get_ema_multi_avg_fn(decay)(self._means, self._latest, None)

    def state(self) -> dict[str, Tensor]:
        return self.model.state_dict() if self._span else {}


def _numbers(model: Learner) -> list[Tensor]:
    return list(filter(torch.is_floating_point, model.state_dict().values()))
