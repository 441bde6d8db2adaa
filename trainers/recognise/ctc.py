"""Connectionist temporal classification: from a network's steps to text."""

import math
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from .lexicon import Lexicon
from .reading_order import to_logical

_SPELLINGS_AT_ONCE = 2048


def steps_needed(text: str) -> int:
    """One for each character, and a blank between two that are the same."""
    return len(text) + sum(a == b for a, b in pairwise(text))


def decode_ctc(scores: Tensor, charset: str, lexicon: Lexicon | None) -> list[tuple[str, float]]:
    """Log-probabilities (step, batch, class) to texts in logical order, with confidences."""
    if lexicon:
        return _likeliest(scores.cpu(), lexicon)
    return [_best_path(own, charset) for own in scores.cpu().unbind(1)]


def _best_path(scores: Tensor, charset: str) -> tuple[str, float]:
    best, path = scores.max(1)
    text = "".join(charset[n - 1] for n in path.unique_consecutive().tolist() if n)
    return to_logical(text.strip()), best[path > 0].mean().nan_to_num(-math.inf).exp().item()


def _likeliest(scores: Tensor, lexicon: Lexicon) -> list[tuple[str, float]]:
    costs = []
    for start in range(0, len(lexicon.spellings), _SPELLINGS_AT_ONCE):
        some = lexicon.spellings[start : start + _SPELLINGS_AT_ONCE]
        classes = torch.tensor([number for numbers in some for number in numbers])
        lengths = torch.tensor(list(map(len, some)))
        costs.append(torch.stack([_costs(own, classes, lengths) for own in scores.unbind(1)]))
    least, numbers = torch.cat(costs, 1).min(1)
    words = (lexicon.words[number] for number in numbers.tolist())
    return list(zip(words, (-least).exp().tolist(), strict=True))


def _costs(scores: Tensor, classes: Tensor, lengths: Tensor) -> Tensor:
    each = scores[:, None].expand(-1, len(lengths), -1)
    frames = torch.full_like(lengths, len(scores))
    return functional.ctc_loss(each, classes, frames, lengths, reduction="none")
