"""What a pair attended to, and a view of CHEER for PyG's ``Explainer``."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from eig.document import Document, Neighbour
from eig.graph.pairs import find_pairs
from eig.models.linker import Linker
from eig.nn import EIGConv, Topology
from eig.nn.encoder import TextEncoder
from eig.nn.reader import Reader
from eig.nn.token_states import TokenStates

NEIGHBOURS_PER_TYPE = 3


@torch.no_grad()
def with_attention(linker: Linker, document: Document, encoded: TokenStates) -> Document:
    """Give each link the neighbours of each edge type that its pair weighed most, averaged over heads."""
    if not document.links or linker.settings.model.aggregation != "attention":
        return document
    graph, text = linker.inputs([document], [linker.graph(document)], [encoded])
    start = linker.cheer.start(graph, text)
    states, pairs, types = linker.cheer.reason(start), graph["pair"].events, linker.cheer.weight_names
    ids = [event.id for event in document.events or ()]
    rows = find_pairs(
        pairs, pairs.new_tensor([[ids.index(link.source), ids.index(link.target)] for link in document.links])
    )
    links = []
    for link, row in zip(document.links, rows.tolist(), strict=True):
        sources, edge_type = _incoming(start.topology, pairs, row, types)
        nodes = torch.cat([sources.new_tensor([len(ids) + row]), sources])
        star = torch.stack([torch.arange(1, len(nodes), device=nodes.device), torch.zeros_like(sources)])
        attended = []
        for layer, conv in enumerate(linker.cheer.convs):
            assert isinstance(conv, EIGConv)
            weights = conv.attention_weights(states[layer][nodes], star, edge_type).mean(1)
            for kind in edge_type.unique().tolist():
                best = weights.masked_fill(edge_type != kind, -1).topk(
                    min(NEIGHBOURS_PER_TYPE, int((edge_type == kind).sum()))
                )
                for weight, node in zip(best.values.tolist(), sources[best.indices].tolist(), strict=True):
                    events = [ids[at] for at in ([node] if node < len(ids) else pairs[node - len(ids)].tolist())]
                    attended.append(
                        Neighbour(layer=layer + 1, edge_type=types[kind], events=events, weight=round(weight, 4))
                    )
        links.append(link.replace(attended=attended))
    return document.with_links(links)


def _incoming(topology: Topology, pairs: Tensor, row: int, types: list[str]) -> tuple[Tensor, Tensor]:
    """The sources and types of all edges into one pair."""
    first_pair = topology.num_nodes - len(pairs)
    listed = topology.edge_index[1] == first_pair + row
    sources, edge_type = topology.edge_index[0, listed], topology.edge_type[listed]
    if topology.backend != "structured":
        return sources, edge_type
    sharing = (torch.isin(pairs, pairs[row]).sum(1) == 1).nonzero().flatten()
    return torch.cat([sources, first_pair + sharing]), torch.cat(
        [edge_type, torch.full_like(sharing, types.index("E1"))]
    )


class HomogeneousView(nn.Module):
    """CHEER on one document as ``view(x, edge_index) -> [nodes, 3]`` logits, on the gather back end.

    Args:
        linker: A trained model.
        document: With events.

    Attributes:
        x, edge_index: The arguments to explain. Event nodes come first, and their logits are zero.
        edge_type, edge_types: Each edge's type, and the types' names.
        pairs: ``[P, 2]``, the events of the pair nodes.
    """

    def __init__(self, linker: Linker, document: Document) -> None:
        super().__init__()
        self.cheer = linker.cheer
        encoded = Reader(linker.encoder or TextEncoder(linker.settings.encoder))([document])
        self._graph, self._text = linker.inputs([document], [linker.graph(document)], encoded)
        with torch.no_grad():
            self._start = self.cheer.start(self._graph, self._text, "gather")
        self.x, self.edge_index = self._start.nodes, self._start.topology.edge_index
        self.edge_type, self.edge_types = self._start.topology.edge_type, self.cheer.weight_names
        self.pairs = self._graph["pair"].events
        self.eval()

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        start = self._start._replace(
            nodes=x, topology=replace(self._start.topology, edge_index=edge_index), projected=None
        )
        logits = self.cheer.classify(self.cheer.reason(start)[-1], self._graph, self._text, None).relation
        return nn.functional.pad(logits, (0, 0, len(x) - len(logits), 0))
