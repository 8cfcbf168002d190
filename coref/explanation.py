"""The attention that coreferent mentions give to their inferences."""

from collections.abc import Sequence

import torch
from torch import Tensor

from coref.inferences import add_inferences
from coref.resolver import Resolver
from eig.document import Document, Event, Inferences, Match, Weighed
from eig.graph.nodes import first_alike
from eig.nn.reader import Reader
from eig.nn.token_states import TokenStates


@torch.no_grad()
def with_matches(
    resolver: Resolver, documents: Sequence[Document], encoded: Sequence[TokenStates], reader: Reader
) -> list[Document]:
    """Match each mention with the first of its chain, and the first with the second."""
    placed = [(document.id, event) for document in documents for event in document.events or ()]
    first = first_alike(event.chain for _, event in placed).tolist()
    pairs = sorted((head, at) for at, head in enumerate(first) if head != at)
    if not pairs:
        return list(documents)
    paired = {(placed[at][0], placed[at][1].id) for pair in pairs for at in pair}
    # Generation is slow, so only mentions in a pair get it.
    wanting = [
        each.replace(
            events=[e if (each.id, e.id) in paired else e.replace(inferences=Inferences()) for e in each.events or ()]
        )
        for each in documents
    ]
    inferred = add_inferences(wanting)
    events = [event for document in inferred for event in document.events or ()]
    scored = resolver.scorer(resolver.group(inferred, encoded, reader, torch.tensor(pairs)))
    assert scored.weights is not None
    matches: dict[int, Match] = {}
    for pair, score, weights in zip(pairs, scored.logits.sigmoid().tolist(), scored.weights, strict=True):
        sides = {at: _weighed(events[at], own) for at, own in zip(pair, weights, strict=True)}
        for own, other in (pair, pair[::-1]):
            match = Match(
                document=placed[other][0],
                event=events[other].id,
                score=round(score, 4),
                own=sides[own],
                other=sides[other],
            )
            matches.setdefault(own, match)
    explained = (event.replace(inference_match=matches.get(at)) for at, (_, event) in enumerate(placed))
    return [each.replace(events=[next(explained) for _ in each.events or ()]) for each in documents]


def _weighed(event: Event, weights: Tensor) -> Weighed:
    assert event.inferences
    before, after = (
        sorted(
            ((text, round(weight, 4)) for text, weight in zip(texts, own, strict=False)),
            key=lambda each: -each[1],
        )
        for texts, own in zip((event.inferences.before, event.inferences.after), weights.tolist(), strict=True)
    )
    return Weighed(words=event.words, before=before, after=after)
