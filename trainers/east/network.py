"""The U-shaped network, and what its outputs mean."""

from typing import Any, Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.errors import SynthgenError
from synthgen.surfaces.hub import explaining_failure

from .boxes import STRIDE
from .config import EastConfig

_UNIT = 16.0  # pixels; distances are predicted as multiples of this


def _convolution(before: int, after: int, size: int) -> nn.Sequential:
    layer = nn.Conv2d(before, after, size, padding=size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Network(nn.Module):
    """RGB bytes (batch, height, width, 3) to (batch, height / 4, width / 4, outputs).

    The outputs are the score's logit, then for RBOX the distances to the top, right, bottom and
    left sides and the angle, or for QUAD the offsets to the four corners.
    """

    def __init__(self, config: EastConfig, pretrained: bool) -> None:
        super().__init__()
        self.backbone = _backbone(config, pretrained)
        self._rbox = config.geometry == "rbox"
        self._frozen = [
            module for name, module in self.backbone.named_children() if name in config.frozen
        ]
        for module in self._frozen:
            module.requires_grad_(False)
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(self.backbone.pretrained_cfg[name]))
        before, *skips = self.backbone.feature_info.channels()[::-1]
        self.merges = nn.ModuleList()
        for skip, after in zip(skips, config.merges, strict=True):
            self.merges.append(
                nn.Sequential(_convolution(before + skip, after, 1), _convolution(after, after, 3))
            )
            before = after
        self.last = _convolution(before, before, 3)
        self.head = nn.Conv2d(before, 6 if self._rbox else 9, 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def forward(self, images: Tensor) -> Tensor:
        pixels = (images - self.get_buffer("mean")) / self.get_buffer("std")
        x, *skips = self.backbone(pixels.permute(0, 3, 1, 2))[::-1]
        for skip, merge in zip(skips, self.merges, strict=True):
            x = merge(
                torch.cat((functional.interpolate(x, scale_factor=2.0, mode="bilinear"), skip), 1)
            )
        raw = self.head(self.last(x)).permute(0, 2, 3, 1).float()
        logit = raw[..., :1] - 2
        if self._rbox:
            return torch.cat((logit, _UNIT * raw[..., 1:5].clamp(max=5).exp(), raw[..., 5:] / 4), 3)
        return torch.cat((logit, _UNIT * raw[..., 1:].clamp(-5, 5).sinh()), 3)


def _backbone(config: EastConfig, pretrained: bool) -> Any:
    if not timm.is_model(config.backbone):
        raise SynthgenError(f"model.backbone: timm has no {config.backbone}")
    wanted = [STRIDE * 2**step for step in range(len(config.merges) + 1)]
    with explaining_failure(config.backbone):
        whole: Any = timm.create_model(config.backbone, features_only=True)
    levels = {reduction: at for at, reduction in enumerate(whole.feature_info.reduction())}
    if not levels.keys() >= set(wanted) or getattr(whole, "output_fmt", "NCHW") != "NCHW":
        raise SynthgenError(f"model.backbone: {config.backbone} is not a convolutional pyramid")
    indices = [levels[reduction] for reduction in wanted]
    with explaining_failure(config.backbone):
        return timm.create_model(
            config.backbone, pretrained, features_only=True, out_indices=indices
        )


def cell_centres(rows: Tensor, columns: Tensor) -> Tensor:
    return (torch.stack((columns, rows), 1) + 0.5) * STRIDE


def _axes(angles: Tensor) -> tuple[Tensor, Tensor]:
    cos, sin = angles.cos(), angles.sin()
    return torch.stack((cos, sin), 1), torch.stack((-sin, cos), 1)


def to_quads(geometry: Tensor, centres: Tensor) -> Tensor:
    if geometry.shape[1] == 8:
        return centres[:, None] + geometry.reshape(-1, 4, 2)
    top, right, bottom, left = geometry[:, :4, None].unbind(1)
    x, y = _axes(geometry[:, 4])
    offsets = (
        -left * x - top * y,
        right * x - top * y,
        right * x + bottom * y,
        bottom * y - left * x,
    )
    return centres[:, None] + torch.stack(offsets, 1)


def to_rbox(quads: Tensor, centres: Tensor) -> Tensor:
    """The rectangle round each quad, along its longer edges, as seen from a cell."""
    along = quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]
    down = quads[:, 3] - quads[:, 0] + quads[:, 2] - quads[:, 1]
    angles = torch.where(
        along.norm(dim=1) >= down.norm(dim=1),
        torch.atan2(along[:, 1], along[:, 0]),
        torch.atan2(-down[:, 0], down[:, 1]),
    )
    xs, ys = (((quads - centres[:, None]) * axis[:, None]).sum(2) for axis in _axes(angles))
    sides = torch.stack((-ys.amin(1), xs.amax(1), ys.amax(1), -xs.amin(1)), 1).clamp(min=0.5)
    return torch.cat((sides, angles[:, None]), 1)
