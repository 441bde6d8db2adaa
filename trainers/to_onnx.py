"""`synthgen onnx`."""

import warnings
from pathlib import Path

import onnx
import onnxruntime
import torch

from synthgen.errors import SynthgenError
from synthgen.files import replacing

from .registry import load_model

_TOLERANCE = 1e-2


def export_onnx(model: str | Path, out: str | Path) -> float:
    """Writes the network with its settings as metadata; returns its worst error in onnxruntime."""
    out, network = Path(out), load_model(model)
    if out.suffix != ".onnx":
        raise SynthgenError(f"{out}: should end in .onnx")
    traced, checked, axes = network.signature()
    inputs, outputs = list(axes)[: len(traced)], list(axes)[len(traced) :]
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as scratch, warnings.catch_warnings(action="ignore"):
        # The newer exporter fixes an LSTM's length at that of the example.
        torch.onnx.export(
            network,
            traced,
            scratch,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes=axes,
            dynamo=False,
        )
        graph = onnx.load(scratch)
        onnx.helper.set_model_props(graph, {"synthgen": network.config.model_dump_json()})
        onnx.save(graph, scratch)

        with torch.inference_mode():
            expected = network(*checked)
        given = {name: tensor.numpy() for name, tensor in zip(inputs, checked, strict=True)}
        found = onnxruntime.InferenceSession(scratch).run(None, given)
        pairs = zip([expected] if torch.is_tensor(expected) else expected, found, strict=True)
        errors = [((torch.from_numpy(b) - a).abs() / (1 + a.abs())).max() for a, b in pairs]
        error = torch.stack(errors).max().item()
        if not error < _TOLERANCE:
            raise SynthgenError(
                f"{model}: onnxruntime's results differ from torch's by {error:.2g}"
            )
    return error
