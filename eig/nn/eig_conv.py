"""CHEER's reasoning layer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.resolver import activation_resolver
from torch_geometric.utils import softmax

from eig.graph.edge_types import CHEER_EDGES
from eig.nn.kernels import attention, dense
from eig.nn.topology import EdgeDict, Topology, from_dicts


class EIGConv(MessagePassing):
    r"""Attention over typed edges, from equations 8 to 12 of CHEER (Chen et al., ACL 2023).

    .. math::
        z_i' = z_i + \sigma \Big( \sum_{(j, t) \in \mathcal{N}_i}
        \mathrm{softmax} \big( \gamma_t + (z_i W_q)(z_j W_k)^\top / \sqrt{d} \big) \, z_j W_v \Big)

    There is one softmax for each node and head, over its edges of all types, and :math:`d` is a head's width.

    Args:
        in_channels, out_channels: Node widths. The heads share ``out_channels``.
        edge_types: The names of the relations. ``rev_X`` takes the weight of ``X`` unless it is listed itself.
        heads: The number of attention heads.
        act: :math:`\sigma`, by name, as a function, or ``None``.
        residual: Add the input, projected if the widths differ.
        edge_weights: Learn :math:`\gamma`. Otherwise it stays zero.
    """

    gamma: Tensor

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        edge_types: Sequence[str] = CHEER_EDGES,
        *,
        heads: int = 4,
        act: str | Callable[[Tensor], Tensor] | None = "relu",
        residual: bool = True,
        edge_weights: bool = True,
    ) -> None:
        super().__init__(aggr="sum", node_dim=0)
        if out_channels % heads:
            raise ValueError(f"{heads} heads cannot share {out_channels} channels")
        self.in_channels, self.out_channels, self.heads = in_channels, out_channels, heads
        self.edge_types = tuple(edge_types)
        self.project = nn.Linear(in_channels, 3 * out_channels, bias=False)
        self.act = None if act is None else activation_resolver(act)
        self.skip: nn.Module | None = None
        if residual:
            same = in_channels == out_channels
            self.skip = nn.Identity() if same else nn.Linear(in_channels, out_channels, bias=False)
        if edge_weights:
            self.gamma = nn.Parameter(torch.zeros(len(self.edge_types)))
        else:
            self.register_buffer("gamma", torch.zeros(len(self.edge_types)), persistent=False)

    def reset_parameters(self) -> None:
        super().reset_parameters()
        for module in (self.project, self.skip):
            if isinstance(module, nn.Linear):
                module.reset_parameters()
        nn.init.zeros_(self.gamma)

    def forward(
        self, x: Tensor | Mapping[str, Tensor], edges: Topology | EdgeDict, projected: Tensor | None = None
    ) -> Any:
        """
        Args:
            x: ``[N, in_channels]``, or such a tensor for each node type. The result has the same form.
            edges: A :class:`Topology`, or an ``edge_index_dict``, which is prepared anew at each call.
            projected: ``self.project(x)``, from a caller that has a cheaper way to it.
        """
        if not isinstance(x, Tensor):
            sizes = {name: len(x[name]) for name in sorted(x)}  # events, then pairs
            joined = torch.cat([x[name] for name in sizes])
            if not isinstance(edges, Topology):
                edges = from_dicts(edges, sizes, self.edge_types, joined.device)
            return dict(zip(sizes, self.forward(joined, edges, projected).split([*sizes.values()]), strict=True))
        if not isinstance(edges, Topology) or (edges.num_nodes, edges.num_types) != (len(x), len(self.gamma)):
            raise ValueError("the layer needs a Topology with its input's nodes and its own edge types")
        qkv = self._split(self.project(x) if projected is None else projected)
        out = self._attend(qkv, edges).flatten(1)
        if self.act is not None:
            out = self.act(out)
        return out if self.skip is None else out + self.skip(x)

    def attention_weights(self, x: Tensor, edge_index: Tensor, edge_type: Tensor) -> Tensor:
        """``[E, heads]``: equation 11's weights. Give every edge into each node that you ask about."""
        query, key, _ = self._split(self.project(x)).unbind(1)
        source, target = edge_index
        return self._weights(query[target], key[source], self.gamma[edge_type], target, len(x))

    def message(
        self, query_i: Tensor, key_j: Tensor, value_j: Tensor, bias: Tensor, index: Tensor, size_i: int
    ) -> Tensor:
        return self._weights(query_i, key_j, bias, index, size_i).unsqueeze(2) * value_j

    def _attend(self, qkv: Tensor, edges: Topology) -> Tensor:
        if edges.backend == "gather" or not edges.num_nodes:
            query, key, value = qkv.unbind(1)
            # propagate_type: (query: Tensor, key: Tensor, value: Tensor, bias: Tensor)
            return self.propagate(edges.edge_index, query=query, key=key, value=value, bias=self.gamma[edges.edge_type])
        if self.explain:
            raise ValueError("edge masks reach only the gather back end")
        if edges._adjacency is not None:
            return dense.attend(qkv, self.gamma, edges._adjacency)
        assert edges._plan is not None
        return attention.attend(qkv, self.gamma, edges._plan)

    def _split(self, projected: Tensor) -> Tensor:
        return projected.view(len(projected), 3, self.heads, self.out_channels // self.heads)

    @staticmethod
    def _weights(query: Tensor, key: Tensor, bias: Tensor, target: Tensor, num_nodes: int) -> Tensor:
        scores = (query * key).sum(2) * query.size(2) ** -0.5 + bias.unsqueeze(1)
        return softmax(scores, target, num_nodes=num_nodes)


def edge_weights(model: nn.Module) -> dict[str, list[float]]:
    """Each edge type's weight in each :class:`EIGConv` of a model."""
    weights: dict[str, list[float]] = {}
    for conv in model.modules():
        if isinstance(conv, EIGConv):
            for name, weight in zip(conv.edge_types, conv.gamma.tolist(), strict=True):
                weights.setdefault(name, []).append(weight)
    return weights
