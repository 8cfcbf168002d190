"""First states for pair nodes that go beyond the paper's concatenation."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch

from eig.models.refinement import Groups
from eig.nn.text_batch import TextBatch, pool
from eig.nn.token_attention import TokenAttention

CUE_CHANNELS = 64
MAX_GAP = 48  # tokens between two events, past which they are not read as one phrase
NEAR = 3  # tokens on each side of an event
BUCKETS, FACTS = 16, 12
USUAL_LEVEL, LEVEL_SPREAD = 105, 80  # these bring attention and cosines to about the scale of the other inputs
USUAL_COSINE, COSINE_SPREAD = 0.4, 0.25


def bucket(distance: Tensor) -> Tensor:
    """Exact up to 3, then two buckets for each doubling."""
    return torch.where(distance < 4, distance, (2 * distance.clamp(min=1).log2()).long()).clamp(0, BUCKETS - 1)


class PairFeatures(nn.Module):
    """Sums and products of the two events, the words beside and between them, distances, counts and likeness.

    With ``heads``, also the encoder's attention from each event to the other.
    """

    def __init__(self, token_channels: int, heads: int, channels: int, dropout: float) -> None:
        super().__init__()
        self.cues = nn.Sequential(nn.Linear(token_channels, CUE_CHANNELS), nn.GELU(), nn.Dropout(dropout))
        self.ends = nn.Linear(channels + 2 * CUE_CHANNELS, 3 * channels)
        self.joint = nn.Linear(channels + CUE_CHANNELS, channels)
        self.facts = nn.EmbeddingBag(FACTS * BUCKETS, channels, mode="sum")
        self.from_cosine = nn.Linear(1, channels, bias=False)
        self.from_attention = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * heads, channels)) if heads else None
        self.norm = nn.LayerNorm(channels)
        nn.init.normal_(self.facts.weight, std=0.15)

    def forward(self, events: Tensor, pairs: Tensor, graph: Batch, groups: Groups, text: TextBatch) -> Tensor:
        first, second = pairs.unbind(1)
        cues = self.cues(text.states)
        start, stop = text.events.unbind(1)
        left = pool(cues, (start - NEAR).maximum(text.sentences[:, 0]), start, mode="max")
        right = pool(cues, stop, (stop + NEAR).minimum(text.sentences[:, 1]), mode="max")
        as_first, as_second, factor = self.ends(torch.cat([events, left, right], dim=1)).chunk(3, dim=1)

        within = graph["event"].sentence[second] == graph["event"].sentence[first]
        gap = torch.where(within, (start[second] - stop[first]).clamp(min=0) + 1, 0)
        between = pool(cues, stop[first], stop[first] + torch.where(gap <= MAX_GAP, gap - 1, 0), mode="max")
        product = factor.index_select(0, first) * factor.index_select(0, second)
        states = as_first.index_select(0, first) + as_second.index_select(0, second)
        states = states + self.joint(torch.cat([product, between], dim=1))

        counts = bucket(_counts(pairs, gap, graph, groups, text))
        states = states + self.facts(counts + BUCKETS * torch.arange(FACTS, device=counts.device))
        states = states + self.from_cosine((_cosines(pairs, text).unsqueeze(1) - USUAL_COSINE) / COSINE_SPREAD)
        if self.from_attention and text.attention:
            levels = (_mutual_attention(text.attention, text.events[pairs[within]]) - USUAL_LEVEL) / LEVEL_SPREAD
            states = states.index_add(0, within.nonzero().flatten(), self.from_attention(levels).to(states.dtype))
        return self.norm(states)


def _counts(pairs: Tensor, gap: Tensor, graph: Batch, groups: Groups, text: TextBatch) -> Tensor:
    """``[P, FACTS]`` whole numbers."""
    store, (first, second) = graph["event"], pairs.unbind(1)
    alike = (store.chain[first] == store.chain[second]) + 2 * (store.lemma[first] == store.lemma[second])
    apart = [gap, *(each[second] - each[first] for each in (store.sentence, store.rank))]
    in_sentence, with_lemma = _sizes(text.sentences[:, 0]), _sizes(groups.lemma)
    of_each = [each[end] for each in (store.rank, in_sentence, with_lemma) for end in (first, second)]
    of_both = [alike, _sizes(store.batch)[first], _sizes(groups.chain)[store.num_nodes :]]
    return torch.stack([*apart, *of_each, *of_both], dim=1)


def _sizes(group: Tensor) -> Tensor:
    return group.bincount()[group]


def _cosines(pairs: Tensor, text: TextBatch) -> Tensor:
    """Of the two events' states. All products at once cost less than a gather of two wide vectors for each pair."""
    events = nn.functional.normalize(pool(text.states.detach(), *text.events.unbind(1)), dim=1)
    return (events @ events.T)[pairs[:, 0], pairs[:, 1]]


def _mutual_attention(attention: TokenAttention, spans: Tensor) -> Tensor:
    """``[P, 2 * heads]`` from ``[P, 2, 2]`` token ranges: the strongest among each event's first and last token."""
    one, other = (spans - spans.new_tensor([0, 1])).unbind(1)
    one, other = one.repeat_interleave(2, dim=1), other.repeat(1, 2)
    return torch.cat([attention.between(one, other).amax(1), attention.between(other, one).amax(1)], dim=1).float()
