"""`synthgen onnx`."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch

from synthgen.errors import SynthgenError
from synthgen.files import replacing

from .crnn.model import Crnn
from .registry import load_model

_TOLERANCE = 1e-2


def export_onnx(model: str | Path, out: str | Path) -> float:
    """Writes the network with its settings as metadata; returns its worst error in onnxruntime."""
    out, network = Path(out), load_model(model)
    if out.suffix != ".onnx":
        raise SynthgenError(f"{out}: should end in .onnx")
    traced: tuple[int, ...]
    other: tuple[int, ...]
    if isinstance(network, Crnn):
        traced, other = (1, 32, 96), (3, 32, 160)
        axes = {"images": {0: "batch", 2: "width"}, "outputs": {0: "step", 1: "batch"}}
    else:
        traced, other = (1, 64, 64, 3), (2, 96, 128, 3)
        axes = {
            "images": {0: "batch", 1: "height", 2: "width"},
            "outputs": {0: "batch", 1: "row", 2: "column"},
        }
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as scratch, warnings.catch_warnings(action="ignore"):
        example = torch.zeros(traced, dtype=torch.uint8)
        # The newer exporter fixes an LSTM's length at that of the example.
        torch.onnx.export(
            network,
            (example,),
            scratch,
            input_names=["images"],
            output_names=["outputs"],
            dynamic_axes=axes,
            dynamo=False,
        )
        graph = onnx.load(scratch)
        onnx.helper.set_model_props(graph, {"synthgen": network.config.model_dump_json()})
        onnx.save(graph, scratch)

        images = np.random.default_rng(0).integers(0, 256, other, np.uint8)
        with torch.inference_mode():
            expected = network(torch.from_numpy(images)).numpy()
        (found,) = onnxruntime.InferenceSession(scratch).run(None, {"images": images})
        error = float((np.abs(found - expected) / (1 + np.abs(expected))).max())
        if not error < _TOLERANCE:
            raise SynthgenError(
                f"{model}: onnxruntime's results differ from torch's by {error:.2g}"
            )
    return error
