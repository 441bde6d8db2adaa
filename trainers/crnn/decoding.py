"""From one crop's log-probabilities (step, class) to its text and a confidence."""

import math
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from synthgen.errors import SynthgenError

from ..reading_order import to_logical, to_visual

_SPELLINGS_AT_ONCE = 2048


def best_path(scores: Tensor, charset: str) -> tuple[str, float]:
    best, path = scores.max(1)
    text = "".join(charset[n - 1] for n in path.unique_consecutive().tolist() if n)
    return to_logical(text.strip()), best[path > 0].mean().nan_to_num(-math.inf).exp().item()


class Lexicon:
    """A lexicon's case is seldom the sign's, so each word is tried in every usual one."""

    def __init__(self, words: Sequence[str], classes: dict[str, int]) -> None:
        spellings = [
            (word, [classes[char] for char in shown])
            for word in words
            for cased in dict.fromkeys((word, word.lower(), word.upper(), word.capitalize()))
            if classes.keys() >= set(shown := to_visual(cased))
        ]
        if not spellings:
            raise SynthgenError("--lexicon: the model's characters spell none of its words")
        self._words = [word for word, _ in spellings]
        self._batches = []
        for start in range(0, len(spellings), _SPELLINGS_AT_ONCE):
            some = [numbers for _, numbers in spellings[start : start + _SPELLINGS_AT_ONCE]]
            joined = torch.tensor([number for numbers in some for number in numbers])
            self._batches.append((joined, torch.tensor(list(map(len, some)))))

    def likeliest(self, scores: Tensor) -> tuple[str, float]:
        costs = torch.cat([_costs(scores, *batch) for batch in self._batches])
        return self._words[int(costs.argmin())], (-costs.min()).exp().item()


def _costs(scores: Tensor, classes: Tensor, lengths: Tensor) -> Tensor:
    each = scores[:, None].expand(-1, len(lengths), -1)
    frames = torch.full_like(lengths, len(scores))
    return functional.ctc_loss(each, classes, frames, lengths, reduction="none")


def read_lexicon(path: str | Path | None) -> list[str]:
    if path is None:
        return []
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SynthgenError(f"{path}: not UTF-8 text") from None
    except OSError as error:
        raise SynthgenError(f"{path}: {error.strerror}") from None
    lines = unicodedata.normalize("NFC", text).splitlines()
    if words := list(dict.fromkeys(filter(None, map(str.strip, lines)))):
        return words
    raise SynthgenError(f"{path}: holds no words")
