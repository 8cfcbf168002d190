"""One direction for two chains, by the scores of their links in the whole corpus."""

from collections.abc import Callable, Iterator

from eig.document import Document, Relation

SCALE = 10_000  # whole numbers add up alike in any order


def chain_votes(document: Document) -> Iterator[tuple[str, str, int]]:
    for link, cause, effect in _chained(document):
        if cause and effect:
            yield cause, effect, round(SCALE * (link.score or 0))


def with_voted_directions(document: Document, support: Callable[[str, str], int]) -> Document:
    return document.with_links(
        link.replace(source=link.target, target=link.source)
        if cause and effect and (support(effect, cause), effect) > (support(cause, effect), cause)
        else link
        for link, cause, effect in _chained(document)
    )


def _chained(document: Document) -> list[tuple[Relation, str | None, str | None]]:
    chain = {event.id: event.chain for event in document.events or ()}
    return [(link, chain[link.source], chain[link.target]) for link in document.links]
