"""Links that agree with chains."""

from eig.document import Document


def without_links_within_chains(document: Document) -> Document:
    chain = {event.id: event.chain or (event.id,) for event in document.events or ()}
    return document.with_links(link for link in document.links if chain[link.source] != chain[link.target])
