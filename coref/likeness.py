"""How alike two mentions are, in their own words and in what surrounds them."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import layer_norm, normalize

from coref.lexical import stems, trigrams, vectors
from coref.linkage import average_linkage, cut
from eig.document import Document
from eig.graph.nodes import first_alike
from eig.nn.text_batch import TextBatch, pool
from eig.text import event_sentences, lemma, sentence_numbers

WINDOW = 40  # characters on each side of a mention
LEAD = 400  # characters that open a document
SAME_STORY = (0.2, 0.3)  # mean cosines at which documents form a story, loosely and tightly
ROWS_AT_ONCE = 512


def feature_count(layers: int, context: bool) -> int:
    return layers + 2 + (13 + len(SAME_STORY) if context else 0)


class Likeness:
    """Similarities among the mentions of one group of documents. No square of mentions is ever built whole."""

    def __init__(self, documents: Sequence[Document], text: TextBatch, layers: int) -> None:
        placed = [
            (event, document.text[start : event.start], document.text[event.end : end])
            for document in documents
            for event, (start, end) in zip(document.events or (), event_sentences(document), strict=True)
        ]
        self._documents = documents
        self._owner = torch.repeat_interleave(torch.tensor([len(each.events or ()) for each in documents]))
        self._sentence = torch.tensor([number for each in documents for number in sentence_numbers(each)])
        self._lemma = first_alike(lemma(event.words) for event, _, _ in placed)
        self._spelling = vectors(trigrams(event.words) for event, _, _ in placed)
        states = layer_norm(text.states, text.states.shape[1:])
        self._triggers = normalize(
            pool(states, *text.events.unbind(1)).unflatten(1, (layers, -1)), dim=2
        ).unbind(1)
        self._meaning = normalize(pool(states, *text.sentences.unbind(1)), dim=1)
        self._around = [
            vectors(stems(f"{left} {right}") for _, left, right in placed),
            vectors(stems(f"{left} {right}", names=True) for _, left, right in placed),
            vectors(stems(f"{left[-WINDOW:]} {right[:WINDOW]}") for _, left, right in placed),
        ]

    def nearest(self, count: int | None) -> Tensor:
        """``[P, 2]``: each mention with its ``count`` likeliest matches, or all pairs."""
        size = len(self._owner)
        if count is None or size <= count + 1:
            return torch.triu_indices(size, size, 1).T.contiguous()
        found = []
        for rows in torch.arange(size).split(ROWS_AT_ONCE):
            likeness = sum(_block(each, rows) for each in self._triggers) / len(self._triggers)
            likeness += 0.3 * (_block(self._spelling, rows) + _block(self._around[0], rows))
            likeness[torch.arange(len(rows)), rows] = -torch.inf
            found.append(likeness.topk(count, dim=1).indices)
        own, other = torch.arange(size).repeat_interleave(count), torch.cat(found).flatten()
        keys = (own.minimum(other) * size + own.maximum(other)).unique()
        return torch.stack([keys // size, keys % size], dim=1)

    def features(self, pairs: Tensor, context: bool) -> Tensor:
        """``[P, feature_count]``, for pairs sorted by their first mention."""
        first, second = pairs.unbind(1)
        columns = [_sampled(each, pairs) for each in (*self._triggers, self._spelling)]
        columns.append(self._lemma[first] == self._lemma[second])
        if context:
            columns += [_sampled(each, pairs) for each in (self._meaning, *self._around)]
            together = self._owner[first] == self._owner[second]
            early = 1 / (1 + self._sentence[pairs])
            columns += [together, together & (early[:, 0] == early[:, 1]), early.amin(1), early.amax(1)]
            columns += [
                table[self._owner[first], self._owner[second]] for table in _document_tables(self._documents)
            ]
        return torch.stack([column.float() for column in columns], dim=1)


def _block(table: Tensor | sparse.csr_matrix, rows: Tensor) -> Tensor:
    if isinstance(table, Tensor):
        return table[rows] @ table.T
    return torch.from_numpy((table[rows.numpy()] @ table.T).toarray())


def _sampled(table: Tensor | sparse.csr_matrix, pairs: Tensor) -> Tensor:
    blocks = torch.arange(table.shape[0]).split(ROWS_AT_ONCE)
    parts = pairs.split((pairs[:, 0] // ROWS_AT_ONCE).bincount(minlength=len(blocks)).tolist())
    return torch.cat(
        [
            _block(table, rows)[part[:, 0] - rows[0], part[:, 1]]
            for rows, part in zip(blocks, parts, strict=True)
        ]
    )


def _document_tables(documents: Sequence[Document]) -> list[Tensor]:
    """For two documents: likeness of words, names and leads; the same through each one's neighbours; shared stories."""
    everyone = torch.arange(len(documents))
    words = _block(vectors(stems(each.text) for each in documents), everyone)
    names = _block(vectors(stems(each.text, names=True) for each in documents), everyone)
    leads = _block(vectors(stems(each.text[:LEAD]) for each in documents), everyone)
    blend = (words + names + leads) / 3
    nearest = blend.topk(min(5, len(documents)), dim=1)
    spread = torch.zeros_like(blend).scatter_(1, nearest.indices, nearest.values.sqrt())
    products = spread @ blend @ spread.T
    lengths = products.diagonal().sqrt().clamp(min=1e-6)
    pairs = np.triu_indices(len(documents), 1)
    merges = average_linkage(len(documents), zip(*pairs, strict=True), blend[pairs].tolist(), min(SAME_STORY))
    stories = [torch.tensor(cut(len(documents), merges, level)) for level in SAME_STORY]
    members = normalize((stories[-1][:, None] == stories[-1]).float(), p=1, dim=1)
    shared = [story[:, None] == story for story in stories]
    return [words, names, leads, products / lengths / lengths[:, None], members @ blend @ members.T, *shared]
