"""Nodes and edge types put together, for causal and mention-pair graphs alike."""

from collections.abc import Iterable

import torch
from torch_geometric.data import HeteroData

from eig.document import Document
from eig.graph.edge_type import EdgeType
from eig.graph.nodes import Nodes, first_alike
from eig.graph.pairs import E1
from eig.text import lemma, sentence_numbers


def without_labels(document: Document) -> Document:
    """The document without its causal links and central events."""
    events = [event.replace(central=None) for event in document.events or ()]
    return document.with_links([]).replace(events=events)


def assemble(nodes: Nodes, edge_types: Iterable[EdgeType]) -> HeteroData:
    """A graph whose E1 is implied by its pairs. Every other type has an index, if only an empty one."""
    graph = HeteroData()
    events = [event for document in nodes.documents for event in document.events or ()]
    numbers = [number for document in nodes.documents for number in sentence_numbers(document)]
    graph["event"].num_nodes = len(events)
    graph["event"].sentence = torch.tensor(numbers, dtype=torch.long)
    graph["event"].lemma = first_alike(lemma(event.words) for event in events)
    graph["pair"].num_nodes = len(nodes.pairs)
    graph["pair"].events = nodes.pairs
    for edge_type in edge_types:
        key = (edge_type.source, edge_type.name, edge_type.target)
        if key == E1:
            graph.implied_e1 = True
            continue
        graph[key].edge_index = edge_type.edge_index(nodes)
        if edge_type.reverse:
            reverse = (edge_type.target, f"rev_{edge_type.name}", edge_type.source)
            graph[reverse].edge_index = graph[key].edge_index.flip(0)
    return graph
