"""What the training loop asks of whatever it trains."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from eig.settings import Settings

Item = TypeVar("Item")
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class FitConfig(Settings):
    epochs: PositiveInt = 10
    patience: PositiveInt = 3
    keep: Literal["best", "last"] = "best"
    batch_size: PositiveInt = 1
    learning_rate: PositiveFloat = 1e-3
    edge_weight_rate: PositiveFloat = 1
    weight_decay: float = Field(default=0.01, ge=0)
    warmup: float = Field(default=0.08, ge=0, lt=1)
    decay: bool = True
    clip: float = Field(default=1.0, ge=0)
    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["32-true", "bf16-mixed"] = "32-true"


class Task(nn.Module, ABC):
    """A model with its data. Its parameters that require gradients are trained."""

    @abstractmethod
    def batches(self, size: int, shuffler: random.Random) -> Sequence[Any]:
        """One epoch's batches, as positions or the like. Every epoch has equally many."""

    @abstractmethod
    def loss(self, batch: Any) -> Tensor: ...

    @abstractmethod
    def dev_score(self) -> float:
        """Higher is better."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def chunked(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def shuffled_batches(count: int, size: int, shuffler: random.Random) -> list[Sequence[int]]:
    return chunked(shuffler.sample(range(count), count), size)
