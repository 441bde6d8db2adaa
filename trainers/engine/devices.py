"""Saying which device does the work."""

import logging

import torch


def device_name(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()


def warn_of_an_unusable_gpu() -> None:
    """The driver counts GPUs even where it is too old for this build of torch."""
    if torch.cuda.device_count() and not torch.cuda.is_available():
        logging.getLogger("synthgen").warning(
            f"there is a GPU, but torch (built for CUDA {torch.version.cuda}) cannot use it, so "
            "this runs on the CPU; update the driver, or install a torch that fits it"
        )
