"""Typed-edge attention as one differentiable operation, on the kernels that suit the device."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from eig.nn.kernels import native, portable
from eig.nn.kernels.plan import Plan, plan_tensors

WITH_TRITON = find_spec("triton") is not None
WITH_NATIVE = native.LIBRARY is not None
NATIVE_EDGES = 2**18  # past this many listed edges, PyTorch's sparse products use the cache better


def attend(qkv: Tensor, gamma: Tensor, plan: Plan) -> Tensor:
    """``[N, 3, H, D]`` queries, keys and values, and a weight for each edge type, to ``[N, H, D]``."""
    if qkv.dtype != torch.float64 and WITH_TRITON and qkv.is_cuda:
        kernels, prepared = "fused", qkv.contiguous()
    elif qkv.dtype != torch.float64 and WITH_NATIVE and qkv.is_cpu and plan.source.numel() < NATIVE_EDGES:
        kernels, prepared = "native", native.prepare(qkv)
    else:
        kernels, prepared = "portable", portable.prepare(qkv)
    gamma = gamma.to(torch.promote_types(prepared.dtype, torch.float32))
    return _Attention.apply(prepared, gamma, kernels, plan.buckets, plan.clique_type, plan_tensors(plan)).to(qkv.dtype)


@cache
def _module(kernels: str) -> Any:
    """By name, so that Triton is imported only when it is used."""
    return import_module(f"eig.nn.kernels.{kernels}")


def _forward(
    qkv: Tensor, gamma: Tensor, kernels: str, buckets: list[int], clique_type: int, indices: list[Tensor]
) -> tuple[Tensor, Tensor]:
    with _without_autocast(qkv):
        return _module(kernels).forward(qkv, gamma, Plan._make([*indices, buckets, clique_type]))


def _backward(
    qkv: Tensor,
    gamma: Tensor,
    kernels: str,
    buckets: list[int],
    clique_type: int,
    indices: list[Tensor],
    out: Tensor,
    lse: Tensor,
    grad: Tensor,
) -> tuple[Tensor, Tensor]:
    plan = Plan._make([*indices, buckets, clique_type])
    with _without_autocast(qkv):
        grad_qkv, grad_gamma = _module(kernels).backward(qkv, gamma, plan, out, lse, grad)
    if buckets:
        # Adding one number to every weight changes no softmax, so the weights' gradients sum to zero.
        grad_gamma[clique_type].sub_(grad_gamma.sum())
    return grad_qkv, grad_gamma


def _without_autocast(tensor: Tensor) -> AbstractContextManager[object]:
    active = not tensor.is_meta and torch.is_autocast_enabled(tensor.device.type)
    return torch.autocast(tensor.device.type, enabled=False) if active else nullcontext()


# The compiler sees each pass as one opaque operation. Eager calls skip the dispatcher, which costs more than
# a small graph's kernels.
_forward_op = torch.library.custom_op("eig::attention_forward", _forward, mutates_args=())
_backward_op = torch.library.custom_op("eig::attention_backward", _backward, mutates_args=())


@_forward_op.register_fake
def _(qkv: Tensor, gamma: Tensor, kernels: str, *_: Any) -> tuple[Tensor, Tensor]:
    nodes, heads = (qkv.size(2), qkv.size(1)) if kernels == "portable" else (qkv.size(0), qkv.size(2))
    return qkv.new_empty(nodes, heads, qkv.size(3)), gamma.new_empty(heads, nodes)


@_backward_op.register_fake
def _(qkv: Tensor, gamma: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return torch.empty_like(qkv), torch.empty_like(gamma)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        qkv: Tensor,
        gamma: Tensor,
        kernels: str,
        buckets: list[int],
        clique_type: int,
        indices: list[Tensor],
    ) -> Tensor:
        run = _forward_op if torch.compiler.is_compiling() else _forward
        out, lse = run(qkv, gamma, kernels, buckets, clique_type, indices)
        ctx.options = (kernels, buckets, clique_type)
        ctx.save_for_backward(qkv, gamma, out, lse, *indices)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        qkv, gamma, out, lse, *indices = ctx.saved_tensors
        kernels, buckets, clique_type = ctx.options
        run = _backward_op if torch.compiler.is_compiling() else _backward
        grad_qkv, grad_gamma = run(qkv, gamma, kernels, buckets, clique_type, indices, out, lse, grad)
        return grad_qkv, grad_gamma, None, None, None, None
