"""Coreference scores for documents. Mentions are matched by document and offsets."""

from collections.abc import Hashable, Iterable
from typing import Any

from coref.metrics.clusters import Clusters, score_clusters
from eig.document import Document
from eig.errors import InputError
from eig.evaluation.alignment import align, is_annotated


def score_chains(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    keep_singletons: bool = False,
    by_topic: bool = False,
) -> dict[str, Any]:
    """``muc``, ``bcub``, ``ceafe`` and ``lea``, each with precision, recall and F1, and ``conll_f1``.

    Args:
        keep_singletons: Otherwise they are dropped from gold and from the predictions, each by its own chains.
        by_topic: Score each gold topic alone and average, in place of scoring all documents as one.
    """
    pairs = align(gold, predicted)
    if not any(event.chain for reference, _ in pairs for event in reference.events or ()):
        raise InputError("the gold documents have no chains, so there is nothing to score against")
    parts: dict[str | None, list[tuple[Document, Document]]] = {}
    for pair in pairs:
        parts.setdefault(pair[0].topic if by_topic else None, []).append(pair)
    clusters = [(_clusters(part, 0), _clusters(part, 1)) for part in parts.values()]
    return score_clusters(clusters, keep_singletons=keep_singletons, average=by_topic)


def _clusters(pairs: list[tuple[Document, Document]], side: int) -> Clusters:
    chains: dict[Hashable, list[Hashable]] = {}
    for pair in pairs:
        judged = is_annotated(pair[0])
        for event in pair[side].events or ():
            if judged(event.start):
                mention = (pair[0].id, event.start, event.end)
                chains.setdefault(event.chain or mention, []).append(mention)
    return list(chains.values())
