"""The networks. Each takes a batch of photos and answers for each."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import (
    AutoImageProcessor,
    AutoModelForDepthEstimation,
    AutoModelForSemanticSegmentation,
)

from synthgen.errors import SynthgenError
from synthgen.photos import Photo
from synthgen.surfaces import backbone
from synthgen.surfaces.analysis import FIT_FOR_TEXT, Floats, SurfaceClass
from synthgen.surfaces.camera import map_size, resized
from synthgen.surfaces.class_names import class_named
from synthgen.surfaces.estimate import GRID_SIDE, Geometry, from_depth, from_inverse_depth
from synthgen.surfaces.heads import load_heads
from synthgen.surfaces.hub import explaining_failure, load_model

T = TypeVar("T")
Images = Sequence[NDArray[np.uint8]]


class BuiltInModel:
    """Geometry and the chance of each `SurfaceClass`, from one pass of the backbone."""

    def __init__(self, heads: Path, device: torch.device) -> None:
        self.backbone = backbone.load_backbone(device)
        self.heads = load_heads(heads).to(device)

    def __call__(self, images: Images) -> list[tuple[Geometry, Floats]]:
        return _in_batches(self._run, [backbone.network_input(image) for image in images])

    def _run(self, inputs: torch.Tensor) -> list[tuple[Geometry, Floats]]:
        inputs = inputs.to(self.backbone.device, self.backbone.dtype)
        return self.heads.estimate(backbone.features(self.backbone, inputs).float())


class _HubModel:
    def __init__(self, kind: Any, name: str, device: torch.device) -> None:
        self.model = load_model(kind, name, device)
        with explaining_failure(name):
            self.processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
        # The answer is stretched over the photo, so the input must be all of it and no more.
        self.processor.do_center_crop = False
        if self.model.config.model_type == "zoedepth":
            self.processor.do_pad = False

    def inputs(self, images: Images) -> list[torch.Tensor]:
        options = {"return_tensors": "pt", "input_data_format": "channels_last"}
        batches = (self.processor(images=image, **options).pixel_values for image in images)
        return [batch[0].to(self.model.device, self.model.dtype) for batch in batches]


class DepthModel(_HubModel):
    def __init__(self, name: str, device: torch.device) -> None:
        super().__init__(AutoModelForDepthEstimation, name, device)
        config = self.model.config
        # Depth Anything says which it gives. Of the rest, MiDaS and Depth Pro give inverse depth.
        encoder = getattr(getattr(config, "backbone_config", None), "model_type", "")
        midas = config.model_type == "dpt" and encoder != "dinov2"
        relative = getattr(config, "depth_estimation_type", "") == "relative"
        self.inverse = midas or relative or config.model_type == "depth_pro"

    def __call__(self, photos: Sequence[Photo], images: Images) -> list[Geometry]:
        convert = from_inverse_depth if self.inverse else from_depth
        maps = _in_batches(self._run, self.inputs(images))
        return [
            convert(resized(depth, map_size(photo.size, GRID_SIDE)), photo)
            for photo, depth in zip(photos, maps, strict=True)
        ]

    def _run(self, inputs: torch.Tensor) -> list[Floats]:
        return list(self.model(pixel_values=inputs).predicted_depth.float().cpu().numpy())


class Segmenter(_HubModel):
    def __init__(self, name: str, device: torch.device) -> None:
        super().__init__(AutoModelForSemanticSegmentation, name, device)
        names = self.model.config.id2label
        kinds = [class_named(names[label]) for label in range(len(names))]
        if set(kinds).isdisjoint(FIT_FOR_TEXT):
            raise SynthgenError(
                f"{name}: has no class that is known to bear text, such as wall, road or sign; "
                "name them by id2label in config.json"
            )
        self.to_ours = torch.eye(len(SurfaceClass), device=device)[kinds]

    def __call__(self, images: Images) -> list[Floats]:
        return _in_batches(self._run, self.inputs(images))

    def _run(self, inputs: torch.Tensor) -> list[Floats]:
        return [
            (logits.permute(1, 2, 0).float().softmax(2) @ self.to_ours).cpu().numpy()
            for logits in self.model(pixel_values=inputs).logits
        ]


def _in_batches(run: Callable[[torch.Tensor], list[T]], inputs: list[torch.Tensor]) -> list[T]:
    """Runs inputs of one shape together, and keeps their order."""
    by_shape = defaultdict(list)
    for index, tensor in enumerate(inputs):
        by_shape[tensor.shape].append(index)
    results: dict[int, T] = {}
    with torch.inference_mode():
        for indices in by_shape.values():
            results.update(
                zip(indices, run(torch.stack([inputs[i] for i in indices])), strict=True)
            )
    return [results[index] for index in range(len(inputs))]
