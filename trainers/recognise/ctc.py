"""Connectionist temporal classification: from a network's steps to text."""

from itertools import groupby, pairwise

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
    """Log-probabilities (step, batch, class) to texts in logical order, each with its chance."""
    if lexicon:
        return _likeliest(scores.cpu(), lexicon)
    paths = scores.argmax(2).T.tolist()
    spellings = [[number for number, _ in groupby(path) if number] for path in paths]
    chances = (-_costs(scores, *_joined(spellings))).exp().clamp(max=1).tolist()
    texts = ("".join(charset[number - 1] for number in one).strip() for one in spellings)
    return [(to_logical(text), c if text else 0) for text, c in zip(texts, chances, strict=True)]


def _likeliest(scores: Tensor, lexicon: Lexicon) -> list[tuple[str, float]]:
    costs = []
    for start in range(0, len(lexicon.spellings), _SPELLINGS_AT_ONCE):
        some = lexicon.spellings[start : start + _SPELLINGS_AT_ONCE]
        spelt = _joined(some)
        each = (own.expand(-1, len(some), -1) for own in scores.split(1, 1))
        costs.append(torch.stack([_costs(own, *spelt) for own in each]))
    least, numbers = torch.cat(costs, 1).min(1)
    words = (lexicon.words[number] for number in numbers.tolist())
    return list(zip(words, (-least).exp().tolist(), strict=True))


def _joined(spellings: list[list[int]]) -> tuple[Tensor, Tensor]:
    classes = [number for numbers in spellings for number in numbers]
    return torch.tensor(classes, dtype=torch.long), torch.tensor(list(map(len, spellings)))


def _costs(scores: Tensor, classes: Tensor, lengths: Tensor) -> Tensor:
    frames = torch.full_like(lengths, len(scores))
    return functional.ctc_loss(scores, classes.to(scores.device), frames, lengths, reduction="none")
