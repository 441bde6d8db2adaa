"""Losses that several methods use. None waits for the device: all are masked, not indexed."""

import torch
from torch import Tensor
from torch.nn import functional

_NEGATIVES_PER_POSITIVE = 3
_LEAST_NEGATIVES = 256  # so that a batch with no text still teaches
_MOST_SORTED = 12_000


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.expand_as(values).sum().clamp(min=1)


def entropy(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="none")


def mined_entropy(logits: Tensor, text: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy on the text, and on three times as much of the hardest background."""
    costs = weights * entropy(logits, text)
    rest = (costs * ~text).flatten()
    wanted = (_NEGATIVES_PER_POSITIVE * text.sum() + _LEAST_NEGATIVES).clamp(max=len(rest) - 1)
    # Sorting a large map would take as long as the network, so a sample of it gives the cut.
    step = len(rest) // _MOST_SORTED | 1
    cut = rest.detach()[::step].sort(descending=True).values.gather(0, wanted[None] // step)
    return ((costs * text).sum() + (rest * (rest >= cut)).sum()) / (text.sum() + wanted)


def balanced_entropy(logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy in which the rarer answer counts as much as the commoner."""
    costs = entropy(logits, wanted)
    return weighted_mean(costs, weights * wanted) + weighted_mean(costs, weights * ~wanted)


def dice(scores: Tensor, text: Tensor, weights: Tensor) -> Tensor:
    shared = (scores * weights * text).sum()
    return 1 - (2 * shared + 1) / ((scores * weights).sum() + (weights * text).sum() + 1)


def evened(shares: Tensor) -> Tensor:
    """Scales the text cells' shares to 1 on average. Background has a share of 0, and gets 1."""
    text = shares > 0
    return torch.where(text, shares * text.sum() / shares.sum().clamp(min=1e-6), 1)
