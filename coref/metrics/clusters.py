"""Coreference metrics over clusters of mentions, from the table of their overlaps."""

import logging
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import comb
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from eig.evaluation.counts import ratio, scores

logger = logging.getLogger(__name__)

Clusters = Sequence[Sequence[Hashable]]
CONLL_METRICS = ("muc", "bcub", "ceafe")


class _Table(NamedTuple):
    """The cells of a contingency table that are not zero, and the full sizes of its rows' and columns' clusters."""

    rows: np.ndarray
    columns: np.ndarray
    shared: np.ndarray
    row_sizes: np.ndarray
    column_sizes: np.ndarray

    def transposed(self) -> "_Table":
        return _Table(self.columns, self.rows, self.shared, self.column_sizes, self.row_sizes)


def _muc(table: _Table) -> tuple[float, float]:
    return (table.shared - 1).sum(), (table.row_sizes - 1).sum()


def _bcub(table: _Table) -> tuple[float, float]:
    return (table.shared**2 / table.row_sizes[table.rows]).sum(), table.row_sizes.sum()


def _ceafe(table: _Table) -> tuple[float, float]:
    likeness = 2 * table.shared / (table.row_sizes[table.rows] + table.column_sizes[table.columns])
    size = len(table.row_sizes) + len(table.column_sizes)
    overlaps = sparse.coo_array((likeness, (table.rows, table.columns + len(table.row_sizes))), (size, size))
    component = connected_components(overlaps, directed=False)[1][table.rows]
    order, total = component.argsort(), 0.0
    # Clusters that share nothing cannot compete, so each connected part is its own small assignment.
    for cells in np.split(order, np.flatnonzero(np.diff(component[order])) + 1) if len(order) else ():
        rows, columns = (np.unique(ends[cells], return_inverse=True)[1] for ends in (table.rows, table.columns))
        part = np.zeros((rows.max() + 1, columns.max() + 1))
        part[rows, columns] = likeness[cells]
        total += part[linear_sum_assignment(part, maximize=True)].sum()
    return total, len(table.row_sizes)


def _lea(table: _Table) -> tuple[float, float]:
    """A singleton's one link is to itself, and is found only by another singleton."""
    cells = zip(table.shared, table.row_sizes[table.rows], table.column_sizes[table.columns], strict=True)
    found = sum(size * comb(shared, 2) / comb(size, 2) if size > 1 else other == 1 for shared, size, other in cells)
    return found, table.row_sizes.sum()


_RECALLS: dict[str, Callable[[_Table], tuple[float, float]]] = {
    "muc": _muc,
    "bcub": _bcub,
    "ceafe": _ceafe,
    "lea": _lea,
}


def _cleaned(clusters: Clusters, side: str, keep_singletons: bool) -> list[list[Hashable]]:
    """A repeated mention stays in its first cluster, as in the CoNLL reference scorer."""
    seen: set[Hashable] = set()
    cleaned = []
    for cluster in clusters:
        cleaned.append([mention for mention in dict.fromkeys(cluster) if mention not in seen])
        seen.update(cluster)
    if repeats := sum(map(len, clusters)) - len(seen):
        logger.warning("%d repeated mentions in the %s count only in their first cluster", repeats, side)
    return [cluster for cluster in cleaned if len(cluster) > (0 if keep_singletons else 1)]


def _table(gold: Clusters, output: Clusters) -> _Table:
    column = {mention: at for at, cluster in enumerate(output) for mention in cluster}
    cells = [(at, column[mention]) for at, cluster in enumerate(gold) for mention in cluster if mention in column]
    distinct, shared = np.unique(np.array(cells, dtype=int).reshape(-1, 2), axis=0, return_counts=True)
    gold_sizes, output_sizes = (np.array([len(each) for each in side], dtype=int) for side in (gold, output))
    return _Table(distinct[:, 0], distinct[:, 1], shared, gold_sizes, output_sizes)


def score_clusters(
    parts: Iterable[tuple[Clusters, Clusters]], *, keep_singletons: bool, average: bool = False
) -> dict[str, Any]:
    """Scores for (gold, output) parts: from pooled counts, or with ``average`` the mean of each part's scores."""
    tables = [
        _table(_cleaned(gold, "gold", keep_singletons), _cleaned(output, "output", keep_singletons))
        for gold, output in parts
    ]
    result: dict[str, Any] = {}
    for name, recall in _RECALLS.items():
        counts = np.array([[*recall(table.transposed()), *recall(table)] for table in tables], dtype=float)
        rows = counts.tolist() if average else [counts.sum(0).tolist()]
        each = [scores(ratio(*row[:2]), ratio(*row[2:])) for row in rows]
        result[name] = {key: fmean(part[key] for part in each) for key in each[0]}
    return result | {"conll_f1": fmean(result[name]["f1"] for name in CONLL_METRICS)}
