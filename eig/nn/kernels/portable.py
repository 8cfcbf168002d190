"""The sparse and structured back ends in PyTorch's own operations, in at least single precision."""

import torch
from torch import Tensor

from eig.nn.kernels import cliques, csr
from eig.nn.kernels.plan import Plan


def prepare(qkv: Tensor) -> Tensor:
    """``[N, 3, H, D]`` in the layout that the kernels read: each head's rows together."""
    return qkv.permute(1, 2, 0, 3).to(torch.promote_types(qkv.dtype, torch.float32)).contiguous()


def forward(qkv: Tensor, gamma: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    out, lse = csr.forward(qkv, gamma, plan)
    if plan.buckets:
        lse = cliques.forward(qkv, gamma, plan, out, lse)
    return out.transpose(0, 1).contiguous(), lse


def backward(qkv: Tensor, gamma: Tensor, plan: Plan, out: Tensor, lse: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    delta = torch.linalg.vecdot(out, grad).T.contiguous()
    grad = grad.transpose(0, 1).contiguous()
    grad_qkv, grad_gamma = csr.backward(qkv, gamma, plan, lse, grad, delta)
    if plan.buckets:
        cliques.backward(qkv, gamma, plan, lse, grad, delta, grad_qkv)
    return grad_qkv, grad_gamma
