"""From a model's logits to probabilities and a threshold, both chosen on dev."""

from typing import Self

import torch
from torch import Tensor

from eig.settings import Settings


class Calibration(Settings):
    """Platt scaling, as a slope and an intercept, for pairs within and across sentences."""

    within: tuple[float, float] = (1.0, 0.0)
    across: tuple[float, float] = (1.0, 0.0)
    threshold: float = 0.5

    def __call__(self, odds: Tensor, within: Tensor) -> Tensor:
        slope, intercept = odds.new_tensor([self.across, self.within])[within.long()].unbind(1)
        return (slope * odds + intercept).sigmoid()

    @classmethod
    def fit(cls, odds: Tensor, within: Tensor, causal: Tensor) -> Self:
        lines = cls(within=_platt(odds[within], causal[within]), across=_platt(odds[~within], causal[~within]))
        return lines.model_copy(update={"threshold": best_threshold(lines(odds, within), causal)[0]})


def best_threshold(scores: Tensor, positive: Tensor) -> tuple[float, float]:
    """The threshold with the best F1, halfway between two scores, and that F1."""
    if not positive.any():
        return 0.5, 0.0
    ordered, order = scores.sort(descending=True)
    following = torch.cat([ordered[1:], ordered.new_zeros(1)])
    f1 = 2 * positive[order].cumsum(0) / (torch.arange(1, len(scores) + 1) + positive.sum())
    best = (f1 * (following < ordered)).argmax()
    return float(ordered[best] + following[best]) / 2, float(f1[best])


def _platt(odds: Tensor, positive: Tensor) -> tuple[float, float]:
    from sklearn.linear_model import LogisticRegression  # slow to import, and only training needs it

    if positive.all() or not positive.any():
        return 1.0, 0.0
    line = LogisticRegression().fit(odds.unsqueeze(1).double().numpy(), positive.numpy())
    slope, intercept = float(line.coef_[0, 0]), float(line.intercept_[0])
    return (slope, intercept) if slope > 0 else (1.0, 0.0)
