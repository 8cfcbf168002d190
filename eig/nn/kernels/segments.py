"""Reductions over runs of a vector, by torch-scatter where it is installed."""

import torch
from torch import Tensor
from torch_geometric import typing as pyg

from eig.nn.kernels.plan import FLOOR


def segment_reduce(values: Tensor, ptr: Tensor, reduce: str) -> Tensor:
    """The ``"sum"`` or ``"max"`` of each run. An empty run's maximum is not defined."""
    if pyg.WITH_TORCH_SCATTER and not values.is_meta:
        return pyg.torch_scatter.segment_csr(values, ptr, reduce=reduce)
    return torch.segment_reduce(values, reduce, offsets=ptr, unsafe=True)


def segment_softmax(scores: Tensor, ptr: Tensor, index: Tensor) -> tuple[Tensor, Tensor]:
    """Each run's softmax, in place, and its log-sum-exp, which is ``FLOOR`` for an empty run."""
    peak = segment_reduce(scores, ptr, "max")
    total = segment_reduce(scores.sub_(peak.index_select(0, index)).exp_(), ptr, "sum")
    return scores.div_(total.index_select(0, index)), torch.where(total == 0, FLOOR, total.log() + peak)
