"""SRPN (He et al. 2020): a quick first stage, which says where text is and at what size to look."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import shapely
from scipy.special import expit, softmax
from torch import Tensor
from torch.nn import functional

from synthgen.geometry import Image, Points, corners
from synthgen.sample import Kind

from ..engine.model import Batch, Scores
from ..metrics.boxes import outline
from .base.config import PAPER, QUICK, DetectorConfig, Targets
from .base.detector import Detector, Results
from .base.grids import STRIDE, blobs, cell_centres, joined, neighbours_of, owners_of
from .base.losses import entropy, evened, mined_entropy, weighted_mean
from .base.network import Network, as_map, dense_head
from .base.outlines import Detection, rectangle, thickness
from .base.search import Window, fitting, window
from .base.views import TrainingView, truths

# Small, normal and big text: its greatest thickness in the photo, and how that is resized for it.
_LIMITS, _FACTORS = (44, 100), (1, 0.5, 0.25)
_MARGIN = 20  # pixels round a region, once it is resized
_BOUNDARY = 0.7  # the score from which a cell parts two regions
_COVERED = 0.7  # of a word
_SQUARE = STRIDE * corners((-1, -1, 1, 1))  # A region is given back its boundary, and half a cell.


class SrpnConfig(DetectorConfig):
    def targets(self, view: TrainingView) -> Targets:
        polygons = list(map(outline, view.words))
        owners = owners_of(polygons, len(view.image), STRIDE)
        text, others = owners >= 0, neighbours_of(owners)
        sizes = np.digitize([thickness(one) / self.scales[0] for one in polygons] + [0], _LIMITS)
        shares = np.zeros(owners.shape, np.float32)
        shares[text] = np.bincount(owners[text])[owners[text]] ** -0.5
        # Only where words of two sizes meet: words of one size share a region.
        boundary = ((others >= 0) & (sizes[others] != sizes[owners][..., None])).any(axis=2)
        weights = np.maximum(view.counted(STRIDE), text)
        return {"shares": shares, "weights": weights, "sizes": sizes[owners], "boundary": boundary}


_OWN: dict[str, Any] = {
    "scales": (0.4,),
    "zoom": (0.35, 2),
    "calibrate": False,
    "floor": 0.4,
    "threshold": 0.6,
}


class Srpn(Detector):
    method, proposes = "srpn", True
    presets: ClassVar = {
        "small": SrpnConfig(**QUICK | _OWN),
        "paper": SrpnConfig(**PAPER | _OWN).changed(
            {"backbone": QUICK["backbone"], "neck": "summed"}
        ),
    }
    config: SrpnConfig

    def __init__(self, config: SrpnConfig, pretrained: bool = False) -> None:
        super().__init__(config)
        self.network = Network(config, pretrained, dense_head(5, STRIDE))

    def forward(self, images: Tensor) -> list[Tensor]:
        """The logits of text, of its boundary, and of its being small, normal or big."""
        return [as_map(self.network.head(self.network(images)[0]))]

    def loss(self, batch: Batch, progress: float) -> Tensor:
        (outputs,), text, shares = (
            self(batch["images"]),
            batch["shares"] > 0,
            evened(batch["shares"]),
        )
        sizes = functional.cross_entropy(
            outputs[..., 2:].movedim(3, 1), batch["sizes"], reduction="none"
        )
        return (
            4 * mined_entropy(outputs[..., 0], text, batch["weights"] * shares)
            + weighted_mean(sizes, text * shares)
            + weighted_mean(entropy(outputs[..., 1], batch["boundary"]), text)
        )

    def decode(self, maps: Sequence[Points], floor: float) -> list[Detection]:
        chances, found = expit(maps[0][..., :2]), []
        for patch, own in blobs((chances[..., 0] > floor) & (chances[..., 1] < _BOUNDARY)):
            centres = cell_centres(own) + (STRIDE * patch[1].start, STRIDE * patch[0].start)
            sizes = softmax(maps[0][patch][own][:, 2:], axis=1).mean(axis=0)
            quad = rectangle((centres[:, None] + _SQUARE).reshape(-1, 2))
            found.append(
                Detection(quad, float(chances[patch][own][:, 0].max()), size=int(sizes.argmax()))
            )
        return found

    def propose(self, images: Sequence[Image], longest: int) -> list[list[Window]]:
        return [
            [
                one
                for size, factor in enumerate(_FACTORS)
                for one in _windows(
                    image,
                    [f.polygon for f in found if f.size == size],
                    factor * fitting(image, longest),
                )
            ]
            for image, found in zip(images, self.detect(images), strict=True)
        ]

    def score(self, results: Results, kind: Kind, protocol: str = "iou") -> Scores:
        """Recall is of the words that regions cover, and precision of the regions with text."""
        covered, useful = [], []
        for sample, found in results:
            words = truths(sample, kind, self.config.level)
            shapes = [shapely.make_valid(shapely.Polygon(outline(word))) for word in words]
            regions = [shapely.Polygon(one.polygon) for one in found]
            text, proposed = shapely.union_all(shapes), shapely.union_all(regions)
            useful += [(region & text).area > 0.2 * region.area for region in regions]
            covered += [
                (shape & proposed).area > _COVERED * shape.area
                for shape, word in zip(shapes, words, strict=True)
                if not word.ignore
            ]
        recall, precision = (sum(own) / max(len(own), 1) for own in (covered, useful))
        f1 = 2 * precision * recall / (precision + recall or 1)
        return {
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "truths": len(covered),
            "detections": len(useful),
        }


def _windows(image: Image, regions: Sequence[Points], factor: float) -> list[Window]:
    """One for each group of regions that are near one another."""
    margin, own, windows = _MARGIN / factor, image.shape[1::-1], []
    lows = np.array([region.min(axis=0) for region in regions]).reshape(-1, 2)
    highs = np.array([region.max(axis=0) for region in regions]).reshape(-1, 2)
    before = (lows[:, None] - margin < highs + margin).all(axis=2)
    for members in joined(len(regions), np.stack((before & before.T).nonzero())):
        low, high = lows[members].min(axis=0), highs[members].max(axis=0)
        (left, top), (right, bottom) = (
            np.array((low - margin, high + margin)).clip(0, own).astype(int)
        )
        if right > left and bottom > top:
            part = window(image[top:bottom, left:right], factor)
            windows.append(part._replace(origin=np.array((left, top)), core=(low, high)))
    return windows
