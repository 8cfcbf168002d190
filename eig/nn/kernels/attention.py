"""Typed-edge attention as one differentiable operation, on the kernels that suit the device."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from eig.nn.kernels import portable
from eig.nn.kernels.plan import Plan

WITH_TRITON = find_spec("triton") is not None


def attend(qkv: Tensor, gamma: Tensor, plan: Plan) -> Tensor:
    """``[N, 3, H, D]`` queries, keys and values, and a weight for each edge type, to ``[N, H, D]``."""
    fused = WITH_TRITON and qkv.is_cuda and qkv.dtype != torch.float64
    prepared = qkv.contiguous() if fused else portable.prepare(qkv)
    gamma = gamma.to(torch.promote_types(prepared.dtype, torch.float32))
    return _Attention.apply(prepared, gamma, fused, plan.buckets, plan.clique_type, *plan[:-2]).to(qkv.dtype)


def _kernels(fused: bool) -> Any:
    return import_module("eig.nn.kernels.fused") if fused else portable


def _forward(
    qkv: Tensor, gamma: Tensor, fused: bool, buckets: list[int], clique_type: int, indices: list[Tensor]
) -> tuple[Tensor, Tensor]:
    with _full_precision(qkv):
        return _kernels(fused).forward(qkv, gamma, Plan._make([*indices, buckets, clique_type]))


def _backward(
    qkv: Tensor,
    gamma: Tensor,
    fused: bool,
    buckets: list[int],
    clique_type: int,
    indices: list[Tensor],
    out: Tensor,
    lse: Tensor,
    grad: Tensor,
) -> tuple[Tensor, Tensor]:
    plan = Plan._make([*indices, buckets, clique_type])
    with _full_precision(qkv):
        grad_qkv, grad_gamma = _kernels(fused).backward(qkv, gamma, plan, out, lse, grad)
    if buckets:
        # Adding one number to every weight changes no softmax, so the weights' gradients sum to zero.
        grad_gamma[clique_type] -= grad_gamma.sum()
    return grad_qkv, grad_gamma


def _full_precision(tensor: Tensor) -> torch.autocast:
    return torch.autocast("cpu" if tensor.is_meta else tensor.device.type, enabled=False)


# The compiler sees each pass as one opaque operation. Eager calls skip the dispatcher, which costs more than
# a small graph's kernels.
_forward_op = torch.library.custom_op("eig::attention_forward", _forward, mutates_args=())
_backward_op = torch.library.custom_op("eig::attention_backward", _backward, mutates_args=())


@_forward_op.register_fake
def _(qkv: Tensor, gamma: Tensor, fused: bool, *_: Any) -> tuple[Tensor, Tensor]:
    nodes, heads = (qkv.size(0), qkv.size(2)) if fused else (qkv.size(2), qkv.size(1))
    return qkv.new_empty(nodes, heads, qkv.size(3)), gamma.new_empty(heads, nodes)


@_backward_op.register_fake
def _(qkv: Tensor, gamma: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return torch.empty_like(qkv), torch.empty_like(gamma)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, qkv: Tensor, gamma: Tensor, fused: bool, buckets: list[int], clique_type: int, *indices: Tensor) -> Tensor:
        run = _forward_op if torch.compiler.is_compiling() else _forward
        out, lse = run(qkv, gamma, fused, buckets, clique_type, list(indices))
        ctx.options = (fused, buckets, clique_type)
        ctx.save_for_backward(qkv, gamma, out, lse, *indices)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        qkv, gamma, out, lse, *indices = ctx.saved_tensors
        fused, buckets, clique_type = ctx.options
        run = _backward_op if torch.compiler.is_compiling() else _backward
        grads = run(qkv, gamma, fused, buckets, clique_type, indices, out, lse, grad)
        return *grads, *[None] * (3 + len(indices))
