"""A group of documents as a mention-pair graph."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch_geometric.data import HeteroData

from eig.document import Document
from eig.graph.assembly import assemble, without_labels
from eig.graph.edge_type import EdgeType
from eig.graph.edge_types import resolve
from eig.graph.nodes import Nodes, first_alike
from eig.graph.pairs import with_e1

MENTION_EDGES = ("E1", "E21", "E22")


class MentionGraphBuilder:
    """Turns documents into one graph whose event nodes are all their mentions, in order.

    ``graph["pair"].y`` is 1 for a coreferent pair. Chains are the target here, so edge functions do not see them.

    Args:
        edge_types: :class:`EdgeType` objects, built-in names or import paths.
    """

    def __init__(self, edge_types: Iterable[EdgeType | str] = MENTION_EDGES) -> None:
        self.edge_types = resolve(edge_types)

    def __call__(self, documents: Sequence[Document], *, pairs: Tensor | None = None, e1: bool = True) -> HeteroData:
        """The graph over ``pairs``, a ``[P, 2]`` tensor, or over all pairs."""
        sizes = [len(document.events or ()) for document in documents]
        if pairs is None:
            pairs = torch.triu_indices(sum(sizes), sum(sizes), 1).T.contiguous()
        hidden = [without_labels(each).with_chains([None] * size) for each, size in zip(documents, sizes, strict=True)]
        graph = assemble(Nodes(hidden, pairs, torch.zeros(sum(sizes), dtype=torch.bool)), self.edge_types)
        graph["event"].document = torch.repeat_interleave(torch.tensor(sizes, dtype=torch.long))
        chain = first_alike(event.chain for document in documents for event in document.events or ())
        graph["pair"].y = (chain[pairs[:, 0]] == chain[pairs[:, 1]]).long()
        return with_e1(graph) if e1 else graph
