"""Scores for causal links and for events. Mentions are matched by their offsets."""

import logging
from bisect import bisect_right
from collections.abc import Iterable

from eig.document import Document, Span
from eig.errors import InputError
from eig.evaluation.alignment import align, is_annotated
from eig.evaluation.counts import Counts
from eig.text import sentence_spans

logger = logging.getLogger(__name__)

Link = tuple[Span, Span]


def link_spans(document: Document) -> tuple[set[Link], set[Link]]:
    """The linked mentions with the earlier first; and the links that have a direction, with the cause first."""
    span = {event.id: (event.start, event.end) for event in document.events or ()}
    links = [(span[link.source], span[link.target], link.directed is not False) for link in document.links]
    return {(min(a, b), max(a, b)) for a, b, _ in links}, {(a, b) for a, b, directed in links if directed}


def count_links(gold: Document, predicted: Document, *, directed: bool = False) -> dict[str, Counts]:
    """Counts within (``intra``) and across (``inter``) gold's sentences.

    With ``directed``, a pair is right if it points gold's way, or if gold gives it no direction.
    """
    starts, judged = [start for start, _ in sentence_spans(gold)], is_annotated(gold)
    (wanted, gold_arrows), (found, arrows) = link_spans(gold), link_spans(predicted)
    found = {link for link in found if link in wanted or all(judged(start) for start, _ in link)}
    right = wanted & found
    if directed:
        right = {link for link in right if _agrees(link, gold_arrows, arrows)}
    counts = {}
    for scope in ("intra", "inter"):
        sizes = (
            sum((bisect_right(starts, a[0]) == bisect_right(starts, b[0])) == (scope == "intra") for a, b in links)
            for links in (right, found, wanted)
        )
        counts[scope] = Counts(*sizes)
    return counts | {"all": counts["intra"] + counts["inter"]}


def _agrees(link: Link, gold_arrows: set[Link], arrows: set[Link]) -> bool:
    wanted, found = ({link, link[::-1]} & each for each in (gold_arrows, arrows))
    return not wanted or (bool(found) and found <= wanted)


def pooled_scores(pairs: Iterable[tuple[Document, Document]], *, directed: bool = False) -> dict[str, dict[str, float]]:
    counts = [count_links(gold, predicted, directed=directed) for gold, predicted in pairs]
    return {scope: sum((each[scope] for each in counts), Counts()).scores() for scope in ("intra", "inter", "all")}


def score_links(
    gold: Iterable[Document], predicted: Iterable[Document], *, directed: bool = False
) -> dict[str, dict[str, float]]:
    """Precision, recall and F1 for ``intra``, ``inter`` and ``all``, from counts pooled over documents."""
    pairs = align(gold, predicted)
    if not any(reference.links for reference, _ in pairs):
        raise InputError("the gold documents have no causal relations, so there is nothing to score against")
    if not any(output.links for _, output in pairs):
        logger.warning("no causal link was predicted, so every score is 0")
    return pooled_scores(pairs, directed=directed)


def score_events(pairs: Iterable[tuple[Document, Document]], *, central: bool = False) -> dict[str, float]:
    """Exact spans in the annotated sentences: of all events, or of the central ones."""
    total = Counts()
    for gold, predicted in pairs:
        judged = is_annotated(gold)
        wanted, found = (
            {(e.start, e.end) for e in document.events or () if judged(e.start) and (e.central or not central)}
            for document in (gold, predicted)
        )
        total += Counts.of(wanted, found)
    return total.scores()
