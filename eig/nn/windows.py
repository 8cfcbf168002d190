"""Sequences of any length, cut to an encoder's size and batched."""

from collections.abc import Iterator, Sequence
from itertools import pairwise


def window_starts(length: int, size: int, step: int) -> list[int]:
    """Windows of ``size`` that cover ``length`` items; the last one ends with the last item."""
    last = max(length - size, 0)
    return [*range(0, last, min(step, size)), last]


def central_rows(starts: Sequence[int], size: int) -> list[slice]:
    """For each window, the items that are nearer its middle than any other window's, counted from its start."""
    borders = [0, *((one + other + size) // 2 for one, other in pairwise(starts)), starts[-1] + size]
    return [slice(first - start, stop - start) for start, (first, stop) in zip(starts, pairwise(borders), strict=True)]


def batches_by_length(lengths: Sequence[int], budget: int, slack: float = 1.25) -> Iterator[list[int]]:
    """Positions in batches of about ``budget`` padded items, none padded by more than ``slack`` times."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[position]
        if batch and (length * (len(batch) + 1) > budget or length > slack * lengths[batch[0]] + 4):
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def runs(sizes: Sequence[int], budget: int) -> list[slice]:
    """Consecutive items, as many at a time as fit in ``budget``, and at least one."""
    starts: list[int] = []
    total = 0
    for position, size in enumerate(sizes):
        if not starts or total + size > budget:
            starts.append(position)
            total = 0
        total += size
    return [slice(*ends) for ends in pairwise([*starts, len(sizes)])]
