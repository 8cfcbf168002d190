"""The kernels of `native.c`, where the installation had a compiler to build them. Inputs are ``[N, 3, H, D]``."""

import ctypes
import platform
from importlib.util import find_spec

import torch
from torch import Tensor

from eig.nn.kernels.plan import Plan, plan_tensors


def _load() -> ctypes.CDLL | None:
    built = find_spec("eig.nn.kernels._native")
    too_old = platform.machine() == "x86_64" and not torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if built is None or too_old:
        return None
    try:
        library = ctypes.CDLL(built.origin)
    except OSError:  # built on a system with other libraries
        return None
    library.scratch_size.restype = ctypes.c_int64
    return library


LIBRARY = _load()


def prepare(qkv: Tensor) -> Tensor:
    return qkv.float().contiguous()


def forward(qkv: Tensor, gamma: Tensor, plan: Plan) -> tuple[Tensor, Tensor]:
    nodes, _, heads, depth = qkv.shape
    out, lse = qkv.new_empty(nodes, heads, depth), qkv.new_empty(heads, nodes)
    slots = plan.members.numel()
    _call(
        "forward",
        qkv,
        gamma,
        plan,
        [qkv.new_empty(slots, heads, depth), qkv.new_empty(slots, heads), out, lse],
    )
    return out, lse


def backward(qkv: Tensor, gamma: Tensor, plan: Plan, out: Tensor, lse: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    grad_qkv, grad_gamma = torch.empty_like(qkv), qkv.new_zeros(qkv.size(0), gamma.numel())
    delta, locks = torch.empty_like(lse), torch.zeros_like(lse, dtype=torch.bool)
    _call(
        "backward",
        qkv,
        gamma,
        plan,
        [out, lse, grad.contiguous(), delta, locks, grad_qkv, grad_gamma],
        gamma.numel(),
    )
    return grad_qkv, grad_gamma.sum(0)


def _call(name: str, qkv: Tensor, gamma: Tensor, plan: Plan, tensors: list[Tensor], *numbers: int) -> None:
    assert LIBRARY
    inputs = [*plan_tensors(plan), qkv, gamma.contiguous()]
    if not (plan.source.is_cpu and plan.edge_type.is_cpu and gamma.is_cpu):
        raise ValueError("the Topology is not on the device of the nodes; move it with .to(device)")
    nodes, _, heads, depth = qkv.shape
    threads, widest = torch.get_num_threads(), plan.buckets[1] if plan.buckets else 0
    fields = [
        *map(Tensor.data_ptr, inputs),
        nodes,
        heads,
        depth,
        plan.clique_size.numel(),
        widest,
        plan.clique_type,
        threads,
    ]
    problem = (ctypes.c_int64 * len(fields))(*fields)
    scratch = qkv.new_zeros(threads * LIBRARY.scratch_size(problem))
    pointers = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (scratch, *tensors))
    getattr(LIBRARY, name)(problem, *pointers, *map(ctypes.c_int64, numbers))
