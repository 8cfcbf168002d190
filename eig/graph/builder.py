"""One document as an event interaction graph."""

from collections.abc import Iterable
from typing import Literal

import torch
from torch import Tensor
from torch_geometric.data import HeteroData

from eig.document import Document
from eig.errors import InputError
from eig.graph.assembly import assemble, without_labels
from eig.graph.edge_type import EdgeType
from eig.graph.edge_types import CHEER_EDGES, resolve
from eig.graph.nodes import Nodes, first_alike
from eig.graph.pairs import find_pairs, ranges, with_e1
from eig.text import sentence_numbers

NO_RELATION, CAUSAL, COREFERENT = range(3)
UNKNOWN_DIRECTION = -1


class GraphBuilder:
    """Turns a document into the graph of CHEER's section 3.2.

    Event nodes follow ``document.events``. A pair holds its earlier event first. ``docs/graphs.md`` lists
    the attributes.

    Args:
        edge_types: :class:`EdgeType` objects, built-in names or import paths.
        candidates: ``"all"`` pairs, or those within a ``"sentence"``.
        reach: Pair an event only with this many events after it. ``None`` sets no bound.
        skip_kinds: Events of these kinds get no pairs.
    """

    def __init__(
        self,
        edge_types: Iterable[EdgeType | str] = CHEER_EDGES,
        *,
        candidates: Literal["all", "sentence"] = "all",
        reach: int | None = None,
        skip_kinds: Iterable[str] = (),
    ) -> None:
        if candidates not in ("all", "sentence"):
            raise InputError(f"candidates must be 'all' or 'sentence', not {candidates!r}")
        self.edge_types = resolve(edge_types)
        self.candidates = candidates
        self.reach = reach
        self.skip_kinds = tuple(sorted(skip_kinds))

    def __call__(self, document: Document, *, e1: bool = True) -> HeteroData:
        """The graph. With ``e1=False`` the E1 list is left implied, which is all that the model needs."""
        events = document.events or []
        kept, partners = self._partners(document)
        pairs = kept[torch.stack(ranges(torch.arange(1, len(kept) + 1), partners), dim=1)]
        central = torch.tensor([bool(event.central) for event in events], dtype=torch.bool)
        graph = assemble(Nodes([without_labels(document)], pairs, central), self.edge_types)
        graph["event"].rank = _in_order(document).argsort()
        graph["event"].chain = first_alike(event.chain for event in events)
        graph["event"].central = central
        graph["pair"].y, graph["pair"].direction = _labels(document, pairs, graph["event"].chain)
        return with_e1(graph) if e1 else graph

    def pair_count(self, document: Document) -> int:
        return int(self._partners(document)[1].sum())

    def _partners(self, document: Document) -> tuple[Tensor, Tensor]:
        """The events that get pairs, in the text's order, and with how many of the following ones each is paired."""
        order = _in_order(document)
        kept = [event.kind not in self.skip_kinds for event in document.events or ()]
        order = order[torch.tensor(kept, dtype=torch.bool)[order]]
        following = torch.arange(1, len(order) + 1)
        stops = torch.full_like(following, len(order))
        if self.candidates == "sentence":
            sentences = torch.tensor(sentence_numbers(document), dtype=torch.long)[order]
            stops = torch.searchsorted(sentences, sentences, right=True)
        return order, (stops - following).clamp(0, self.reach)


def _in_order(document: Document) -> Tensor:
    events = document.events or []
    return torch.tensor(sorted(range(len(events)), key=lambda at: events[at].pieces), dtype=torch.long)


def _labels(document: Document, pairs: Tensor, chain: Tensor) -> tuple[Tensor, Tensor]:
    """Each pair's class, and its direction: 1 if the earlier event is the cause, 0 if the later."""
    place = {event.id: position for position, event in enumerate(document.events or ())}
    rows = [(place[link.source], place[link.target], link.directed is not False) for link in document.links]
    links = torch.tensor(rows, dtype=torch.long).view(-1, 3)
    linked = find_pairs(pairs, links[:, :2])
    links, linked = links[linked >= 0], linked[linked >= 0]

    classes = torch.where(chain[pairs[:, 0]] == chain[pairs[:, 1]], COREFERENT, NO_RELATION)
    classes[linked] = CAUSAL  # over coreference, because scoring counts the link

    directed = links[:, 2] == 1
    seen = torch.zeros(len(pairs), 2, dtype=torch.bool)
    seen[linked[directed], (pairs[linked, 0] == links[:, 0]).long()[directed]] = True
    return classes, torch.where(seen[:, 0] != seen[:, 1], seen[:, 1].long(), UNKNOWN_DIRECTION)
