"""First states for pair nodes that go beyond the paper's concatenation."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch

from eig.nn.text_batch import TextBatch, pool

CUE_CHANNELS = 64
MAX_GAP = 48  # tokens between two events, past which they are not read as one phrase
NEAR = 3  # tokens on each side of an event
BUCKETS = 16


def bucket(distance: Tensor) -> Tensor:
    """Exact up to 3, then two buckets for each doubling."""
    return torch.where(distance < 4, distance, (2 * distance.clamp(min=1).log2()).long()).clamp(0, BUCKETS - 1)


class PairFeatures(nn.Module):
    """Sums and products of the two events, the words beside and between them, distances, and likeness."""

    def __init__(self, token_channels: int, channels: int, dropout: float) -> None:
        super().__init__()
        self.cues = nn.Sequential(nn.Linear(token_channels, CUE_CHANNELS), nn.GELU(), nn.Dropout(dropout))
        self.ends = nn.Linear(channels + 2 * CUE_CHANNELS, 3 * channels)
        self.joint = nn.Linear(channels + CUE_CHANNELS, channels)
        self.facts = nn.EmbeddingBag(6 * BUCKETS, channels, mode="sum")
        self.norm = nn.LayerNorm(channels)
        nn.init.normal_(self.facts.weight, std=0.2)

    def forward(self, events: Tensor, pairs: Tensor, graph: Batch, text: TextBatch) -> Tensor:
        first, second = pairs.unbind(1)
        cues = self.cues(text.states)
        start, stop = text.events.unbind(1)
        left = pool(cues, (start - NEAR).maximum(text.sentences[:, 0]), start, mode="max")
        right = pool(cues, stop, (stop + NEAR).minimum(text.sentences[:, 1]), mode="max")
        as_first, as_second, factor = self.ends(torch.cat([events, left, right], dim=1)).chunk(3, dim=1)

        store = graph["event"]
        sentences_apart = store.sentence[second] - store.sentence[first]
        gap = torch.where(sentences_apart == 0, (start[second] - stop[first]).clamp(min=0) + 1, 0)
        between = pool(cues, stop[first], stop[first] + torch.where(gap <= MAX_GAP, gap - 1, 0), mode="max")
        alike = (store.chain[first] == store.chain[second]) + 2 * (store.lemma[first] == store.lemma[second])
        ranks = store.rank[first], store.rank[second]
        counts = torch.stack([sentences_apart, gap, ranks[1] - ranks[0], *ranks, alike], dim=1)
        facts = self.facts(bucket(counts) + BUCKETS * torch.arange(6, device=counts.device))

        product = factor.index_select(0, first) * factor.index_select(0, second)
        ends = as_first.index_select(0, first) + as_second.index_select(0, second)
        return self.norm(ends + self.joint(torch.cat([product, between], dim=1)) + facts)
