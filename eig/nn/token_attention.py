"""The encoder's own attention between nearby tokens, which carries much of a sentence's syntax."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch_geometric.utils import cumsum

REACH = 48  # tokens on each side
FLOOR, STEPS = 1e-4, 25  # a byte holds the logarithm of a weight above FLOOR, in steps of 1 / STEPS


class TokenAttention(NamedTuple):
    """
    Attributes:
        levels: ``[K, heads]`` bytes: token by token, its weight on each token that it reaches.
        reach: ``[T, 2]``, how many tokens each one reaches on its left and on its right.
    """

    levels: Tensor
    reach: Tensor

    @classmethod
    def of(cls, weights: Tensor, rows: slice) -> Self:
        """From ``[heads, n, n]``, for the attending tokens ``rows``."""
        every = torch.arange(weights.size(1), device=weights.device)
        own = every[rows]
        near = weights.detach()[:, rows].permute(1, 2, 0)[(own.unsqueeze(1) - every).abs() <= REACH]
        levels = (near.float() + FLOOR).log_().sub_(math.log(FLOOR)).mul_(STEPS).round_().byte()
        return cls(levels, torch.stack([own, len(every) - 1 - own], dim=1).clamp(max=REACH))

    @classmethod
    def joined(cls, parts: Sequence[Self | None]) -> Self | None:
        whole = [part for part in parts if part is not None]
        return cls(*map(torch.cat, zip(*whole, strict=True))) if whole else None

    def to(self, device: torch.device | str) -> Self:
        return type(self)(self.levels.to(device), self.reach.to(device))

    def between(self, source: Tensor, target: Tensor) -> Tensor:
        """``[..., heads]``: the level of each source token's attention to its target; 0 if out of reach."""
        left, right = self.reach[source].unbind(-1)
        offset = target - source
        reached = (-left <= offset) & (offset <= right)
        rows = cumsum(self.reach.sum(1) + 1)[source] + left + offset * reached
        return self.levels[rows] * reached.unsqueeze(-1)
