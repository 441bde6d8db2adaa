"""The backbone and the neck."""

import logging
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, Self

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.errors import SynthgenError
from synthgen.surfaces.hub import explaining_failure

from .config import DetectorConfig
from .grids import STRIDE

LEVELS = 8, 16, 32  # pixels to a cell, for the methods that predict at several sizes
Head = Callable[[list[int]], nn.Module]
"""Makes a method's output layers, given the channels of the neck's levels."""


def convolution(before: int, after: int, size: int, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(before, after, size, stride, size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _Joined(nn.Sequential):
    """As in a U-Net: the coarse features, enlarged, beside the fine ones."""

    def __init__(self, coarse: int, fine: int, after: int) -> None:
        super().__init__(convolution(coarse + fine, after, 1), convolution(after, after, 3))

    def forward(self, coarse: Tensor, fine: Tensor) -> Any:  # type: ignore[override]
        larger = functional.interpolate(coarse, scale_factor=2.0, mode="bilinear")
        return self[1](self[0](torch.cat((larger, fine), 1)))


class _Summed(nn.Module):
    """As in a feature pyramid. The coarse features are narrowed before they are enlarged."""

    def __init__(self, coarse: int, fine: int, after: int) -> None:
        super().__init__()
        self.coarse, self.fine = convolution(coarse, after, 1), nn.Conv2d(fine, after, 1)
        self.both = convolution(after, after, 3)

    def forward(self, coarse: Tensor, fine: Tensor) -> Any:
        larger = functional.interpolate(self.coarse(coarse), scale_factor=2.0)
        return self.both(larger + self.fine(fine))


_MERGES = {"joined": _Joined, "summed": _Summed}


class _InFloat32(nn.Conv2d):
    """A CPU's bfloat16 gradient of a strided depthwise convolution is twenty times slower."""

    def forward(self, input: Tensor) -> Tensor:
        if not (input.is_cpu and input.requires_grad):
            return super().forward(input)
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


class Network(nn.Module):
    """RGB bytes (batch, height, width, 3) to features at 1/`finest`, half that and so on. It holds
    the method's `head`, which the method calls."""

    def __init__(
        self, config: DetectorConfig, pretrained: bool, head: Head | None, finest: int = STRIDE
    ) -> None:
        super().__init__()
        self.backbone = _backbone(config, pretrained and config.pretrained)
        for module in self.backbone.modules():
            if type(module) is nn.Conv2d and module.groups > 1 and module.stride != (1, 1):
                module.__class__ = _InFloat32
        self._frozen = [
            module
            for name, module in self.backbone.named_modules()
            if any(fnmatchcase(name, pattern) for pattern in config.frozen)
        ]
        for module in self._frozen:
            module.requires_grad_(False)
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(self.backbone.pretrained_cfg[name]))
        before, *skips = self.backbone.feature_info.channels()[::-1]
        self.merges = nn.ModuleList()
        self.channels = [before]
        for skip, after in zip(
            skips[: len(config.strides(finest)) - 1], config.merges, strict=False
        ):
            self.merges.append(_MERGES[config.neck](before, skip, after))
            before = after
            self.channels.insert(0, after)
        self.last = convolution(before, before, 3)
        self.head = head(self.channels) if head else nn.Identity()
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
        for skip, merge in zip(skips[::-1], self.merges, strict=False):
            levels.append(x)
            x = merge(x, skip)
        return [self.last(x), *levels[::-1]]


def dense_head(values: int, stride: int) -> Head:
    """So many values for each cell of `stride` pixels, from the finest level."""

    def head(channels: list[int]) -> nn.Module:
        if (parts := STRIDE // stride) == 1:
            return nn.Conv2d(channels[0], values, 1)
        return nn.Sequential(
            nn.Conv2d(channels[0], values * parts**2, 3, padding=1), nn.PixelShuffle(parts)
        )

    return head


class Levels(nn.Module):
    """So many values for each cell at each of `LEVELS`. As in SSD, a strided convolution makes a
    level that the backbone does not reach."""

    def __init__(self, channels: list[int], values: int, kernel: tuple[int, int]) -> None:
        super().__init__()
        width, padding = channels[0], (kernel[0] // 2, kernel[1] // 2)
        self.steps = nn.ModuleList(
            nn.Identity() if own == width else convolution(own, width, 1) for own in channels
        )
        self.steps.extend(convolution(width, width, 3, 2) for _ in LEVELS[len(channels) :])
        self.head = nn.ModuleList(nn.Conv2d(width, values, kernel, padding=padding) for _ in LEVELS)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, features: list[Tensor]) -> list[Tensor]:
        levels: list[Tensor] = []
        for number, step in enumerate(self.steps):
            levels.append(step(features[number] if number < len(features) else levels[-1]))
        return [as_map(head(level)) for head, level in zip(self.head, levels, strict=True)]


def as_map(outputs: Tensor) -> Tensor:
    """(batch, value, row, column) in any precision to (batch, row, column, value) in float32."""
    return outputs.permute(0, 2, 3, 1).float()


def _backbone(config: DetectorConfig, pretrained: bool) -> Any:
    if not timm.is_model(config.backbone):
        raise SynthgenError(f"model.backbone: timm has no {config.backbone}")
    wanted = config.strides(STRIDE)
    with explaining_failure(config.backbone):
        whole: Any = timm.create_model(config.backbone, features_only=True)
    levels = {reduction: at for at, reduction in enumerate(whole.feature_info.reduction())}
    if not levels.keys() >= set(wanted) or getattr(whole, "output_fmt", "NCHW") != "NCHW":
        raise SynthgenError(f"model.backbone: {config.backbone} is not a convolutional pyramid")
    logging.getLogger("timm").setLevel(
        logging.ERROR
    )  # It reports the classifier that we leave out.
    indices = [levels[reduction] for reduction in wanted]
    with explaining_failure(config.backbone):
        return timm.create_model(
            config.backbone, pretrained, features_only=True, out_indices=indices
        )
