"""What the laptop recipe adds after each reasoning layer."""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.utils import scatter

from eig.graph.pairs import pair_events


class Groups(NamedTuple):
    """A number for each node, shared by events of one chain (or lemma) and by pairs of the same two."""

    chain: Tensor
    lemma: Tensor

    @classmethod
    def of(cls, graph: Batch) -> Self:
        store, pairs, numbers = graph["event"], pair_events(graph), []
        for own in (store.chain, store.lemma):
            events = own + store.ptr[store.batch]
            keys = (events[pairs].amin(1) + 1) * len(events) + events[pairs].amax(1)
            numbers.append(torch.cat([events, keys]).unique(return_inverse=True)[1])
        return cls(*numbers)


class Refinement(nn.Module):
    """A feed-forward step that also sees a node's groups: coreferent mentions share their causes.

    Equal lemmas stand in where predicted chains miss a mention.
    """

    def __init__(self, channels: int, dropout: float) -> None:
        super().__init__()
        self.step = nn.Sequential(
            nn.Linear(4 * channels, channels), nn.GELU(), nn.Dropout(dropout), nn.Linear(channels, channels)
        )
        self.norm = nn.LayerNorm(channels)

    def forward(self, nodes: Tensor, groups: Groups) -> Tensor:
        views = ((groups.chain, "mean"), (groups.chain, "max"), (groups.lemma, "mean"))
        shared = [scatter(nodes, group, reduce=reduce).index_select(0, group) for group, reduce in views]
        return self.norm(nodes + self.step(torch.cat([nodes, *shared], dim=1)))
