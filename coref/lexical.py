"""Texts as sparse vectors of unit length."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from eig.text import WORD

STEM_LENGTH = 6
_COMMON = ENGLISH_STOP_WORDS | {"said", "says", "told", "according", "mr", "ms", "pm"}


def stems(text: str, *, names: bool = False) -> list[str]:
    """Content words, cut short; with ``names``, only those with a capital or a digit first."""
    words = (word.lower() for word in WORD.findall(text) if not (names and word[0].islower()))
    return [word[:STEM_LENGTH] for word in words if word not in _COMMON and (len(word) > 1 or word.isdigit())]


def trigrams(text: str) -> list[str]:
    padded = f" {text.lower()} "
    return [padded[at : at + 3] for at in range(len(padded) - 2)]


def vectors(term_lists: Iterable[Sequence[str]]) -> sparse.csr_matrix:
    counts = FeatureHasher(2**18, input_type="string", alternate_sign=False, dtype=np.float32).transform(term_lists)
    counts.data = 1 + np.log(counts.data)
    return normalize(counts)


def by_rarity(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Weighted by inverse frequency among these rows. A term of a single row joins nothing, and is dropped."""
    frequency, weighted = matrix.getnnz(axis=0)[matrix.indices], matrix.copy()
    weighted.data *= (frequency > 1) * np.log((matrix.shape[0] + 1) / frequency)
    return normalize(weighted)


def row_products(matrix: sparse.csr_matrix, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.asarray(matrix[rows].multiply(matrix[others]).sum(axis=1)).ravel()
