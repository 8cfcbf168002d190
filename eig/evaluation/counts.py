"""Precision, recall and F1."""

from collections.abc import Hashable, Set
from dataclasses import dataclass


def scores(precision: float, recall: float) -> dict[str, float]:
    return {"precision": precision, "recall": recall, "f1": ratio(2 * precision * recall, precision + recall)}


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, gold: Set[Hashable], predicted: Set[Hashable]) -> "Counts":
        return cls(len(gold & predicted), len(predicted), len(gold))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold)

    def scores(self) -> dict[str, float]:
        return scores(ratio(self.correct, self.predicted), ratio(self.correct, self.gold))
