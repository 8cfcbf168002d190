"""How a group's documents use each word: what it means there, what it occurs with, and how often."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor
from torch_geometric.utils import scatter

COUNTS = 3


def word_meanings(tables: Sequence[Tensor], lemma: Tensor) -> list[Tensor]:
    """For each mention, the mean direction of all mentions of its lemma. One mention alone is a noisy sample."""
    return [torch.nn.functional.normalize(scatter(each, lemma, reduce="mean"), dim=1)[lemma] for each in tables]


def shared_places(lemma: Tensor, place: Tensor, pairs: Tensor) -> Tensor:
    """``[P]``: the cosine of the places that hold two lemmas. Words that often share a sentence name two events."""
    places = normalize(_table(lemma, place).sign())
    one, other = lemma[pairs].T.numpy()
    if not len(pairs):
        return torch.empty(0)
    return torch.from_numpy(sparse.csr_array(places @ places.T)[one, other] * (one != other))


def word_counts(lemma: Tensor, owner: Tensor, same_story: Tensor) -> Tensor:
    """``[n, COUNTS]``: a lemma's uses in the mention's story, the same for each document, and in its own document."""
    uses = torch.from_numpy(_table(lemma, owner, len(same_story)).toarray())
    weights = same_story.clamp(min=0) ** 2
    in_story = (uses @ weights)[lemma, owner]
    return torch.stack(
        [in_story.log1p() / 2, (in_story / weights.sum(1)[owner].clamp(min=1)).tanh(), uses[lemma, owner].log() / 2],
        dim=1,
    )


def behind_the_best(likeness: Tensor, pairs: Tensor, place: Tensor) -> Tensor:
    """``[P, 2]``: how far a pair falls short of each mention's likeliest candidate in the other's place."""
    rivals = (pairs * (int(place.max()) + 1) + place[pairs.flip(1)]).unique(return_inverse=True)[1]
    both = likeness.unsqueeze(1).expand(-1, 2)
    return scatter(both.flatten(), rivals.flatten(), reduce="max")[rivals] - both


def _table(lemma: Tensor, place: Tensor, places: int | None = None) -> sparse.csr_matrix:
    shape = (int(lemma.max()) + 1, places or int(place.max()) + 1)
    return sparse.csr_matrix((np.ones(len(lemma), np.float32), (lemma.numpy(), place.numpy())), shape)
