"""The index tensors that the kernels read, made once for a graph."""

from typing import Any, NamedTuple

from torch import Tensor
from torch_geometric.utils import cumsum

from eig.graph.pairs import ranges

BUCKET_SLACK = 1.2  # the widest clique of a bucket over its narrowest
SMALL_CLIQUE = 8  # up to this size, padding is cheaper than another bucket
FLOOR = -1e30  # stands for the logarithm of zero, without its NaNs


class Plan(NamedTuple):
    """Listed edges in CSR and CSC order, and cliques whose edges are not listed.

    Attributes:
        source, target, edge_type: ``[E]``, sorted by target.
        row_ptr: ``[N + 1]``, where each node's incoming edges start.
        by_source: ``[E]``, the order that sorts the edges by source.
        col_ptr: ``[N + 1]``, where each node's outgoing edges start in that order.
        members: ``[S]``, each clique's nodes, padded with -1 to the width of its bucket.
        clique_start, clique_size: ``[C]``, each clique's place in ``members``.
        slots: ``[N, 2]``, a node's places in ``members``, or -1.
        buckets: For each bucket in turn: its cliques, their width, and whether any is padded.
        clique_type: The edge type within cliques.
    """

    source: Tensor
    target: Tensor
    edge_type: Tensor
    row_ptr: Tensor
    by_source: Tensor
    col_ptr: Tensor
    members: Tensor
    clique_start: Tensor
    clique_size: Tensor
    slots: Tensor
    buckets: list[int]
    clique_type: int


def plan_tensors(plan: Plan) -> list[Tensor]:
    """All fields but the last two. A function, since older compilers cannot trace a tuple's property."""
    fields: list[Any] = list(plan)
    return fields[:-2]


def make_plan(
    num_nodes: int, edge_index: Tensor, edge_type: Tensor, pairs: Tensor, first_pair: int, clique_type: int
) -> Plan:
    """``pairs`` is ``[P, 2]``: the nodes from ``first_pair`` on form one clique for each event that they hold."""
    target, order = edge_index[1].sort(stable=True)
    source = edge_index[0][order]
    row_ptr, col_ptr = (cumsum(end.bincount(minlength=num_nodes)) for end in (target, source))

    ends = pairs.flatten()
    sizes = ends.bincount()
    clique_size, events = sizes.sort(descending=True, stable=True)
    clique_size, events = clique_size[clique_size > 1], events[clique_size > 1]
    buckets = _buckets(clique_size)
    table = ends.new_tensor(buckets).view(-1, 3)
    widths = table[:, 1].repeat_interleave(table[:, 0])
    clique_start = cumsum(widths)[:-1]
    places = ranges(clique_start, clique_size)[1]
    held = ends.argsort(stable=True)[ranges(cumsum(sizes)[events], clique_size)[1]]
    members = ends.new_full((int(widths.sum()),), -1)
    members[places] = held // 2 + first_pair
    slots = ends.new_full((num_nodes, 2), -1)
    slots.view(-1)[held + 2 * first_pair] = places
    listed = (source, target, edge_type[order], row_ptr, source.argsort(stable=True), col_ptr)
    return Plan(*listed, members, clique_start, clique_size, slots, buckets, clique_type)


def _buckets(descending_sizes: Tensor) -> list[int]:
    buckets: list[int] = []
    sizes, counts = descending_sizes.unique_consecutive(return_counts=True)
    for size, count in zip(sizes.tolist(), counts.tolist(), strict=True):
        if buckets and buckets[-2] <= max(size * BUCKET_SLACK, SMALL_CLIQUE):
            buckets[-3:] = [buckets[-3] + count, buckets[-2], 1]
        else:
            buckets += [count, size, 0]
    return buckets
