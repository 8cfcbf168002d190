"""Counts that describe a corpus."""

from collections import Counter
from collections.abc import Sequence

from eig.document import Document
from eig.text import sentence_numbers


def statistics(documents: Sequence[Document]) -> dict[str, int]:
    """Links are counted once for each unordered pair of mentions."""
    events = [event for document in documents for event in document.events or ()]
    sizes = Counter(event.chain for event in events if event.chain)
    counts = Counter(links_within=0, links_across=0, coreferent_links=0, two_way_chain_links=0)
    for document in documents:
        own = document.events or []
        sentence = dict(zip((event.id for event in own), sentence_numbers(document), strict=True))
        chain = {event.id: event.chain or (event.id,) for event in own}
        for first, second in {frozenset((link.source, link.target)) for link in document.links}:
            counts["links_within" if sentence[first] == sentence[second] else "links_across"] += 1
            counts["coreferent_links"] += chain[first] == chain[second]
        arrows = {(chain[link.source], chain[link.target]) for link in document.links if link.directed is not False}
        counts["two_way_chain_links"] += sum(a != b and (b, a) in arrows for a, b in arrows) // 2
    return {
        "documents": len(documents),
        "topics": len({document.topic for document in documents} - {None}),
        "events": len(events),
        "central_events": sum(bool(event.central) for event in events),
        "chains": len(sizes),
        "singleton_chains": sum(size == 1 for size in sizes.values()),
        **counts,
    }
