"""Attention over listed edges: a sampled product, a segment softmax and a sparse product for each head.

No tensor has a row of channels for each edge. Queries, keys and values are ``[3, H, N, D]``.
"""

import warnings

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from eig.nn.kernels.plan import Plan
from eig.nn.kernels.segments import segment_softmax

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)", module=__name__)


def forward(qkv: Tensor, gamma: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    """The output ``[H, N, D]`` and log-sum-exp ``[H, N]`` of a softmax over the listed edges alone."""
    bias = gamma.index_select(0, plan.edge_type)
    outputs, totals = [], []
    for query, key, value in qkv.unbind(1):
        scores = _sampled_product(bias, query, key, plan, query.size(1) ** -0.5)
        weights, lse = segment_softmax(scores, plan.row_ptr, plan.target)
        outputs.append(_sparse_product(weights, plan.source, plan.row_ptr, value))
        totals.append(lse)
    return torch.stack(outputs), torch.stack(totals)


def backward(qkv: Tensor, gamma: Tensor, plan: Plan, lse: Tensor, grad: Tensor, delta: Tensor) -> tuple[Tensor, Tensor]:
    """The listed edges' share of the gradients of ``qkv`` and ``gamma``.

    ``lse`` and ``delta``, the product of the output with its gradient, are those of the whole softmax.
    """
    scale = qkv.size(3) ** -0.5
    bias = gamma.index_select(0, plan.edge_type)
    outgoing = plan.target.index_select(0, plan.by_source)
    grad_qkv, grad_bias = torch.empty_like(qkv), torch.zeros_like(bias)
    for head, (query, key, value) in enumerate(qkv.unbind(1)):
        shifted = bias - lse[head].index_select(0, plan.target)
        weights = _sampled_product(shifted, query, key, plan, scale).exp_()
        centre = delta[head].neg().index_select(0, plan.target)
        grad_scores = _sampled_product(centre, grad[head], value, plan, 1).mul_(weights)
        grad_bias += grad_scores
        grad_scores *= scale
        grad_qkv[0, head] = _sparse_product(grad_scores, plan.source, plan.row_ptr, key)
        grad_qkv[1, head] = _sparse_product(grad_scores.index_select(0, plan.by_source), outgoing, plan.col_ptr, query)
        grad_qkv[2, head] = _sparse_product(weights.index_select(0, plan.by_source), outgoing, plan.col_ptr, grad[head])
    # In double precision, since millions of terms go into one sum.
    grad_gamma = torch.zeros_like(gamma, dtype=torch.float64).scatter_add_(0, plan.edge_type, grad_bias.double())
    return grad_qkv, grad_gamma.to(gamma.dtype)


def _sampled_product(start: Tensor, rows: Tensor, columns: Tensor, plan: Plan, scale: float) -> Tensor:
    """``start + scale * rows[target] · columns[source]`` for each edge."""
    if start.is_meta or not len(start):
        return start.clone()
    if len(start) > len(rows) * len(columns):  # parallel edges, for which the matrix must have room
        columns = torch.nn.functional.pad(columns, (0, 0, 0, len(start) // len(rows)))
    pattern = torch.sparse_csr_tensor(
        plan.row_ptr, plan.source, start, (len(rows), len(columns)), check_invariants=False
    )
    return torch.sparse.sampled_addmm(pattern, rows, columns.T, alpha=scale).values()


def _sparse_product(weights: Tensor, index: Tensor, ptr: Tensor, table: Tensor) -> Tensor:
    return embedding_bag(index, table, ptr, mode="sum", per_sample_weights=weights, include_last_offset=True)
