"""Links that agree with chains."""

from collections import defaultdict

from eig.document import Document, Relation


def without_links_within_chains(document: Document) -> Document:
    chain = {event.id: event.chain or (event.id,) for event in document.events or ()}
    return document.with_links(link for link in document.links if chain[link.source] != chain[link.target])


class DirectionVote:
    """Gives two chains one direction, by the scores of their links in all documents that were counted."""

    def __init__(self) -> None:
        self._support: dict[tuple[str, str], float] = defaultdict(float)

    def count(self, document: Document) -> None:
        for link, cause, effect in _chained(document):
            if cause and effect:
                self._support[cause, effect] += link.score or 0

    def apply(self, document: Document) -> Document:
        def outvoted(cause: str, effect: str) -> bool:
            return (self._support.get((effect, cause), 0), effect) > (
                self._support.get((cause, effect), 0),
                cause,
            )

        return document.with_links(
            link.replace(source=link.target, target=link.source)
            if cause and effect and outvoted(cause, effect)
            else link
            for link, cause, effect in _chained(document)
        )


def _chained(document: Document) -> list[tuple[Relation, str | None, str | None]]:
    chain = {event.id: event.chain for event in document.events or ()}
    return [(link, chain[link.source], chain[link.target]) for link in document.links]
