"""Pair nodes: which pairs there are, and which of them share an event."""

import torch
from torch import Tensor
from torch_geometric.data import HeteroData
from torch_geometric.utils import cumsum

E1 = ("pair", "E1", "pair")


def ranges(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """The concatenation of ``arange(start, start + length)``, as each value's row and the value."""
    row = torch.repeat_interleave(lengths)
    return row, torch.arange(len(row), device=row.device) + (starts - cumsum(lengths)[:-1])[row]


def same_group(groups: Tensor) -> Tensor:
    """``[2, E]``: every ordered couple of distinct items with equal ``groups`` values, row by row."""
    ordered, order = groups.sort(stable=True)
    sizes = ordered.unique_consecutive(return_counts=True)[1]
    starts = cumsum(sizes)[:-1]
    left, right = ranges(starts.repeat_interleave(sizes), (sizes - 1).repeat_interleave(sizes))
    return torch.stack([order[left], order[right + (right >= left)]])


def shared_event_edges(pairs: Tensor) -> Tensor:
    """E1 as ``[2, E]``, from the ``[P, 2]`` events of each pair."""
    return same_group(pairs.flatten()) // 2


def pair_events(graph: HeteroData) -> Tensor:
    """``[P, 2]``: each pair's events as rows of ``graph["event"]``, in one graph or in a batch."""
    events = graph["pair"].events
    if "batch" not in graph["pair"]:
        return events
    return events + graph["event"].ptr[graph["pair"].batch].unsqueeze(1)


def implies_e1(graph: HeteroData) -> bool:
    """Whether the graph leaves its E1 list to be derived from its pairs."""
    return "implied_e1" in graph and bool(torch.as_tensor(graph.implied_e1).all())


def with_e1(graph: HeteroData) -> HeteroData:
    """Spell an implied E1 out as an edge list, in place."""
    if implies_e1(graph) and E1 not in graph.edge_types:
        graph[E1].edge_index = shared_event_edges(pair_events(graph))
    if "implied_e1" in graph:
        del graph.implied_e1
    return graph


def find_pairs(pairs: Tensor, wanted: Tensor) -> Tensor:
    """The row of ``pairs`` that holds each row of ``wanted``, in either order, or -1."""
    if not len(pairs) or not len(wanted):
        return wanted.new_full((len(wanted),), -1)
    keys, order = unordered_keys(pairs).sort()
    queries = unordered_keys(wanted)
    found = torch.searchsorted(keys, queries).clamp(max=len(keys) - 1)
    return torch.where(keys[found] == queries, order[found], -1)


def unordered_keys(pairs: Tensor) -> Tensor:
    """One number for each row of ``[P, 2]``, the same in either order."""
    return (pairs.amin(1) << 32) + pairs.amax(1)
