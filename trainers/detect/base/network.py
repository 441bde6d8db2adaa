"""The backbone and the neck."""

from typing import Any, Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.errors import SynthgenError
from synthgen.surfaces.hub import explaining_failure

from .config import DetectorConfig
from .outlines import STRIDE


def _convolution(before: int, after: int, size: int) -> nn.Sequential:
    layer = nn.Conv2d(before, after, size, padding=size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Network(nn.Module):
    """RGB bytes (batch, height, width, 3) to features at 1/4, 1/8 and so on. It holds the method's
    `head`, which the method calls."""

    def __init__(self, config: DetectorConfig, pretrained: bool, head: nn.Module) -> None:
        super().__init__()
        self.backbone = _backbone(config, pretrained and config.pretrained)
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
        self.head = head
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def forward(self, images: Tensor) -> list[Tensor]:
        pixels = (images - self.get_buffer("mean")) / self.get_buffer("std")
        *skips, x = self.backbone(pixels.permute(0, 3, 1, 2))
        levels = []
        for skip, merge in zip(skips[::-1], self.merges, strict=True):
            levels.append(x)
            larger = functional.interpolate(x, scale_factor=2.0, mode="bilinear")
            x = merge(torch.cat((larger, skip), 1))
        return [self.last(x), *levels[::-1]]


def as_map(outputs: Tensor) -> Tensor:
    """(batch, value, row, column) in any precision to (batch, row, column, value) in float32."""
    return outputs.permute(0, 2, 3, 1).float()


def _backbone(config: DetectorConfig, pretrained: bool) -> Any:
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
