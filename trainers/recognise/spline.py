"""Straightening a crop with a thin-plate spline through points along its text's top and bottom."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from synthgen.geometry import Points
from synthgen.sample import Sample

from .config import HEIGHT

INSET = 0.9, 0.7
"""Where the outermost points land in the straight crop, whose edges are at -1 and 1."""
_KNOTS = 9, 41  # rows and columns at which the spline is worked out; pixels between are blended
_SEEN = 32, 64  # the size at which the points are looked for


def text_outline(crop: Sample, count: int) -> Points | None:
    """`count` even points along the text's top, and as many along its bottom, if its boxes say."""
    if len(crop.lines) != 1 or crop.lines[0].direction == "ttb":
        return None
    curves = [word.polygon for word in crop.words if word.polygon is not None]
    if curves and (len(crop.words) > 1 or len(curves[0]) % 2):
        return None
    ring = curves[0] if curves else crop.lines[0].quad
    sides = np.stack((ring[: len(ring) // 2], ring[: len(ring) // 2 - 1 : -1]))
    reached = np.r_[0, np.linalg.norm(np.diff(sides.mean(axis=0), axis=0), axis=1).cumsum()]
    even = np.linspace(0, reached[-1], count)
    return np.array([[np.interp(even, reached, axis) for axis in side.T] for side in sides]).mT


def straightened_places(outline: Points, points: Points) -> Points:
    """How far along the straight crop each of `points` lands, from 0 to 1."""
    middle = outline.mean(axis=0)
    runs, offsets = np.diff(middle, axis=0), points[:, None] - middle[:-1]
    shares = ((offsets * runs).sum(axis=2) / ((runs**2).sum(axis=1) + 1e-9)).clip(0, 1)
    nearest = ((offsets - shares[..., None] * runs) ** 2).sum(axis=2).argmin(axis=1)
    along = (nearest + shares[np.arange(len(points)), nearest]) / len(runs)
    return np.asarray(0.5 + (along - 0.5) * INSET[0])


class Straightener(nn.Module):
    def __init__(self, channels: tuple[int, ...], count: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after in zip((1, *channels), channels, strict=False):
            layers += [nn.Conv2d(before, after, 3, padding=1, bias=False), nn.MaxPool2d(2)]
            layers += [nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
        cells, hidden = _SEEN[0] * _SEEN[1] // 4 ** len(channels), 2 * channels[-1]
        layers += [nn.Flatten(), nn.Linear(cells * channels[-1], hidden), nn.ReLU(inplace=True)]
        self.layers = nn.Sequential(*layers)
        self.layers.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.head = nn.Linear(hidden, 4 * count)
        # At zero the points lie where they land, and the crop is left as it is.
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        landings = _lattice(2, count) * torch.tensor(INSET)
        self.register_buffer("landings", landings.float(), persistent=False)
        self.register_buffer("spline", _spline(landings, _lattice(*_KNOTS)), persistent=False)

    def locate(self, crops: Tensor) -> Tensor:
        """Standardised crops (batch, 1, row, column) to (batch, point, x and y), from -1 to 1."""
        small = functional.interpolate(functional.avg_pool2d(crops, 2), _SEEN, mode="bilinear")
        # A quarter, so that the optimiser's steps move a point by less than a pixel.
        moves: Tensor = self.head(self.layers(small)).float() / 4
        return self.get_buffer("landings") + moves.reshape(-1, self.head.out_features // 2, 2)

    def forward(self, crops: Tensor, points: Tensor) -> Tensor:
        """The straight crops, at half the size."""
        with torch.autocast(crops.device.type, enabled=False):  # bfloat16 would miss by pixels.
            knots = (points.transpose(1, 2) @ self.get_buffer("spline")).reshape(-1, 2, *_KNOTS)
            size = HEIGHT, crops.shape[3] // 2
            grid = functional.interpolate(knots, size, mode="bilinear", align_corners=True)
            return functional.grid_sample(
                crops, grid.permute(0, 2, 3, 1), padding_mode="border", align_corners=False
            )


def _lattice(rows: int, columns: int) -> Tensor:
    ys, xs = (torch.linspace(-1, 1, count, dtype=torch.float64) for count in (rows, columns))
    return torch.cartesian_prod(ys, xs).flip(1)


def _spline(landings: Tensor, places: Tensor) -> Tensor:
    """The weight of each point in where each of `places` comes from."""

    def terms(at: Tensor) -> Tensor:
        squares = torch.cdist(at, landings).square()
        return torch.cat((torch.xlogy(squares, squares), torch.ones(len(at), 1), at), 1)

    count = len(landings)
    fitted = terms(landings)
    system = torch.cat((fitted, functional.pad(fitted[:, count:].T, (0, 3))))
    return (terms(places) @ system.inverse()[:, :count]).T.float()
