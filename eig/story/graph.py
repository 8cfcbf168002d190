"""Documents merged into one graph, with a node for each chain."""

from collections.abc import Callable, Iterable
from functools import cache
from math import prod
from typing import NamedTuple

import networkx

from eig.document import Document, Event
from eig.story.labels import Mention, labels
from eig.text import WORD, event_sentences

SHINGLE = 4  # words
DUPLICATE_OVERLAP = 0.7  # of the shorter article's shingles


class Evidence(NamedTuple):
    """One link between two mentions. A link without a score counts as certain."""

    document: str
    cause: str
    effect: str
    score: float
    sentences: tuple[str, ...]


def chain_of(document: Document, event: Event) -> str:
    return event.chain or f"{document.id}:{event.id}"


def story_graph(documents: Iterable[Document]) -> networkx.DiGraph:
    """A node for each chain, and an edge from cause to effect.

    Nodes have ``label``, ``central`` and ``mentions``. Edges have ``evidence``, best first; ``support``, the
    number of articles behind them, near-duplicates counted once; and ``score``, one minus the product of
    each such article's doubt.
    """
    graph, texts = networkx.DiGraph(), {}
    for document in documents:
        texts[document.id] = document.text
        _add(graph, document)
    nodes = list(graph.nodes.values())
    for node, label in zip(nodes, labels([node["mentions"] for node in nodes]), strict=True):
        node["label"] = label

    @cache
    def shingles(name: str) -> set[int]:
        words = WORD.findall(texts[name].lower())
        return {hash(tuple(words[at : at + SHINGLE])) for at in range(max(1, len(words) - SHINGLE + 1))}

    @cache
    def duplicates(one: str, other: str) -> bool:
        shared = len(shingles(one) & shingles(other))
        return shared >= DUPLICATE_OVERLAP * min(len(shingles(one)), len(shingles(other)))

    for edge in graph.edges.values():
        edge["evidence"].sort(key=lambda each: -each.score)
        independent = _independent(edge["evidence"], duplicates)
        edge.update(support=len(independent), score=round(1 - prod(1 - each.score for each in independent), 4))
    return graph


def _add(graph: networkx.DiGraph, document: Document) -> None:
    chain, sentence = {}, {}
    for event, (start, end) in zip(document.events or (), event_sentences(document), strict=True):
        chain[event.id], sentence[event.id] = chain_of(document, event), (start, document.text[start:end])
        if chain[event.id] not in graph:
            graph.add_node(chain[event.id], central=False, mentions=[])
        node = graph.nodes[chain[event.id]]
        node["central"] |= bool(event.central)
        node["mentions"].append(
            Mention(document.id, event.id, sentence[event.id][1], event.start - start, event.end - start)
        )
    for link in document.links:
        cause, effect = chain[link.source], chain[link.target]
        if cause != effect:
            if not graph.has_edge(cause, effect):
                graph.add_edge(cause, effect, evidence=[])
            sentences = tuple(text for _, text in sorted({sentence[link.source], sentence[link.target]}))
            score = 1.0 if link.score is None else link.score
            graph.edges[cause, effect]["evidence"].append(
                Evidence(document.id, link.source, link.target, score, sentences)
            )


def _independent(evidence: list[Evidence], duplicates: Callable[[str, str], bool]) -> list[Evidence]:
    kept: list[Evidence] = []
    for each in evidence:
        if not any(each.document == other.document or duplicates(each.document, other.document) for other in kept):
            kept.append(each)
    return kept
