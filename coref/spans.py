"""Span representations (equation 1)."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag
from torch_geometric.utils import cumsum, softmax

from eig.graph.pairs import ranges

WIDTHS = 5
WIDTH_CHANNELS = 20


class Spans(NamedTuple):
    """Runs of token states, end to end."""

    tokens: Tensor  # [T, F]
    lengths: Tensor  # [S]

    @classmethod
    def of(cls, runs: Sequence[Tensor], channels: int) -> Self:
        tokens = torch.cat(list(runs)) if runs else torch.empty(0, channels)
        return cls(tokens, torch.tensor([len(run) for run in runs], dtype=torch.long))

    def select(self, positions: Tensor, device: torch.device) -> Self:
        lengths = self.lengths[positions]
        rows = ranges(cumsum(self.lengths)[positions], lengths)[1]
        return type(self)(self.tokens.index_select(0, rows).to(device).float(), lengths.to(device))


class SpanEncoder(nn.Module):
    """The first token, the last, an attention-weighted sum, and the width. ``narrow`` projects the first three."""

    def __init__(self, token_channels: int, narrow: int | None) -> None:
        super().__init__()
        self.attention = nn.Linear(token_channels, 1)
        self.narrow = nn.Linear(token_channels, narrow) if narrow else nn.Identity()
        self.width = nn.Embedding(WIDTHS, WIDTH_CHANNELS)
        self.channels = 3 * (narrow or token_channels) + WIDTH_CHANNELS
        nn.init.normal_(self.width.weight, std=0.1)

    def forward(self, spans: Spans) -> Tensor:
        tokens, ptr = spans.tokens, cumsum(spans.lengths)
        weights = softmax(
            self.attention(tokens).squeeze(1), torch.repeat_interleave(spans.lengths), num_nodes=len(ptr) - 1
        )
        everyone = torch.arange(len(tokens), device=tokens.device)
        mixed = embedding_bag(everyone, tokens, ptr[:-1], mode="sum", per_sample_weights=weights.to(tokens.dtype))
        parts = [self.narrow(part) for part in (tokens[ptr[:-1]], tokens[ptr[1:] - 1], mixed)]
        return torch.cat([*parts, self.width(spans.lengths.clamp(max=WIDTHS) - 1)], dim=1)
