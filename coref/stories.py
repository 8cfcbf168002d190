"""Signs that two documents of a group tell the same story, and not merely one of the same kind."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from coref.lexical import by_rarity, stems, vectors
from eig.document import Document

LEAD = 400  # characters that open a document
NEIGHBOURS = 7
TABLES = 10
SAME_STORY = 3  # the table that tells stories apart best


def story_tables(documents: Sequence[Document]) -> np.ndarray:
    """``[TABLES, n, n]``. What all documents share says little, so most tables are relative to the group."""
    views = [
        vectors(stems(each.text) for each in documents),
        vectors(stems(each.text, names=True) for each in documents),
        vectors(stems(each.text[:LEAD]) for each in documents),
    ]
    plain = [_products(view) for view in views]
    blend = np.mean(plain, axis=0)
    centred = _smoothed(_cosines(blend - blend.mean(0) - blend.mean(1, keepdims=True) + blend.mean()))
    rare = _smoothed(np.mean([_products(by_rarity(view)) for view in views], axis=0))
    size = np.full_like(blend, len(documents) ** -0.5)
    return np.stack([*plain, centred, rare, *_at_their_join(centred, blend), _at_their_join(rare, blend)[0], size])


def _products(rows: sparse.csr_matrix) -> np.ndarray:
    return (rows @ rows.T).toarray().astype(float)


def _cosines(products: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(products.diagonal().clip(1e-6))
    return products / lengths / lengths[:, None]


def _smoothed(likeness: np.ndarray) -> np.ndarray:
    """The cosines once each document is blended with its nearest."""
    nearest = likeness >= np.sort(likeness)[:, [-min(NEIGHBOURS, len(likeness))]]
    weights = nearest * np.sqrt(likeness.clip(0))
    weights += weights.T
    return _cosines(weights @ likeness @ weights)


def _at_their_join(likeness: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Where two documents' branches join: their likeness, their ``plain`` one, and its ratio to that within them."""
    tables = np.ones((3, *likeness.shape))
    branches = [[at] for at in range(len(likeness))]
    distances = squareform((1 - likeness).clip(0), checks=False)
    for one, other, distance, _ in linkage(distances, "average") if len(distances) else ():
        left, right = branches[int(one)], branches[int(other)]
        branches.append(left + right)
        across = plain[np.ix_(left, right)].mean()
        inside = np.concatenate([squareform(plain[np.ix_(side, side)], checks=False) for side in (left, right)])
        apartness = min(1, across / max(inside.mean(), 1e-6)) if len(inside) else 1
        for table, value in zip(tables, (1 - distance, across, apartness), strict=True):
            table[np.ix_(left, right)] = table[np.ix_(right, left)] = value
    return tables
