"""What an edge type is."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from eig.errors import InputError
from eig.graph.nodes import Nodes
from eig.graph.pairs import find_pairs

NodeType = Literal["event", "pair"]
_COLUMNS = {"event": 1, "pair": 2}


@dataclass(frozen=True)
class EdgeType:
    """A kind of edge, with its own learned weight in every layer.

    Args:
        name: The relation's name in the graph.
        source, target: ``"event"`` or ``"pair"``.
        edges: A function from a document to one row an edge (a list, an array or a tensor). A row holds
            the source and then the target: an event as its position in ``document.events``, a pair as its
            two events. Rows that name a pair which is no candidate are left out. The document comes without
            the labels that the model is to predict.
        reverse: Also add each edge the other way, as ``rev_<name>``, with the same weight.
        group: ``edges`` takes the list of all documents in the graph, with events numbered through them.
        gold: The edges come from annotation that new text lacks. Results then say so.
    """

    name: str
    source: NodeType
    target: NodeType
    edges: Callable[[Any], Any]
    _: KW_ONLY
    reverse: bool = False
    group: bool = False
    gold: bool = False

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or self.name.startswith("rev_") or "__" in self.name:
            raise InputError(f"edge type {self.name!r}: a name is an identifier without 'rev_' or '__'")
        if not {self.source, self.target} <= set(_COLUMNS):
            raise InputError(f"edge type {self.name!r}: node types are 'event' and 'pair'")

    def edge_index(self, nodes: Nodes) -> Tensor:
        """``[2, E]``, numbered within the source's and the target's node type."""
        rows, offset = [], 0
        for documents in [nodes.documents] if self.group else [[each] for each in nodes.documents]:
            events = sum(len(document.events or ()) for document in documents)
            rows.append(self._rows(self.edges(documents if self.group else documents[0]), events) + offset)
            offset += events
        ends = torch.cat(rows).split([_COLUMNS[self.source], _COLUMNS[self.target]], dim=1)
        index = torch.stack([end[:, 0] if end.size(1) == 1 else find_pairs(nodes.pairs, end) for end in ends])
        return index[:, (index >= 0).all(0)]

    def _rows(self, found: Any, events: int) -> Tensor:
        columns = _COLUMNS[self.source] + _COLUMNS[self.target]
        try:
            rows = np.asarray(found if isinstance(found, Tensor | np.ndarray) else list(found))
        except (TypeError, ValueError):
            rows = np.asarray([None])
        if rows.size == 0:
            return torch.empty(0, columns, dtype=torch.long)
        if rows.shape[1:] != (columns,) or rows.dtype.kind not in "iu":
            raise InputError(f"edge type {self.name!r}: each edge must be a row of {columns} event positions")
        if rows.min() < 0 or rows.max() >= events:
            raise InputError(f"edge type {self.name!r}: an edge names an event outside 0 to {events - 1}")
        return torch.from_numpy(rows.astype(np.int64))


@dataclass(frozen=True)
class StructuralEdgeType(EdgeType):
    """One of CHEER's own types. ``edges`` maps :class:`Nodes` straight to an edge index.

    Attributes:
        split: The weights that an edge takes when its event is predicted central, and when not.
    """

    split: tuple[str, str] | None = None

    def edge_index(self, nodes: Nodes) -> Tensor:
        return self.edges(nodes)


def weight_names(edge_types: Sequence[EdgeType]) -> tuple[list[str], list[int], list[int]]:
    """The names of a layer's weights, and for each the weight that its edges take at a central event and elsewhere."""
    splits = {each.name: each.split for each in edge_types if isinstance(each, StructuralEdgeType) and each.split}
    names = list(dict.fromkeys([*(each.name for each in edge_types), *(split[0] for split in splits.values())]))
    central, other = ([names.index(splits.get(name, (name, name))[side]) for name in names] for side in (0, 1))
    return names, central, other
