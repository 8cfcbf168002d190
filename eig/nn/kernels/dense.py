"""Node-by-node attention, for graphs so small that the count of operations matters more than their size."""

from typing import NamedTuple

import torch
from torch import Tensor

from eig.nn.kernels.plan import FLOOR


class Adjacency(NamedTuple):
    """
    Attributes:
        counts: ``[N * N, T]``, the edges of each type from each source (column) to each target (row).
        apart: ``[N * N]``, 1 where there is no edge.
        reached: ``[N, 1]``, 1 for a node with a neighbour; ``None`` if all have one.
    """

    counts: Tensor
    apart: Tensor
    reached: Tensor | None


def count_edges(num_nodes: int, num_types: int, edge_index: Tensor, edge_type: Tensor) -> Tensor:
    cells = (edge_index[1] * num_nodes + edge_index[0]) * num_types + edge_type
    counts = torch.zeros(num_nodes**2 * num_types, device=cells.device)
    return counts.scatter_add_(0, cells, counts.new_ones(len(cells))).view(-1, num_types)


def make_adjacency(num_nodes: int, num_types: int, edge_index: Tensor, edge_type: Tensor) -> Adjacency:
    counts = count_edges(num_nodes, num_types, edge_index, edge_type)
    joined = counts.any(1)
    reached = joined.view(num_nodes, num_nodes).any(1, keepdim=True)
    return Adjacency(counts, (~joined).float(), None if reached.all() else reached)


def attend(qkv: Tensor, gamma: Tensor, adjacency: Adjacency) -> Tensor:
    """``[N, 3, H, D]`` to ``[N, H, D]``. Edges between the same two nodes share a score, so their terms add up."""
    nodes, _, _, depth = qkv.shape
    counts, apart = adjacency.counts.to(gamma.dtype), adjacency.apart.to(gamma.dtype)
    bias = torch.addmv(apart, counts, gamma.exp()).log().add(apart, alpha=FLOOR).view(nodes, nodes)
    query, key, value = (part.transpose(0, 1) for part in qkv.unbind(1))
    out = torch.bmm(torch.baddbmm(bias, query, key.mT, alpha=depth**-0.5).softmax(2), value)
    return (out if adjacency.reached is None else out * adjacency.reached).transpose(0, 1)
