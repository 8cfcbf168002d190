"""Average-linkage clustering over the pairs that were scored."""

import heapq
from collections.abc import Hashable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple


class Merge(NamedTuple):
    similarity: float
    kept: int
    absorbed: int


def average_linkage(
    size: int,
    pairs: Iterable[Sequence[int]],
    similarities: Iterable[float],
    floor: float,
    *,
    expected: int | None = None,
    known: Sequence[Hashable | None] | None = None,
    capacity: tuple[Sequence[float], float] | None = None,
) -> list[Merge]:
    """The merges, in order, until the best mean similarity is under ``floor``. A pair without a score has 0.

    Args:
        expected: Between two large clusters retrieval scores only some pairs, so the mean is taken over
            those, but over at least this many.
        known: Items with equal labels start together, and two labels never merge.
        capacity: Each item's bulk, and the most that a cluster may have.
    """
    labels = list(known or [None] * size)
    first: dict[Hashable, int] = {}
    root = [item if label is None else first.setdefault(label, item) for item, label in enumerate(labels)]
    merges = [Merge(float("inf"), own, item) for item, own in enumerate(root) if own != item]
    sizes = [0] * size
    bulks, most = [0.0] * size, capacity[1] if capacity else 0
    for item, own in enumerate(root):
        sizes[own] += 1
        bulks[own] += capacity[0][item] if capacity else 0
    # For two clusters, one list that both hold: the sum of their pairs' similarities, and their number.
    links: list[dict[int, list[float]]] = [{} for _ in range(size)]

    def add(one: int, other: int, total: float, count: float) -> None:
        cell = links[other][one] = links[one].setdefault(other, [0, 0])
        cell[0] += total
        cell[1] += count

    def mean(one: int, other: int) -> float:
        total, count = links[one][other]
        possible = sizes[one] * sizes[other]
        return total / max(count, min(possible, expected or possible))

    for (one, other), similarity in zip(pairs, similarities, strict=True):
        if root[one] != root[other]:
            add(root[one], root[other], similarity, 1)
    heap = [
        (-m, one, other)
        for one in range(size)
        for other in links[one]
        if one < other and (m := mean(one, other)) >= floor
    ]
    heapq.heapify(heap)
    while heap:
        negated, one, other = heapq.heappop(heap)
        if other not in links[one] or -negated != mean(one, other):
            continue  # an entry from before a merge
        if (labels[one] is not None and labels[other] is not None) or bulks[one] + bulks[other] > most:
            continue
        merges.append(Merge(-negated, one, other))
        # Once a cluster has `expected` items, its size no longer enters a mean, so only absorbed links change.
        changed = links[other] if expected and sizes[one] >= expected else links[one]
        sizes[one] += sizes[other]
        bulks[one] += bulks[other]
        labels[one] = labels[other] if labels[one] is None else labels[one]
        absorbed, links[other] = links[other], {}
        for neighbour, cell in absorbed.items():
            del links[neighbour][other]
            if neighbour != one:
                add(one, neighbour, *cell)
        for neighbour in changed:
            if neighbour != one and (similarity := mean(one, neighbour)) >= floor:
                heapq.heappush(heap, (-similarity, min(one, neighbour), max(one, neighbour)))
    return merges


def cut(size: int, merges: Iterable[Merge], threshold: float) -> list[int]:
    """Each item's cluster, named by one of its items, when merging stops at ``threshold``."""
    cluster = list(range(size))
    for merge in reversed(list(takewhile(lambda merge: merge.similarity >= threshold, merges))):
        cluster[merge.absorbed] = cluster[merge.kept]
    return cluster
