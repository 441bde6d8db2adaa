"""Muon for the hidden matrices and AdamW for the rest, at one learning rate.

torch's own Muon takes neither convolutions nor float32, and bfloat16 is slow on most CPUs. A GPU
waits on each separate operation, so tensors are updated together, and like matrices at once.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _SECOND_MOMENT = 0.9, 0.99
_WEIGHT_DECAY = 0.03


class Muon(torch.optim.Optimizer):
    def __init__(
        self, model: nn.Module, outputs: Iterable[nn.Module], bfloat16: bool = False
    ) -> None:
        """The layers in `outputs` get AdamW, as do all biases and scales."""
        self._precision = torch.bfloat16 if bfloat16 else torch.float32
        self._outputs = {value for layer in outputs for value in layer.parameters()}
        # In the model's order, by which stored runs number them.
        values = [value for value in model.parameters() if value.requires_grad]
        super().__init__(values, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        (group,) = self.param_groups
        values = [value for value in group["params"] if value.grad is not None]
        if not values:
            return loss
        for value in values:
            if not (state := self.state[value]):
                state["mean"] = torch.zeros_like(value)
                if value.ndim < 2 or value in self._outputs:
                    state["square"], state["step"] = torch.zeros_like(value), 0
        torch._foreach_lerp_(self._states(values, "mean"), _gradients(values), 1 - _MOMENTUM)
        if matrices := [value for value in values if value.ndim > 1]:
            torch._foreach_mul_(matrices, 1 - group["lr"] * _WEIGHT_DECAY)
        # By its state, so that a resumed run keeps the rule with which each layer began.
        for rule, adaptive in ((self._muon, False), (self._adam, True)):
            if some := [value for value in values if ("square" in self.state[value]) == adaptive]:
                torch._foreach_sub_(some, rule(some), alpha=group["lr"])
        return loss

    def _states(self, values: list[Tensor], key: str) -> list[Any]:
        return [self.state[value][key] for value in values]

    def _adam(self, values: list[Tensor]) -> list[Tensor]:
        for value in values:
            self.state[value]["step"] += 1
        means, squares, steps = (self._states(values, key) for key in ("mean", "square", "step"))
        gradients = _gradients(values)
        torch._foreach_lerp_(squares, torch._foreach_mul(gradients, gradients), 1 - _SECOND_MOMENT)
        spreads = torch._foreach_div(squares, [1 - _SECOND_MOMENT**step for step in steps])
        torch._foreach_sqrt_(spreads)
        torch._foreach_add_(spreads, 1e-8)
        updates = torch._foreach_div(means, [1 - _MOMENTUM**step for step in steps])
        torch._foreach_div_(updates, spreads)
        return list(updates)

    def _muon(self, values: list[Tensor]) -> list[Tensor]:
        ahead = torch._foreach_lerp(_gradients(values), self._states(values, "mean"), _MOMENTUM)
        by_shape = defaultdict(list)
        for number, value in enumerate(values):
            by_shape[value.shape].append(number)
        updates: dict[int, Tensor] = {}
        for numbers in by_shape.values():
            alike = torch.stack([ahead[number] for number in numbers]).to(self._precision)
            updates.update(zip(numbers, _orthogonal(alike).unbind(), strict=True))
        return [updates[number] for number in range(len(values))]


def _gradients(values: list[Tensor]) -> list[Any]:
    return [value.grad for value in values]


def _orthogonal(gradients: Tensor) -> Tensor:
    """Each gradient with its singular values near one another, and the size of an AdamW update."""
    matrices = gradients.flatten(2)
    tall = matrices.shape[1] > matrices.shape[2]
    norms = torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True)
    matrices = (matrices.mT if tall else matrices) / (norms + 1e-12)
    # Newton-Schulz steps, with the coefficients of Jordan et al. (2024).
    for _ in range(5):
        gram = torch.bmm(matrices, matrices.mT)
        factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=3.4445)
    scaled: Tensor = (matrices.mT if tall else matrices) * (0.2 * matrices.shape[2] ** 0.5)
    return scaled.reshape(gradients.shape)
