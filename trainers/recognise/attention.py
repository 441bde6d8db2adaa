"""A decoder that looks at one place in a line for each character (Bahdanau et al. 2015)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Memory(NamedTuple):
    columns: Tensor
    """(batch, column, feature)"""
    keys: Tensor
    tolls: Tensor
    """What it costs to pass over each column without a look."""


class DecoderState(NamedTuple):
    hidden: Tensor
    weights: Tensor
    """How much the step looked at each column."""
    glimpse: Tensor
    """What it saw there."""


class Decoder(nn.Module):
    def __init__(self, features: int, units: int, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(classes, units)
        self.keys = nn.Linear(features, units)
        self.query = nn.Linear(units, units, bias=False)
        self.passed = nn.Parameter(torch.randn(units))
        self.tolls = nn.Linear(features, 1)
        self.energy = nn.Parameter(torch.randn(units) / units**0.5)
        # A GRU, spelt out: torch's cell does not export to ONNX for batches of any size.
        self.from_input = nn.Linear(features + units, 3 * units)
        self.from_hidden = nn.Linear(units, 3 * units)
        self.merge = nn.Linear(features + units, features)

    def start(self, columns: Tensor) -> tuple[Memory, DecoderState]:
        """From (column, batch, feature)."""
        columns = columns.transpose(0, 1).contiguous()
        keys = self.keys(columns)
        hidden, weights = torch.zeros_like(keys[:, 0]), torch.zeros_like(keys[:, :, 0])
        memory = Memory(columns, keys, functional.softplus(self.tolls(columns)[..., 0].float()))
        return memory, DecoderState(hidden.float(), weights.float(), columns[:, 0])

    def forward(self, memory: Memory, state: DecoderState, previous: Tensor) -> DecoderState:
        """One step, after the character whose embedding is `previous`."""
        # Columns before the last look, and those beyond the next letter, are soon learned to be
        # wrong. By content alone it would long drop or repeat letters.
        past = state.weights.cumsum(1) - state.weights
        skipped = (due := past * memory.tolls).cumsum(1) - due
        asked = memory.keys + self.query(state.hidden)[:, None] + past[..., None] * self.passed
        weights = (4 * (asked.tanh() * self.energy).sum(2) - skipped).softmax(1)
        glimpse = (weights[..., None] * memory.columns).sum(1)
        given = self.from_input(torch.cat((glimpse, previous), 1)).split(self.query.in_features, 1)
        held = self.from_hidden(state.hidden).split(self.query.in_features, 1)
        reset, kept = (given[0] + held[0]).sigmoid(), (given[1] + held[1]).sigmoid()
        new = (given[2] + reset * held[2]).tanh()
        return DecoderState(new + kept * (state.hidden - new), weights, glimpse)
