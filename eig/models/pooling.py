"""Evidence for a link, shared among the articles of one story."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch_geometric.utils import scatter

from eig.document import Document
from eig.graph.nodes import first_alike
from eig.graph.pairs import unordered_keys
from eig.text import lemma

SHARPNESS = 3  # between the mean of the odds (1) and their maximum, which would grow with the number of articles


def pooled_odds(documents: Sequence[Document], pairs: Sequence[Tensor], odds: Tensor, share: float) -> Tensor:
    """Each pair's log-odds, moved by ``share`` towards a soft maximum over its topic's pairs of the same two lemmas.

    Two events in distant sentences say little themselves, but another article may state how they are related.
    """
    words = first_alike((each.topic, lemma(event.words)) for each in documents for event in each.events or ())
    firsts = torch.tensor([0, *(len(each.events or ()) for each in documents)]).cumsum(0)
    ends = words[torch.cat([own + first for own, first in zip(pairs, firsts, strict=False)])]
    groups = unordered_keys(ends).unique(return_inverse=True)[1]
    best = scatter(odds, groups, reduce="max")[groups]
    soft = best + scatter((SHARPNESS * (odds - best)).exp(), groups, reduce="mean")[groups].log() / SHARPNESS
    return odds.lerp(soft, share)
