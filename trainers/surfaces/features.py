"""The backbone is frozen, so each photo's features are computed once and kept in the cache."""

from functools import cache

import numpy as np
import torch

from synthgen.files import cache_folder, content_digest, digest, replacing
from synthgen.surfaces import backbone
from synthgen.surfaces.hub import choose_device

from .data import Example

_backbone = cache(lambda: backbone.load_backbone(choose_device("auto")))


def features_of(example: Example, mirrored: bool = False) -> torch.Tensor:
    """In half precision, as (row, column, channel)."""
    key = digest(content_digest(example.path), backbone.PATCHES, backbone.BLOCKS)
    path = cache_folder("surface-features") / f"{key}{'-mirrored' * mirrored}.npy"
    if not path.exists():
        inputs = backbone.network_input(example.photo())[None]
        inputs = (inputs.flip(3) if mirrored else inputs).to(_backbone().device, _backbone().dtype)
        with torch.inference_mode(), replacing(path) as scratch:
            maps = backbone.features(_backbone(), inputs)[0]
            np.save(scratch, maps.permute(1, 2, 0).half().cpu().numpy())
    return torch.from_numpy(np.load(path))
