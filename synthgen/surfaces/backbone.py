"""DINOv2's frozen features, from which the default heads read depth, normals and classes."""

import math

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from transformers import Dinov2Model

from synthgen.surfaces.hub import load_model

NAME = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"  # the heads fit these weights only
PATCH = 14
PATCHES = 352  # 22x16 for a 4:3 photo
BLOCKS = (3, 6, 9, 12)
BLOCK_CHANNELS = 384
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def load_backbone(device: torch.device) -> Dinov2Model:
    backbone: Dinov2Model = load_model(Dinov2Model, NAME, device, REVISION)
    return backbone


def network_input(image: NDArray[np.uint8]) -> torch.Tensor:
    """The photo as about `PATCHES` whole patches, in its own proportions up to 4:1."""
    aspect = min(max(image.shape[1] / image.shape[0], 1 / 4), 4)
    columns, rows = round(math.sqrt(PATCHES * aspect)), round(math.sqrt(PATCHES / aspect))
    small = cv2.resize(image, (columns * PATCH, rows * PATCH), interpolation=cv2.INTER_AREA)
    return torch.from_numpy((small.astype(np.float32) / 255 - MEAN) / DEVIATION).permute(2, 0, 1)


def features(backbone: Dinov2Model, inputs: torch.Tensor) -> torch.Tensor:
    """The normed outputs of `BLOCKS`, as (photo, channel, row, column)."""
    states = backbone(inputs, output_hidden_states=True).hidden_states
    tokens = torch.cat([backbone.layernorm(states[block][:, 1:]) for block in BLOCKS], dim=2)
    return torch.unflatten(tokens, 1, (inputs.shape[2] // PATCH, -1)).permute(0, 3, 1, 2)
