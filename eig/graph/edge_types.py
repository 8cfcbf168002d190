"""The built-in edge types, declared here and nowhere else."""

import pkgutil
import runpy
from collections import Counter
from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor

from eig.document import BEFORE, OVERLAP, Document, Event
from eig.errors import InputError, first_line
from eig.graph.edge_type import EdgeType, StructuralEdgeType
from eig.graph.nodes import Nodes, first_alike
from eig.graph.pairs import same_group, shared_event_edges
from eig.text import lemma, sentence_numbers

MIN_INFERENCE_OVERLAP = 0.25


def _events(documents: list[Document]) -> list[Event]:
    return [event for document in documents for event in document.events or ()]


def _shared_event(nodes: Nodes) -> Tensor:
    return shared_event_edges(nodes.pairs)


def _membership(nodes: Nodes, central: bool) -> Tensor:
    events = nodes.pairs.flatten()
    index = torch.stack([events, torch.arange(len(events)) // 2])
    return index[:, nodes.central[events] == central]


def _same_chain(nodes: Nodes) -> Tensor:
    return same_group(first_alike(event.chain for event in _events(nodes.documents)))


def _same_sentence(document: Document) -> Tensor:
    return same_group(first_alike(sentence_numbers(document))).T


def _adjacent_sentence(document: Document) -> Tensor:
    numbers = torch.tensor(sentence_numbers(document))
    return ((numbers[:, None] - numbers).abs() == 1).nonzero()


def _same_lemma(documents: list[Document]) -> Tensor:
    return same_group(first_alike(lemma(event.words) for event in _events(documents))).T


def _temporal(document: Document) -> list[tuple[int, int]]:
    place = {event.id: position for position, event in enumerate(document.events or ())}
    links = (relation for relation in document.relations or () if relation.type in (BEFORE, OVERLAP))
    return sorted({(place[link.source], place[link.target]) for link in links})


def _inference_overlap(documents: list[Document]) -> Tensor:
    """Events whose inferences have content words in common, by cosine."""
    from sklearn.feature_extraction.text import HashingVectorizer  # slow to import

    texts = []
    for event in _events(documents):
        if event.inferences is None:
            raise InputError("edge type 'inference_overlap' needs inferences; add them with `eig coref infer`")
        texts.append(" ".join(event.inferences.before + event.inferences.after))
    if not texts:
        return torch.empty(0)
    words = HashingVectorizer(stop_words="english", binary=True).transform(texts)
    close = torch.from_numpy((words @ words.T).toarray() >= MIN_INFERENCE_OVERLAP)
    return close.fill_diagonal_(False).nonzero()


BUILT_IN = {
    edge_type.name: edge_type
    for edge_type in (
        StructuralEdgeType("E1", "pair", "pair", _shared_event),
        StructuralEdgeType("E21", "event", "pair", partial(_membership, central=True), ("E21", "E22"), reverse=True),
        StructuralEdgeType("E22", "event", "pair", partial(_membership, central=False), ("E21", "E22"), reverse=True),
        StructuralEdgeType("E3", "event", "event", _same_chain, ("E3_central", "E3")),
        EdgeType("same_sentence", "event", "event", _same_sentence),
        EdgeType("adjacent_sentence", "event", "event", _adjacent_sentence),
        EdgeType("same_lemma", "event", "event", _same_lemma, group=True),
        EdgeType("temporal", "event", "event", _temporal, reverse=True, gold=True),
        EdgeType("inference_overlap", "event", "event", _inference_overlap, group=True),
    )
}
CHEER_EDGES = ("E1", "E21", "E22", "E3")


def resolve(edge_types: Iterable[EdgeType | str]) -> tuple[EdgeType, ...]:
    """Edge types from themselves, built-in names, or import paths (``my.module:NAME`` or ``file.py:NAME``)."""
    found = tuple(each if isinstance(each, EdgeType) else _look_up(each) for each in edge_types)
    names = Counter(edge_type.name for edge_type in found)
    if repeated := [name for name, uses in names.items() if uses > 1]:
        raise InputError(f"two edge types are named {repeated[0]!r}")
    if ("E21" in names) != ("E22" in names):
        raise InputError("E21 and E22 go together: either alone would show the model the central labels")
    if taken := [each.name for each in found if BUILT_IN.get(each.name, each) is not each]:
        raise InputError(f"the edge type name {taken[0]!r} is taken by a built-in type")
    return found


def _look_up(name: str) -> EdgeType:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if ":" not in name:
        raise InputError(f"unknown edge type {name!r}; give module:NAME, or one of {', '.join(BUILT_IN)}")
    try:
        place, _, attribute = name.rpartition(":")
        edge_type = runpy.run_path(place).get(attribute) if place.endswith(".py") else pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, OSError, SyntaxError) as error:
        raise InputError(f"edge type {name!r} cannot be imported: {first_line(error)}") from None
    if not isinstance(edge_type, EdgeType):
        raise InputError(f"{name!r} is not an EdgeType")
    return edge_type
