"""What the report's script is given."""

from collections.abc import Iterable, Sequence
from typing import Any

import networkx

from eig.document import Document, Span
from eig.evaluation.alignment import align, is_annotated
from eig.evaluation.causal import link_spans
from eig.story.graph import chain_of, story_graph
from eig.text import event_sentences, sentence_spans

TITLE_LENGTH = 90


def content(documents: Sequence[Document], gold: Iterable[Document] | None) -> dict[str, Any]:
    graph = story_graph(documents)
    references = {} if gold is None else {each.id: each for each, _ in align(gold, documents)}
    place = {document.id: at for at, document in enumerate(documents)}
    number = {chain: at for at, chain in enumerate(graph)}
    return {
        "documents": [_document(document, number, references.get(document.id)) for document in documents],
        "chains": [
            {"label": node["label"], "central": node["central"], "mentions": len(node["mentions"])}
            for node in graph.nodes.values()
        ],
        "edges": [
            {
                "cause": number[cause],
                "effect": number[effect],
                "score": edge["score"],
                "support": edge["support"],
                "evidence": [[place[each.document], each.cause, each.effect] for each in edge["evidence"]],
            }
            for cause, effect, edge in graph.edges(data=True)
        ],
        "stories": _stories(documents, graph, place),
        "gold": gold is not None,
    }


def _stories(documents: Sequence[Document], graph: networkx.DiGraph, place: dict[str, int]) -> list[list[int]]:
    """Documents that share chains, the largest group first. Communities, so that one stray chain joins no two."""
    shared = networkx.Graph()
    shared.add_nodes_from(range(len(documents)))
    for node in graph.nodes.values():
        own = sorted({place[mention.document] for mention in node["mentions"]})
        for at, one in enumerate(own):
            for other in own[at + 1 : at + 20]:
                shared.add_edge(one, other, weight=shared.get_edge_data(one, other, {"weight": 0})["weight"] + 1)
    groups = networkx.community.louvain_communities(shared, resolution=0.3, seed=0)
    return sorted(map(sorted, groups), key=lambda group: (-len(group), group))


def _document(document: Document, number: dict[str, int], gold: Document | None) -> dict[str, Any]:
    first, last = next(iter(sentence_spans(document)), (0, 0))
    title = " ".join(
        str((document.model_extra or {}).get("title") or document.text[first:last].partition("\n")[0]).split()
    )
    spans = {event.id: (event.start, event.end) for event in document.events or ()}
    events = [
        {
            "id": event.id,
            "span": spans[event.id],
            "sentence": sentence,
            "chain": number[chain_of(document, event)],
            "match": event.inference_match and event.inference_match.model_dump(),
        }
        for event, sentence in zip(document.events or (), event_sentences(document), strict=True)
    ]
    links = [link.model_dump(include={"source", "target", "score", "attended"}) for link in document.links]
    wanted: list[tuple[Span, Span]] = []
    if gold:
        wanted, judged = sorted(link_spans(gold)[0]), is_annotated(gold)
        for link in links:
            ends = tuple(sorted((spans[link["source"]], spans[link["target"]])))
            if ends in wanted:
                link["gold"] = wanted.index(ends)
            elif all(judged(start) for start, _ in ends):
                link["spurious"] = True
    return {
        "id": document.id,
        "title": title if len(title) <= TITLE_LENGTH else title[: TITLE_LENGTH - 1] + "…",
        "text": document.text,
        "events": events,
        "links": links,
        "gold": wanted,
    }
