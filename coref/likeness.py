"""How alike two mentions are, in their own words and in what surrounds them."""

from collections.abc import Sequence

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import layer_norm, normalize

from coref.lexical import by_rarity, stems, trigrams, vectors
from coref.stories import SAME_STORY, TABLES, story_tables
from coref.usage import COUNTS, behind_the_best, shared_places, word_counts, word_meanings
from eig.document import Document
from eig.graph.nodes import first_alike
from eig.nn.text_batch import TextBatch, pool
from eig.text import event_sentences, lemma, sentence_numbers

WINDOW = 40  # characters on each side of a mention
NEAR_TOKENS = 5
ROWS_AT_ONCE = 512


def feature_count(layers: int, context: bool) -> int:
    return layers + 2 + (2 * layers + 23 + 2 * COUNTS + TABLES if context else 0)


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
        self._lemma = first_alike(lemma(event.words) for event, _, _ in placed).unique(return_inverse=True)[1]
        self._spelling = vectors(trigrams(event.words) for event, _, _ in placed)
        states = layer_norm(text.states, text.states.shape[1:])
        self._triggers = normalize(pool(states, *text.events.unbind(1)).unflatten(1, (layers, -1)), dim=2).unbind(1)
        near = (text.events + torch.tensor([-NEAR_TOKENS, NEAR_TOKENS])).clamp(*text.sentences.split(1, dim=1))
        pooled = (pool(states, *spans.unbind(1)) for spans in (text.sentences, near))
        self._meanings = [normalize(each, dim=1) for each in pooled]
        # Without what all tokens of the group share, cosines spread out.
        centred = (pool(states, *spans.unbind(1)) - states.mean(0) for spans in (text.events, near))
        triggers, surroundings = (each / (states.std(0, correction=0) + 0.01) for each in centred)
        self._centred = [normalize(each, dim=1) for each in (*triggers.chunk(layers, dim=1), surroundings)]
        self._around = [
            vectors(stems(f"{left} {right}") for _, left, right in placed),
            vectors(stems(f"{left} {right}", names=True) for _, left, right in placed),
            vectors(stems(f"{left[-WINDOW:]} {right[:WINDOW]}") for _, left, right in placed),
        ]
        self._around += [by_rarity(self._around[0]), by_rarity(self._around[2])]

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
            columns += [_sampled(each, pairs) for each in (*self._meanings, *self._around)]
            together = self._owner[first] == self._owner[second]
            early = 1 / (1 + self._sentence[pairs])
            columns += [together, together & (early[:, 0] == early[:, 1]), early.amin(1), early.amax(1)]
            usage = self._lemma.bincount()[self._lemma[pairs]] / len(self._documents)
            columns += [usage.amin(1).tanh(), usage.amax(1).tanh()]
            stories = torch.from_numpy(story_tables(self._documents)).float()
            columns += [*stories[:, self._owner[first], self._owner[second]], *self._usage(pairs, stories[SAME_STORY])]
        return torch.stack([column.float() for column in columns], dim=1)

    def _usage(self, pairs: Tensor, same_story: Tensor) -> list[Tensor]:
        sentence = torch.stack([self._owner, self._sentence]).unique(dim=1, return_inverse=True)[1]
        columns = [_sampled(each, pairs) for each in (*self._centred, *word_meanings(self._centred, self._lemma))]
        ends = list(word_counts(self._lemma, self._owner, same_story)[pairs].unbind(2))
        for place in (self._owner, sentence):
            columns.append(shared_places(self._lemma, place, pairs))
            ends.append(behind_the_best(columns[0], pairs, place))
        ends.append(sentence.bincount()[sentence[pairs]].log() / 2)
        return columns + [column for each in ends for column in each.sort(dim=1).values.unbind(1)]


def _block(table: Tensor | sparse.csr_matrix, rows: Tensor) -> Tensor:
    if isinstance(table, Tensor):
        return table[rows] @ table.T
    return torch.from_numpy((table[rows.numpy()] @ table.T).toarray())


def _sampled(table: Tensor | sparse.csr_matrix, pairs: Tensor) -> Tensor:
    blocks = torch.arange(table.shape[0]).split(ROWS_AT_ONCE)
    parts = pairs.split((pairs[:, 0] // ROWS_AT_ONCE).bincount(minlength=len(blocks)).tolist())
    return torch.cat(
        [_block(table, rows)[part[:, 0] - rows[0], part[:, 1]] for rows, part in zip(blocks, parts, strict=True)]
    )
