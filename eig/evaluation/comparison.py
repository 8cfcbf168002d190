"""Settings compared over seeds and over documents."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np
from scipy import stats


def interval(values: Sequence[float]) -> float:
    """Half the width of Student's 95% confidence interval for the mean."""
    return float(stats.t.ppf(0.975, len(values) - 1)) * stdev(values) / len(values) ** 0.5


def paired_bootstrap(first: np.ndarray, second: np.ndarray, samples: int = 10_000) -> dict[str, float]:
    """The gain in pooled F1 from ``first`` to ``second``, and its 95% interval when documents are drawn again.

    Each is ``[seeds, documents, 3]``: correct, predicted and gold links. F1 is averaged over the seeds.
    """
    count = first.shape[1]
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), samples)
    weights = np.vstack([np.ones(count), draws])

    def f1(counts: np.ndarray) -> np.ndarray:
        correct, predicted, gold = (weights @ counts).T
        return (2 * correct / np.maximum(predicted + gold, 1)).mean(1)

    gains = f1(second) - f1(first)
    low, high = np.quantile(gains[1:], [0.025, 0.975])
    return {"gain": float(gains[0]), "low": float(low), "high": float(high)}


def mean_edge_weights(runs: Sequence[Mapping[str, Any]]) -> dict[str, list[float]]:
    """Each edge type's weight in each layer, averaged over the runs that have that layer."""
    found: dict[str, dict[int, list[float]]] = {}
    for run in runs:
        for name, weights in run["edge_weights"].items():
            for layer, weight in enumerate(weights):
                found.setdefault(name, {}).setdefault(layer, []).append(weight)
    return {name: [fmean(each) for each in layers.values()] for name, layers in found.items()}


def summarise(runs: Mapping[str, Sequence[Mapping[str, Any]]]) -> list[dict[str, Any]]:
    """A row for each setting's metrics. Its difference from the first setting is paired by seed."""
    scores = {
        name: [run["all"]["f1"] if "all" in run else run["pooled"]["conll_f1"] for run in own]
        for name, own in runs.items()
    }
    rows = []
    for name, own in scores.items():
        gains = [score - first for score, first in zip(own, next(iter(scores.values())), strict=True)]
        rows.append(
            {
                "edges": name,
                "scores": own,
                "f1": fmean(own),
                "interval": interval(own),
                "gain": fmean(gains),
                "gain_interval": interval(gains),
                "gold_inputs": runs[name][0]["gold_inputs"],
                "edge_weights": mean_edge_weights(runs[name]),
            }
        )
    return rows
