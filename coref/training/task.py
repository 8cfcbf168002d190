"""The scorer's loss and dev score."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from coref.linkage import cut
from coref.metrics import score_chains
from coref.resolver import Resolver, name_chains
from coref.training.config import CorefData
from coref.training.topics import Topic, story_numbers
from eig.document import Document
from eig.training.task import Task

THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7)
TOLERANCE = 0.005


class CorefTask(Task):
    def __init__(self, resolver: Resolver, train: Sequence[Topic], dev: Sequence[Topic], config: CorefData) -> None:
        super().__init__()
        self.resolver, self.topics, self.dev, self.config = resolver, train, dev, config
        self._usable = [_usable_pairs(topic, config.within_stories) for topic in train]

    def batches(self, size: int, shuffler: random.Random) -> list[tuple[int, Tensor]]:
        batches = []
        for at, (positive, negative) in enumerate(self._usable):
            drawn = len(negative) if self.config.negatives is None else int(self.config.negatives * len(positive))
            pairs = positive + shuffler.sample(negative, min(drawn, len(negative)))
            shuffler.shuffle(pairs)
            count = min(len(pairs), 1) if self.resolver.scorer.convs else -(-len(pairs) // size)
            batches += [(at, torch.tensor(pairs[part::count])) for part in range(count)]
        return shuffler.sample(batches, len(batches))

    def loss(self, batch: tuple[int, Tensor]) -> Tensor:
        group, chosen = self.topics[batch[0]].group, batch[1].cpu()
        scorer = self.resolver.scorer
        logits = scorer(group).logits[chosen] if scorer.convs else scorer(group, chosen).logits
        return binary_cross_entropy_with_logits(logits, group.graph["pair"].y[chosen].to(logits))

    def dev_score(self) -> float:
        return self.choose_threshold()[1]

    def choose_threshold(self) -> tuple[float, float]:
        """A threshold, and the best CoNLL F1 on dev, pooled and without singletons.

        It is the highest one that is about as good as the best: a false merge harms a story graph more than a miss.
        """
        gold = [document for topic in self.dev for document in topic.documents]
        found = [score_chains(gold, each)["conll_f1"] for each in self.cluster(self.dev, THRESHOLDS)]
        return max(each for each, f1 in zip(THRESHOLDS, found, strict=True) if f1 >= max(found) - TOLERANCE), max(found)

    def cluster(self, topics: Sequence[Topic], thresholds: Sequence[float]) -> list[list[Document]]:
        """The topics' documents with predicted chains, once for each threshold."""
        found: list[list[Document]] = [[] for _ in thresholds]
        for documents, group in topics:
            merges = self.resolver.merges(group, min(thresholds))
            for threshold, own in zip(thresholds, found, strict=True):
                own += name_chains(documents, cut(group.graph["event"].num_nodes, merges, threshold))
        return found


def _usable_pairs(topic: Topic, within_stories: bool) -> tuple[list[int], list[int]]:
    """The positions of the positive and of the negative pairs to train on."""
    graph = topic.group.graph
    positive = graph["pair"].y == 1
    negative = ~positive
    if within_stories:
        stories = torch.tensor(story_numbers(topic.documents))[graph["event"].document[graph["pair"].events]]
        negative &= stories[:, 0] == stories[:, 1]
    return positive.nonzero().flatten().tolist(), negative.nonzero().flatten().tolist()
