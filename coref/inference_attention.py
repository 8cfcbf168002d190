"""Attention from a mention to inferences (section 3.2)."""

import torch
from torch import Tensor, nn


class InferenceAttention(nn.Module):
    """One head, for before and for after. A mention with no inferences on a side gets a zero vector."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        # The product of the query and key matrices: it leaves the many inferences unprojected.
        self.query = nn.Linear(channels, 2 * channels, bias=False)

    def forward(self, mentions: Tensor, inferences: Tensor, present: Tensor, asking: Tensor, asked: Tensor) -> Tensor:
        """``[Q, 2, k]``: the weights that each ``asking`` mention gives to the inferences of its ``asked`` one.

        Args:
            mentions: ``[M, D]``.
            inferences: ``[M, 2, k, D]``, with ``present`` ``[M, 2, k]``.
        """
        queries = self.query(mentions).unflatten(1, (2, -1)) * mentions.size(1) ** -0.5
        if asking is asked:
            scores = torch.einsum("msd,mskd->msk", queries, inferences)[asking]
        else:
            scores = torch.einsum("qsd,mskd->qmsk", queries, inferences)[asking, asked]
        return scores.masked_fill(~present[asked], -1e4).softmax(2) * present[asked]
