"""A graph's edges, prepared for a back end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

import torch
from torch import Tensor
from torch_geometric.data import HeteroData

from eig.graph.pairs import E1, implies_e1, pair_events, shared_event_edges
from eig.nn.kernels import attention
from eig.nn.kernels.dense import Adjacency, count_edges, make_adjacency
from eig.nn.kernels.plan import Plan, make_plan

Backend = Literal["auto", "structured", "sparse", "dense", "gather"]
EdgeDict = Mapping[tuple[str, str, str], Tensor]

DENSE_NODES = 300  # up to here dense attention beats the portable kernels on a CPU


@dataclass(frozen=True)
class Topology:
    """What :class:`EIGConv` needs to know of a graph. Make it once, and pass it to every layer.

    Making it reads values from the device; using it does not.

    Attributes:
        backend: The back end that was chosen.
        edge_index, edge_type: The listed edges, over all nodes. The structured back end does not list E1.
    """

    backend: Backend
    num_nodes: int
    num_types: int
    edge_index: Tensor
    edge_type: Tensor
    _plan: Plan | None = None
    _adjacency: Adjacency | None = None

    @classmethod
    def from_graph(cls, graph: HeteroData, edge_types: Sequence[str], backend: Backend = "auto") -> Self:
        """For a graph or a batch, with the event nodes first and then the pair nodes.

        An E1 list that differs from the one that the pairs imply is used as it stands, by the sparse back end.
        """
        sizes = {name: graph[name].num_nodes for name in ("event", "pair")}
        edges = {key: store.edge_index for key, store in graph.edge_items()}
        num_nodes, pairs = sum(sizes.values()), pair_events(graph)
        implied = E1 not in edges and implies_e1(graph)
        if backend == "auto":
            backend = "dense" if _suits_dense(num_nodes, pairs) else "structured"
        if backend == "structured" and (implied or (E1 in edges and _is_whole(edges[E1], pairs))):
            edges.pop(E1, None)
            listed = _flatten(edges, sizes, edge_types, pairs.device)
            plan = make_plan(num_nodes, *listed, pairs, sizes["event"], _type_number("E1", edge_types))
            return cls._planned(backend, num_nodes, len(edge_types), plan)
        if implied:
            edges[E1] = shared_event_edges(pairs)
        listed = _flatten(edges, sizes, edge_types, pairs.device)
        return cls.from_edges(num_nodes, *listed, len(edge_types), "sparse" if backend == "structured" else backend)

    @classmethod
    def from_edges(
        cls, num_nodes: int, edge_index: Tensor, edge_type: Tensor, num_types: int, backend: Backend = "auto"
    ) -> Self:
        """For any edge list. ``edge_type`` holds positions in the layer's ``edge_types``."""
        if backend not in get_args(Backend) or backend == "structured":
            raise ValueError(f"an edge list takes the back end auto, sparse, dense or gather, not {backend!r}")
        _check_range(edge_index, num_nodes, "nodes")
        _check_range(edge_type, num_types, "types")
        edge_index, edge_type = edge_index.long(), edge_type.long()
        if backend == "dense" or (backend == "auto" and _suits_dense(num_nodes, edge_index)):
            adjacency = make_adjacency(num_nodes, num_types, edge_index, edge_type)
            return cls("dense", num_nodes, num_types, edge_index, edge_type, _adjacency=adjacency)
        if backend == "gather":
            return cls(backend, num_nodes, num_types, edge_index, edge_type)
        plan = make_plan(num_nodes, edge_index, edge_type, edge_index.new_empty(0, 2), 0, 0)
        return cls._planned("sparse", num_nodes, num_types, plan)

    @classmethod
    def _planned(cls, backend: Backend, num_nodes: int, num_types: int, plan: Plan) -> Self:
        return cls(backend, num_nodes, num_types, torch.stack([plan.source, plan.target]), plan.edge_type, plan)

    def retyped(self, edge_type: Tensor) -> Self:
        """The same edges under other types, given in the order of :attr:`edge_index`."""
        if edge_type.shape != self.edge_type.shape:
            raise ValueError(f"give one type for each of the {len(self.edge_type)} listed edges")
        edge_type, adjacency = edge_type.long().contiguous(), self._adjacency
        if edge_type.is_cpu:  # elsewhere the check would wait for the device
            _check_range(edge_type, self.num_types, "types")
        if adjacency is not None:
            counts = count_edges(self.num_nodes, self.num_types, self.edge_index, edge_type)
            adjacency = adjacency._replace(counts=counts)
        plan = self._plan and self._plan._replace(edge_type=edge_type)
        return replace(self, edge_type=edge_type, _plan=plan, _adjacency=adjacency)

    def to(self, device: torch.device | str) -> Self:
        def moved(value: Any) -> Any:
            if isinstance(value, Plan | Adjacency):
                return type(value)(*map(moved, value))
            return value.to(device) if isinstance(value, Tensor) else value

        return replace(self, **{name: moved(value) for name, value in vars(self).items()})


def from_dicts(edges: EdgeDict, sizes: Mapping[str, int], edge_types: Sequence[str], device: torch.device) -> Topology:
    return Topology.from_edges(sum(sizes.values()), *_flatten(edges, sizes, edge_types, device), len(edge_types))


def _flatten(
    edges: EdgeDict, sizes: Mapping[str, int], edge_types: Sequence[str], device: torch.device
) -> tuple[Tensor, Tensor]:
    first = {name: sum(list(sizes.values())[:at]) for at, name in enumerate(sizes)}
    indices = [torch.empty(2, 0, dtype=torch.long, device=device)]
    types = [indices[0][0]]
    for (source, name, target), index in edges.items():
        if source not in sizes or target not in sizes:
            raise ValueError(f"the edge type {name!r} joins a node type other than {' and '.join(sizes)}")
        if index.numel() and (index.min() < 0 or index[0].max() >= sizes[source] or index[1].max() >= sizes[target]):
            raise ValueError(f"an edge of the type {name!r} names a node that does not exist")
        indices.append(index + index.new_tensor([[first[source]], [first[target]]]))
        types.append(index.new_full((index.size(1),), _type_number(name, edge_types)))
    return torch.cat(indices, dim=1), torch.cat(types)


def _check_range(values: Tensor, bound: int, name: str) -> None:
    if values.numel() and not 0 <= values.min() <= values.max() < bound:
        raise ValueError(f"edges must name {name} from 0 to {bound - 1}")


def _suits_dense(num_nodes: int, index: Tensor) -> bool:
    return num_nodes <= DENSE_NODES and index.is_cpu and not attention.WITH_NATIVE


def _type_number(name: str, edge_types: Sequence[str]) -> int:
    for candidate in (name, name.removeprefix("rev_")):
        if candidate in edge_types:
            return edge_types.index(candidate)
    raise ValueError(f"the graph has the edge type {name!r}, and the layer has only {', '.join(edge_types)}")


def _is_whole(edge_index: Tensor, pairs: Tensor) -> bool:
    sizes = pairs.flatten().bincount()
    return edge_index.size(1) == (sizes * (sizes - 1)).sum() and torch.equal(edge_index, shared_event_edges(pairs))
