"""Documents in groups within which mentions are compared, at a cost that is not quadratic in the corpus."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from coref.lexical import by_rarity, row_products, stems, vectors
from coref.linkage import average_linkage, cut
from eig.document import Document

KEY_TERMS = 24  # a document is found by its most telling terms
MAX_POSTINGS = 500  # a term that is key to more documents finds none
NEIGHBOURS = 24
ROWS_AT_ONCE = 2000
RELATED = 0.12  # the mean cosine at which documents may share an event; chosen on ECB+ dev
MAX_DOCUMENTS = 200
MENTIONS_PER_DOCUMENT = 50  # a document with more counts as several, which bounds a group's memory


def group_documents(documents: Sequence[Document], *, use_topics: bool = True) -> list[list[int]]:
    """Positions by group. A topic is a group unless it is too large; documents without one are grouped by likeness.

    It holds one document at a time, so ``documents`` may read them from disk.
    """
    topics: dict[str | None, list[int]] = {}
    bulk = []
    for position, document in enumerate(documents):
        topics.setdefault(document.topic if use_topics else None, []).append(position)
        bulk.append(max(1, len(document.events or ()) / MENTIONS_PER_DOCUMENT))
    groups: dict[int, list[int]] = {}
    for topic, members in topics.items():
        own = [bulk[at] for at in members]
        whole = topic is not None and sum(own) <= MAX_DOCUMENTS
        clusters = [0] * len(members) if whole else _by_likeness((documents[at].text for at in members), own)
        for position, cluster in zip(members, clusters, strict=True):
            groups.setdefault(members[cluster], []).append(position)
    return list(groups.values())


def _by_likeness(texts: Iterable[str], bulk: list[float]) -> list[int]:
    words = vectors(map(stems, texts))
    count, pairs = words.shape[0], _candidates(words)
    likeness = np.concatenate(
        [row_products(words, *part.T) for part in np.array_split(pairs, len(pairs) // 20_000 + 1)]
    )
    # Only documents that related pairs connect can ever merge, and the other pairs would fill the memory.
    related = pairs[likeness >= RELATED].T
    _, component = connected_components(sparse.coo_matrix((np.ones(related.shape[1]), related), (count, count)))
    inside = component[pairs[:, 0]] == component[pairs[:, 1]]
    merges = average_linkage(
        count,
        pairs[inside].tolist(),
        likeness[inside].tolist(),
        RELATED,
        expected=NEIGHBOURS,
        capacity=(bulk, MAX_DOCUMENTS),
    )
    return cut(count, merges, RELATED)


def _candidates(words: sparse.csr_matrix) -> np.ndarray:
    """Pairs of documents that share key terms, through an inverted index with bounded lists."""
    count = words.shape[0]
    if count <= 2 * NEIGHBOURS:
        return np.stack(np.triu_indices(count, 1), axis=1)
    keys = _strongest(by_rarity(words), KEY_TERMS)
    keys = keys.multiply(keys.getnnz(axis=0) <= MAX_POSTINGS).tocsr()
    index = keys.T.tocsr()
    near = sparse.vstack(
        [_strongest(keys[at : at + ROWS_AT_ONCE] @ index, NEIGHBOURS + 1) for at in range(0, count, ROWS_AT_ONCE)]
    )
    return np.stack(sparse.triu(near + near.T, 1).nonzero(), axis=1)


def _strongest(matrix: sparse.csr_matrix, count: int) -> sparse.csr_matrix:
    """The matrix with only the ``count`` largest entries of each row."""
    for row in np.split(matrix.data, matrix.indptr[1:-1]):
        row[row.argsort()[:-count]] = 0
    matrix.eliminate_zeros()
    return matrix
