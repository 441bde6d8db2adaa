"""Which floating-point type a chip is quickest with."""

import torch


def has_bfloat16(on_gpu: bool) -> bool:
    """Whether the chip has instructions for it. Emulated, it is slower than float32."""
    if on_gpu:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.cpu._is_avx512_bf16_supported()
