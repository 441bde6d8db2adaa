"""Which floating-point types a network computes with."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

_FLOAT16_LSTM = ("cuda",)


def has_bfloat16(on_gpu: bool) -> bool:
    """Whether the chip has instructions for it. Emulated, it is slower than float32."""
    if on_gpu:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.cpu._is_avx512_bf16_supported()


@contextmanager
def flushing_subnormals() -> Iterator[None]:
    """A CPU is many times slower on numbers next to zero, of which training makes plenty."""
    before = sys.float_info.min / 2 == 0
    torch.ones(2**20).sum()  # Starts torch's threads, which would inherit the mode for good.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(before)


class Lstm(nn.LSTM):
    """In float32 on CUDA, whose autocast gives an LSTM float16 even under bfloat16, where no loss
    scaling keeps its gradients from vanishing."""

    def forward(self, steps: Tensor, state: Any = None) -> Any:  # type: ignore[override]
        if steps.device.type not in _FLOAT16_LSTM:
            return super().forward(steps, state)
        with torch.autocast(steps.device.type, enabled=False):
            return super().forward(steps.float(), state)
