"""Attention within cliques, as batched dense products with no edge list.

Work goes in chunks that fit the processor's cache, and the backward pass computes the weights again, so memory
follows the number of nodes and not of edges. Queries, keys and values are ``[3, H, N, D]``.
"""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from eig.nn.kernels.plan import FLOOR, Plan

CHUNK_ELEMENTS = 2**19


class _Chunk(NamedTuple):
    rows: Tensor  # [3, H * B * m]: the members' rows of qkv, seen as a table of D columns
    real: Tensor | None  # [H * B, m]: which members are no padding
    width: int

    def gather(self, table: Tensor) -> Tensor:
        """``[H, N, ...]`` to ``[H * B, m, -1]``."""
        found = table.flatten(0, 1).index_select(0, self.rows[0])
        return found.view(len(found) // self.width, self.width, -1)

    def gather_qkv(self, qkv: Tensor) -> Tensor:
        return qkv.flatten(0, 2).index_select(0, self.rows.flatten()).view(3, -1, self.width, qkv.size(3))

    def scores(self, query: Tensor, key: Tensor, start: Tensor | None = None) -> Tensor:
        scale = query.size(2) ** -0.5
        if self.real is not None:
            blocked = torch.where(self.real, query.new_zeros(()), FLOOR).unsqueeze(1)
            start = blocked if start is None else start + blocked
        if start is None:
            scores = torch.baddbmm(query.new_empty(()), query, key.mT, beta=0, alpha=scale)
        else:
            scores = torch.baddbmm(start, query, key.mT, alpha=scale)
        scores.diagonal(dim1=1, dim2=2).fill_(FLOOR)  # a pair is not its own neighbour
        return scores


def _chunks(qkv: Tensor, plan: Plan) -> Iterator[_Chunk]:
    _, heads, nodes, depth = qkv.shape
    tables = torch.arange(0, 3 * heads * nodes, nodes, device=qkv.device).view(3, heads, 1)
    start = 0
    for count, width, padded in zip(*[iter(plan.buckets)] * 3, strict=True):
        step = max(1, CHUNK_ELEMENTS // (heads * width * max(width, depth)))
        for members in plan.members[start : start + count * width].split(step * width):
            real = (members >= 0).view(-1, width).repeat(heads, 1) if padded else None
            yield _Chunk((tables + members.clamp(min=0)).view(3, -1), real, width)
        start += count * width


def forward(qkv: Tensor, gamma: Tensor, plan: Plan, out: Tensor, lse: Tensor) -> Tensor:
    """Merge the cliques into the listed edges' ``out``, in place, and return the joint log-sum-exp."""
    parts = []
    for chunk in _chunks(qkv, plan):
        query, key, value = chunk.gather_qkv(qkv)
        scores = chunk.scores(query, key)
        peak = scores.amax(2, keepdim=True)
        weights = scores.sub_(peak).exp_()
        peak += gamma[plan.clique_type]
        if chunk.real is not None:
            peak.masked_fill_(~chunk.real.unsqueeze(2), -torch.inf)
        parts.append((chunk.rows[0], peak.flatten(), weights.sum(2).flatten(), torch.bmm(weights, value)))

    rows, peaks, sums = (torch.cat([part[column] for part in parts]) for column in range(3))
    top = lse.flatten().scatter_reduce(0, rows, peaks, "amax")
    total = (lse.flatten() - top).exp_().scatter_add_(0, rows, (peaks - top[rows]).exp_() * sums)
    joint = top + total.log()
    out *= (lse - joint.view_as(lse)).exp_().unsqueeze(2)
    for rows, peak, _, mixed in parts:
        share = (peak - joint.index_select(0, rows)).exp_().unsqueeze(1)
        out.flatten(0, 1).index_add_(0, rows, mixed.flatten(0, 1).mul_(share))
    return joint.view_as(lse)


def backward(
    qkv: Tensor, gamma: Tensor, plan: Plan, lse: Tensor, grad: Tensor, delta: Tensor, grad_qkv: Tensor
) -> None:
    """Add the cliques' share of the gradient to ``grad_qkv``."""
    scale = qkv.size(3) ** -0.5
    shift, centre = gamma[plan.clique_type] - lse, delta.neg()
    for chunk in _chunks(qkv, plan):
        gathered = chunk.gather_qkv(qkv)
        query, key, value = gathered
        start, grad_out = chunk.gather(shift), chunk.gather(grad)
        if chunk.real is not None:
            start.masked_fill_(~chunk.real.unsqueeze(2), FLOOR)
        weights = chunk.scores(query, key, start).exp_()
        grad_scores = torch.baddbmm(chunk.gather(centre), grad_out, value.mT, beta=scale, alpha=scale).mul_(weights)
        grads = torch.empty_like(gathered)
        torch.bmm(grad_scores, key, out=grads[0])
        torch.bmm(grad_scores.mT, query, out=grads[1])
        torch.bmm(weights.mT, grad_out, out=grads[2])
        grad_qkv.flatten(0, 2).index_add_(0, chunk.rows.flatten(), grads.flatten(0, 2))
