"""CHEER (Chen, Cao, Zhang and Liu, ACL 2023)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import torch
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn
from torch_geometric.data import Batch

from eig.graph import EdgeType
from eig.graph.edge_type import weight_names
from eig.graph.pairs import pair_events
from eig.models.pair_features import PairFeatures
from eig.models.refinement import Groups, Refinement
from eig.nn import EIGConv, Topology
from eig.nn.centrality import Centrality
from eig.nn.event_gcn import EventGCN
from eig.nn.text_batch import TextBatch, pool
from eig.nn.topology import Backend
from eig.settings import Settings

INPUT_SCALE = 0.3  # slows the wide first layers, which would learn a topic's words before anything else


class CheerConfig(Settings):
    architecture: Literal["paper", "laptop"] = "laptop"
    width: PositiveInt | None = 128
    layers: NonNegativeInt = 2
    heads: PositiveInt = 4
    dropout: float = Field(default=0.2, ge=0, lt=1)
    centrality: Literal["predicted", "gold", "none"] = "predicted"
    aggregation: Literal["attention", "gcn", "filters"] = "attention"
    reads_text: bool = True
    pooling: float = Field(default=0, ge=0, le=1)
    edge_weights: bool = True
    residual: bool = True
    backend: Backend = "auto"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.width is None and self.architecture == "laptop":
            raise ValueError("the laptop architecture needs a width")
        if self.width and (self.width % self.heads or self.width % 2):
            raise ValueError("width must be even, and a multiple of heads")
        return self


class Start(NamedTuple):
    """The graph as the first layer meets it."""

    nodes: Tensor  # [n + P, width]
    topology: Topology
    central: Tensor | None  # [n] logits
    projected: Tensor | None  # the first layer's projection of the nodes
    groups: Groups | None = None  # for the laptop architecture


class Logits(NamedTuple):
    relation: Tensor  # [P, 3]: none, causal, coreferent
    direction: Tensor  # [P]: whether the earlier event is the cause
    central: Tensor | None  # [n]


class Cheer(nn.Module):
    """Equations 2 to 12: from token states and a batch of graphs to a class for each pair.

    The ``paper`` architecture is the paper's; a ``width`` narrows it. The ``laptop`` architecture starts
    pairs from :class:`PairFeatures`, and follows each layer with a :class:`Refinement`.
    """

    type_if_central: Tensor
    type_otherwise: Tensor

    def __init__(
        self, config: CheerConfig, token_channels: int, edge_types: Sequence[EdgeType], token_heads: int = 0
    ) -> None:
        super().__init__()
        self.config = config
        laptop = config.architecture == "laptop"
        width = config.width or 2 * token_channels
        event_channels = width if laptop else width // 2
        self.weight_names, if_central, otherwise = weight_names(edge_types)
        self.register_buffer("type_if_central", torch.tensor(if_central, dtype=torch.long), persistent=False)
        self.register_buffer("type_otherwise", torch.tensor(otherwise, dtype=torch.long), persistent=False)

        self.dropout = nn.Dropout(config.dropout)
        self.narrow = nn.Linear(token_channels, event_channels) if config.width else nn.Identity()
        self.centrality = None if config.centrality == "none" else Centrality(event_channels)
        self.widen = nn.Linear(event_channels, width, bias=False)
        self.pair_features = PairFeatures(token_channels, token_heads, width, config.dropout) if laptop else None
        self.convs = nn.ModuleList(_layer(config, width, self.weight_names) for _ in range(config.layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(config.layers))
        self.refinements = nn.ModuleList(Refinement(width, config.dropout) for _ in range(config.layers * laptop))
        # Equation 4's matrix in blocks, so that no concatenation is built. A fourth output is the direction.
        self.from_document = nn.Linear(token_channels, 4, bias=False) if config.reads_text and not laptop else None
        self.from_events = nn.Linear(width, 8, bias=False)
        self.from_pair = nn.Linear(width, 4)

    def forward(self, graph: Batch, text: TextBatch) -> Logits:
        start = self.start(graph, text)
        return self.classify(self.reason(start)[-1], graph, text, start.central)

    def start(self, graph: Batch, text: TextBatch, backend: Backend | None = None) -> Start:
        backend = backend or (self.config.backend if self.config.aggregation == "attention" else "gather")
        topology = Topology.from_graph(graph, self.weight_names, backend)
        pairs = pair_events(graph)
        if not self.config.reads_text:
            text = text._replace(states=torch.zeros_like(text.states), attention=None)
        if self.pair_features:
            text = text._replace(states=INPUT_SCALE * nn.functional.layer_norm(text.states, text.states.shape[1:]))
        events = aware = self.narrow(self.dropout(pool(text.states, *text.events.unbind(1))))
        central, is_central = None, pairs.new_zeros(len(events), dtype=torch.bool)
        if self.centrality:
            aware, central = self.centrality(events, graph["event"].sentence, _degree(graph))
            is_central = graph["event"].central if self.config.centrality == "gold" else central > 0
        event_nodes, topology = self.widen(aware), self._split(topology, is_central)
        if self.pair_features:
            groups = Groups.of(graph)
            nodes = torch.cat([event_nodes, self.pair_features(aware, pairs, graph, groups, text)])
            return Start(nodes, topology, central, None, groups)
        nodes = torch.cat([event_nodes, events[pairs].flatten(1)])
        return Start(nodes, topology, central, self._first_projection(event_nodes, events, pairs))

    def reason(self, start: Start) -> list[Tensor]:
        """The nodes before each layer, and after the last."""
        states = [start.nodes]
        for layer, (conv, norm) in enumerate(zip(self.convs, self.norms, strict=True)):
            shortcut = () if layer or start.projected is None else (start.projected,)
            nodes = norm(conv(states[-1], start.topology, *shortcut))
            states.append(self.refinements[layer](nodes, start.groups) if self.refinements else self.dropout(nodes))
        return states

    def classify(self, nodes: Tensor, graph: Batch, text: TextBatch, central: Tensor | None) -> Logits:
        events, pairs = nodes.split([graph["event"].num_nodes, graph["pair"].num_nodes])
        first, second = pair_events(graph).unbind(1)
        as_first, as_second = self.from_events(events).chunk(2, dim=1)
        logits = self.from_pair(pairs) + as_first[first] + as_second[second]
        if self.from_document:
            logits = logits + self.from_document(text.summary)[graph["pair"].batch]
        return Logits(logits[:, :3], logits[:, 3], central)

    def _split(self, topology: Topology, is_central: Tensor) -> Topology:
        """Retype each edge by the centrality of its event, which is its source if it has two."""
        source, target = topology.edge_index
        padded = nn.functional.pad(is_central, (0, topology.num_nodes - len(is_central)))
        central = padded[torch.where(source < len(is_central), source, target)]
        stored = topology.edge_type
        return topology.retyped(torch.where(central, self.type_if_central[stored], self.type_otherwise[stored]))

    def _first_projection(self, event_nodes: Tensor, events: Tensor, pairs: Tensor) -> Tensor | None:
        """A pair is a concatenation, so its projection is a sum of two event projections: O(n d²), not O(n² d²)."""
        if not self.convs or self.config.aggregation != "attention":
            return None
        weight = self.convs[0].get_parameter("project.weight")
        left, right = (events @ half.T for half in weight.chunk(2, dim=1))
        return torch.cat([event_nodes @ weight.T, left[pairs[:, 0]] + right[pairs[:, 1]]])


def _layer(config: CheerConfig, width: int, names: list[str]) -> nn.Module:
    if config.aggregation != "attention":
        return EventGCN(width, len(names) if config.aggregation == "filters" else None, config.residual)
    return EIGConv(width, width, names, heads=config.heads, residual=config.residual, edge_weights=config.edge_weights)


def _degree(graph: Batch) -> Tensor:
    """Each event's prior relations: its edges from other events."""
    degree = torch.zeros_like(graph["event"].sentence)
    for (source, _, target), store in graph.edge_items():
        if source == target == "event":
            degree = degree.index_add(0, store.edge_index[1], torch.ones_like(store.edge_index[1]))
    return degree
