"""An edge type for causality: events with a causal cue between them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from eig import Document
from eig.graph import EdgeType

CUE_WORDS = re.compile(r"\b(because|after|caus\w+|due to|led to|following)\b", re.IGNORECASE)


def cued_pairs(document: Document) -> Iterator[tuple[int, int, int]]:
    """An edge from each of two neighbouring events to their pair: (event, the pair's two events)."""
    in_order = sorted(enumerate(document.events), key=lambda item: item[1].start)
    for (first, earlier), (second, later) in pairwise(in_order):
        if CUE_WORDS.search(document.text, earlier.end, later.start):
            yield first, first, second
            yield second, first, second


CUE = EdgeType("cue", "event", "pair", cued_pairs, reverse=True)
