"""Muon for the hidden matrices and AdamW for the rest, at one learning rate.

torch's own Muon takes neither convolutions nor float32, and bfloat16 is slow on most CPUs.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _SECOND_MOMENT = 0.9, 0.99


class Muon(torch.optim.Optimizer):
    """Parameters whose name starts with `head` are outputs, and get AdamW."""

    def __init__(
        self, model: nn.Module, bfloat16: bool = False, weight_decay: float = 0.03
    ) -> None:
        self._precision = torch.bfloat16 if bfloat16 else torch.float32
        named = [(name, value) for name, value in model.named_parameters() if value.requires_grad]
        groups = [
            {
                "params": [value],
                "hidden": value.ndim > 1 and "head" not in name,
                "weight_decay": weight_decay if value.ndim > 1 else 0.0,
            }
            for name, value in named
        ]
        super().__init__(groups, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            (value,) = group["params"]
            if value.grad is None:
                continue
            state = self.state[value]
            if not state:
                state["mean"] = torch.zeros_like(value)
                if not group["hidden"]:
                    state["square"], state["step"] = torch.zeros_like(value), torch.zeros(())
            mean = state["mean"].lerp_(value.grad, 1 - _MOMENTUM)
            if group["hidden"]:
                update = _orthogonal(value.grad.lerp(mean, _MOMENTUM).to(self._precision))
            else:
                step = state["step"].add_(1).item()
                square = state["square"].lerp_(value.grad.square(), 1 - _SECOND_MOMENT)
                spread = (square / (1 - _SECOND_MOMENT**step)).sqrt_().add_(1e-8)
                update = mean / (1 - _MOMENTUM**step) / spread
            value.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])
        return loss


def _orthogonal(gradient: Tensor) -> Tensor:
    """`gradient` with its singular values near one another, and the size of an AdamW update."""
    matrix = gradient.flatten(1)
    tall = matrix.shape[0] > matrix.shape[1]
    matrix = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    # Newton-Schulz steps, with the coefficients of Jordan et al. (2024).
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    scaled: Tensor = (matrix.T if tall else matrix) * (0.2 * max(matrix.shape) ** 0.5)
    return scaled.reshape(gradient.shape)
