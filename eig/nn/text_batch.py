"""The token states of several documents, as a model takes them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch_geometric.utils import cumsum

from eig.document import Document
from eig.graph.pairs import ranges
from eig.nn.token_attention import TokenAttention
from eig.nn.token_states import TokenStates
from eig.text import event_sentences


class TextBatch(NamedTuple):
    """
    Attributes:
        states: ``[T, F]``, the tokens of all documents.
        events, sentences: ``[n, 2]``, the rows of ``states`` for each event, and for its sentence.
        summary: ``[documents, F]``.
    """

    states: Tensor
    events: Tensor
    sentences: Tensor
    summary: Tensor
    attention: TokenAttention | None = None

    @classmethod
    def of(cls, documents: Sequence[Document], encoded: Sequence[TokenStates], device: torch.device) -> Self:
        events, sentences, first = [], [], 0
        for document, tokens in zip(documents, encoded, strict=True):
            events.append(tokens.ranges(document.events or []) + first)
            sentences.append(tokens.covering(event_sentences(document)) + first)
            first += len(tokens.states)
        attention = TokenAttention.joined([tokens.attention for tokens in encoded])
        return cls(
            torch.cat([tokens.states for tokens in encoded]).to(device).float(),
            torch.cat(events).to(device),
            torch.cat(sentences).to(device),
            torch.stack([tokens.summary for tokens in encoded]).to(device).float(),
            attention and attention.to(device),
        )


def pool(rows: Tensor, starts: Tensor, stops: Tensor, *, mode: str = "mean") -> Tensor:
    """The mean or the maximum of each run of ``rows``; zero for an empty run."""
    lengths = (stops - starts).clamp(min=0)
    return embedding_bag(ranges(starts, lengths)[1], rows, cumsum(lengths)[:-1], mode=mode)
