"""The two small networks that turn DINOv2's features into geometry and classes."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from synthgen.surfaces.analysis import Floats, SurfaceClass
from synthgen.surfaces.backbone import BLOCK_CHANNELS, BLOCKS
from synthgen.surfaces.estimate import Geometry

WIDTH = 96
CELLS_PER_PATCH = 2
PREDICTED_CLASSES = tuple(kind for kind in SurfaceClass if kind != SurfaceClass.UNKNOWN)


class Head(nn.Module):
    """Residual convolutions over the patches, each of which also sees the whole photo's mean."""

    def __init__(self, outputs: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.reduce = nn.Conv2d(len(BLOCKS) * BLOCK_CHANNELS, WIDTH, 1)
        self.position = nn.Conv2d(2, WIDTH, 1)
        self.norms = nn.ModuleList(nn.GroupNorm(8, WIDTH) for _ in dilations)
        self.near = nn.ModuleList(
            nn.Conv2d(WIDTH, WIDTH, 3, padding=step, dilation=step) for step in dilations
        )
        self.far = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 1) for _ in dilations)
        self.out = nn.Sequential(
            nn.GroupNorm(8, WIDTH),
            nn.GELU(),
            nn.Conv2d(WIDTH, outputs * CELLS_PER_PATCH**2, 3, padding=1),
            nn.PixelShuffle(CELLS_PER_PATCH),
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        rows, columns = ((torch.arange(n) - (n - 1) / 2) / 10 for n in features.shape[2:])
        position = torch.stack(torch.meshgrid(rows, columns, indexing="ij"))[None].to(features)
        state = self.reduce(features) + self.position(position)
        for norm, near, far in zip(self.norms, self.near, self.far, strict=True):
            active = functional.gelu(norm(state))
            state = state + near(active) + far(active.mean((2, 3), keepdim=True))
        result: torch.Tensor = self.out(state)
        return result


class Heads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.geometry = Head(4, (1, 2, 4, 1))
        self.classes = Head(len(PREDICTED_CLASSES), (1, 2))

    def log_depth_and_normals(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        maps = self.geometry(features)
        return maps[:, 0], functional.normalize(maps[:, 1:], dim=1)

    @torch.inference_mode()
    def estimate(self, features: torch.Tensor) -> list[tuple[Geometry, Floats]]:
        """Each photo's geometry, and its cells' chances of each `SurfaceClass`."""
        log_depth, normals = self.log_depth_and_normals(features)
        chances = self.classes(features).permute(0, 2, 3, 1).softmax(3)
        chances = functional.pad(chances, (1, 0))  # UNKNOWN is never predicted
        maps = (
            part.cpu().numpy() for part in (log_depth.exp(), normals.permute(0, 2, 3, 1), chances)
        )
        return [
            (Geometry(depth, normal, np.ones(depth.shape, bool)), chance)
            for depth, normal, chance in zip(*maps, strict=True)
        ]


def load_heads(path: Path) -> Heads:
    heads = Heads()
    heads.load_state_dict(load_file(path))
    return heads.eval()
