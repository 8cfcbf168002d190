"""What the laptop recipe adds after each reasoning layer."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.utils import scatter


def chain_groups(graph: Batch, pairs: Tensor) -> Tensor:
    """A number for each node, shared by events of one chain and by pairs of the same two chains."""
    chain = graph["event"].chain + graph["event"].ptr[graph["event"].batch]
    ends = chain[pairs]
    return torch.cat([chain, (ends.amin(1) + 1) * len(chain) + ends.amax(1)]).unique(return_inverse=True)[1]


class Refinement(nn.Module):
    """A feed-forward step that also sees the mean of a node's group: coreferent mentions share their causes."""

    def __init__(self, channels: int, dropout: float) -> None:
        super().__init__()
        self.step = nn.Sequential(
            nn.Linear(2 * channels, channels), nn.GELU(), nn.Dropout(dropout), nn.Linear(channels, channels)
        )
        self.norm = nn.LayerNorm(channels)

    def forward(self, nodes: Tensor, groups: Tensor) -> Tensor:
        shared = scatter(nodes, groups, reduce="mean").index_select(0, groups)
        return self.norm(nodes + self.step(torch.cat([nodes, shared], dim=1)))
