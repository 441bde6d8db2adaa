"""Loading transformers models, from safetensors only and without running their code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers.utils import logging

from synthgen.errors import SynthgenError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SynthgenError(
            f'surfaces.device: torch cannot use "{name}" here; try "cpu"'
        ) from error


def precision(device: torch.device) -> torch.dtype:
    return torch.float16 if device.type == "cuda" else torch.float32


def load_model(kind: Any, name: str, device: torch.device, revision: str = "main") -> Any:
    logging.disable_progress_bar()
    with explaining_failure(name):
        model = kind.from_pretrained(
            name,
            revision=revision,
            dtype=precision(device),
            use_safetensors=True,
            trust_remote_code=False,
        )
    return model.to(device).eval()


@contextmanager
def explaining_failure(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, its HTTP client and safetensors share no base class
        reason = str(error).strip().partition("\n")[0][:160]
        raise SynthgenError(
            f"{name}: cannot load this model ({reason}). Check the name and the connection to "
            "huggingface.co, or copy ~/.cache/huggingface from a machine that has the model"
        ) from error
