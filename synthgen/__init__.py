"""Training data for scene-text OCR. The functions here are those of `synthgen.api`."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Unless this is set before it is imported, onnxruntime reports to its makers over the network.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from synthgen.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `synthgen --help` does not wait for OpenCV.
        if name.startswith("_") or name not in (api := import_module("synthgen.api")).__all__:
            raise AttributeError(f"module 'synthgen' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return import_module("synthgen.api").__all__
