"""EAST's loss: the score map, then RBOX or QUAD geometry."""

import torch
from torch import Tensor
from torch.nn import functional

from ..model import Batch
from .boxes import BACKGROUND
from .network import cell_centres, to_quads, to_rbox

_NEGATIVES_PER_POSITIVE = 3
_ANGLE_WEIGHT = 10


def detection_loss(outputs: Tensor, targets: Batch) -> Tensor:
    text = targets["owners"] != BACKGROUND
    owners = targets["owners"][text].long()
    # Large boxes have many more cells, but should not count for many more.
    share = torch.bincount(owners, minlength=1)[owners].float().rsqrt()
    share = share / share.mean()

    _, rows, columns = text.nonzero().T
    centres, quads, found = (
        cell_centres(rows, columns),
        targets["quads"][owners],
        outputs[text][:, 1:],
    )
    if found.shape[1] == 8:
        shortest = (quads - quads.roll(1, 1)).norm(dim=2).amin(1).clamp(min=4)[:, None, None]
        wrong = (to_quads(found, centres) - quads) / shortest
        errors = 2 * functional.smooth_l1_loss(wrong, 0 * wrong, reduction="none", beta=0.1).mean(
            (1, 2)
        )
    else:
        errors = _rbox_errors(found, to_rbox(quads, centres))
    trust = share * targets["trust"][owners]
    geometry = (errors * trust).sum() / trust.sum().clamp(min=1)
    return torch.add(_score_loss(outputs[..., 0], text, targets["weights"], share), geometry)


def _score_loss(logits: Tensor, text: Tensor, weights: Tensor, share: Tensor) -> Tensor:
    """Cross-entropy on the text and the hardest of the rest, plus Dice."""
    costs = weights * functional.binary_cross_entropy_with_logits(
        logits, text.float(), reduction="none"
    )
    rest = costs[~text]
    hardest = rest.topk(min(_NEGATIVES_PER_POSITIVE * len(share) + 256, len(rest))).values
    entropy = ((costs[text] * share).sum() + hardest.sum()) / (len(share) + len(hardest))
    scores = logits.sigmoid() * weights
    dice = 1 - (2 * scores[text].sum() + 1) / (scores.sum() + weights[text].sum() + 1)
    return 2 * entropy + dice


def _rbox_errors(found: Tensor, wanted: Tensor) -> Tensor:
    def area(sides: Tensor) -> Tensor:
        return (sides[:, 0] + sides[:, 2]) * (sides[:, 1] + sides[:, 3])

    shared = area(torch.minimum(found, wanted))
    iou = (shared + 1) / (area(found) + area(wanted) - shared + 1)
    return -iou.log() + _ANGLE_WEIGHT * (1 - (found[:, 4] - wanted[:, 4]).cos())
