"""Losses."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy


def focal_loss(logits: Tensor, classes: Tensor, beta: float, tau: float) -> Tensor:
    """CHEER's equation 13, summed. Class 0 has the weight ``1 - beta``, and every other ``beta``."""
    surprise = cross_entropy(logits.float(), classes, reduction="none")
    doubt = (1 - (-surprise).exp()).clamp(min=1e-12)  # a power below 1 has no gradient at 0
    return (torch.where(classes > 0, beta, 1 - beta) * doubt**tau * surprise).sum()
