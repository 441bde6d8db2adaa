"""Loading transformers models, from safetensors only and without running their code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from synthgen.errors import SynthgenError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        probe = torch.zeros(1, device=name)
        probe.cpu()  # "meta" holds no values
        return probe.device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SynthgenError(f'device: torch cannot use "{name}" here; try "cpu"') from error


def precision(device: torch.device) -> torch.dtype:
    return torch.float16 if device.type == "cuda" else torch.float32


def load_model(kind: Any, name: str, device: torch.device, revision: str = "main") -> Any:
    from transformers.utils import logging  # The trainers share this file, and do without it.

    logging.disable_progress_bar()
    # Or transformers asks a bot to convert a pickled hub model, and loads its pull request.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    with explaining_failure(name):
        model, report = kind.from_pretrained(
            name,
            revision=revision,
            dtype=precision(device),
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    # Missing weights would be made up at random. Some sound models lack unused ones elsewhere.
    if any(
        key.startswith(("head.", "decode_head.", "segmentation_head."))
        for key in report["missing_keys"]
    ):
        raise SynthgenError(f"{name}: has no trained head for {type(model).__name__}")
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
