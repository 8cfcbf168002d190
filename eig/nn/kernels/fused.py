"""The sparse and structured back ends on a GPU: two Triton launches each way.

Queries, keys and values are ``[N, 3, H, D]``. The clique kernels write a partial result for each place in
``plan.members``; the edge kernels add a node's two to their own, so nothing is added atomically.
"""

import torch
import triton
from torch import Tensor

from eig.nn.kernels import triton_cliques, triton_edges
from eig.nn.kernels.plan import Plan

CLIQUE_DEPTH = 64  # the channels that a clique program holds at once


def forward(qkv: Tensor, gamma: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    nodes, _, heads, depth = qkv.shape
    out, lse = qkv.new_empty(nodes, heads, depth), gamma.new_empty(heads, nodes)
    part, part_lse = out, lse
    with torch.cuda.device_of(qkv):
        if plan.buckets:
            part, part_lse = (
                qkv.new_empty(len(plan.members), heads, depth),
                gamma.new_empty(len(plan.members), heads),
            )
            grid, options = _clique_launch(qkv, plan)
            triton_cliques.forward[grid](
                qkv, plan.members, plan.clique_start, plan.clique_size, part, part_lse, **options
            )
        triton_edges.forward[nodes, heads](
            qkv, gamma, plan.row_ptr, plan.source, plan.edge_type, plan.slots, part, part_lse, out, lse,
            plan.clique_type, **_edge_options(qkv, plan),
        )  # fmt: skip
    return out, lse


def backward(qkv: Tensor, gamma: Tensor, plan: Plan, out: Tensor, lse: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    nodes, _, heads, depth = qkv.shape
    grad = grad.contiguous()
    delta = (out.float() * grad).sum(2)
    part = grad_qkv = torch.empty_like(qkv)
    types = triton.next_power_of_2(len(gamma))
    grad_gamma = gamma.new_empty(nodes * heads, types)
    with torch.cuda.device_of(qkv):
        if plan.buckets:
            part = qkv.new_empty(len(plan.members), 3, heads, depth)
            grid, options = _clique_launch(qkv, plan)
            triton_cliques.backward[grid](
                qkv, gamma, plan.members, plan.clique_start, plan.clique_size, lse, grad, delta, part,
                plan.clique_type, nodes, **options,
            )  # fmt: skip
        triton_edges.backward[nodes, heads](
            qkv, gamma, plan.row_ptr, plan.source, plan.target, plan.edge_type, plan.col_ptr, plan.by_source,
            plan.slots, lse, grad, delta, part, grad_qkv, grad_gamma, TYPES=types, **_edge_options(qkv, plan),
        )  # fmt: skip
    return grad_qkv, grad_gamma[:, : len(gamma)].sum(0)


def _clique_launch(qkv: Tensor, plan: Plan) -> tuple[tuple[int, int, int], dict[str, object]]:
    _, _, heads, depth = qkv.shape
    widest = plan.buckets[1]
    block = 32 if widest <= 32 or qkv.dtype == torch.float32 else 64
    chunk = min(CLIQUE_DEPTH, max(16, triton.next_power_of_2(depth)))
    precision = "tf32x3" if torch.get_float32_matmul_precision() == "highest" else "tf32"
    grid = (len(plan.clique_size), triton.cdiv(widest, block), heads * triton.cdiv(depth, chunk))
    return grid, {
        "H": heads,
        "D": depth,
        "BLOCK": block,
        "CHUNK": chunk,
        "PRECISION": precision,
        "num_stages": 1,
    }


def _edge_options(qkv: Tensor, plan: Plan) -> dict[str, object]:
    nodes, _, heads, depth = qkv.shape
    padded = triton.next_power_of_2(depth)
    block = 4 if len(plan.source) < 8 * nodes else min(16, max(2, 1024 // padded))
    return {
        "H": heads,
        "D": depth,
        "PADDED": padded,
        "BLOCK": block,
        "CLIQUES": bool(plan.buckets),
        "num_warps": 1,
    }
