"""The nodes of a graph, before it has edges."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from eig.document import Document


@dataclass(frozen=True)
class Nodes:
    """
    Attributes:
        documents: Without their target labels. Their events, in order, are the event nodes.
        pairs: ``[P, 2]``, the events of each pair node.
        central: ``[n]``, the annotated central events, which only split the stored E2.
    """

    documents: list[Document]
    pairs: Tensor
    central: Tensor


def first_alike(keys: Iterable[Hashable | None]) -> Tensor:
    """For each item, the position of the first with an equal key. ``None`` equals nothing."""
    firsts: dict[Hashable, int] = {}
    found = [place if key is None else firsts.setdefault(key, place) for place, key in enumerate(keys)]
    return torch.tensor(found, dtype=torch.long)
