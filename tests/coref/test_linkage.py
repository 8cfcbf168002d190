import random
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from coref import grouping
from coref.linkage import average_linkage, cut
from eig import Document


def partition(labels):
    return {frozenset(at for at, other in enumerate(labels) if other == label) for label in labels}


@pytest.mark.parametrize("seed", range(10))
def test_equals_scipy_with_missing_pairs_as_zero(seed):
    chance, pairs = np.random.default_rng(seed), np.array(list(combinations(range(14), 2)))
    scores = chance.random(len(pairs)) * (chance.random(len(pairs)) < 0.7)
    merges = average_linkage(14, pairs[scores > 0].tolist(), scores[scores > 0].tolist(), 0.3)
    for threshold in (0.3, 0.5, 0.8):
        assert partition(cut(14, merges, threshold)) == partition(
            fcluster(linkage(1 - scores, "average"), 1 - threshold, "distance")
        )


@pytest.mark.parametrize("seed", range(10))
def test_with_retrieval_it_equals_a_loop_over_all_clusters(seed):
    chance = random.Random(seed)
    scores = {pair: chance.random() for pair in combinations(range(20), 2) if chance.random() < 0.4}

    def mean(couple):
        found = [score for pair, score in scores.items() if all(set(pair) & side for side in couple)]
        return sum(found) / max(len(found), min(len(couple[0]) * len(couple[1]), 3))

    clusters = {frozenset([item]) for item in range(20)}
    while len(clusters) > 1 and mean(best := max(combinations(clusters, 2), key=mean)) >= 0.45:
        clusters = clusters - set(best) | {best[0] | best[1]}
    assert partition(cut(20, average_linkage(20, scores, scores.values(), 0.45, expected=3), 0.45)) == clusters


def test_known_chains_are_joined_but_never_merged():
    pairs = list(combinations(range(4), 2))
    merges = average_linkage(4, pairs, [0.9, 0, 0.8, 0.9, 0.6, 0.8], 0.5, known=["a", "b", "a", None])
    assert partition(cut(4, merges, 0.5)) == partition("abaa")


def test_a_large_chain_survives_retrieval():
    chance = random.Random(0)
    pairs = {
        tuple(sorted((one, other))) for one in range(300) for other in chance.sample(range(300), 8) if one != other
    }
    assert len(set(cut(300, average_linkage(300, pairs, [0.9] * len(pairs), 0.3, expected=8), 0.3))) < 5


def stories(count, size):
    chance = random.Random(0)
    return [
        Document(
            text=" ".join(
                [
                    *(f"s{story}x{w}" for w in chance.sample(range(20), 14)),
                    *(f"w{chance.randrange(5000)}" for _ in range(20)),
                ]
            )
        )
        for story in range(count)
        for _ in range(size)
    ]


@pytest.mark.parametrize("count", [2, 60])
def test_documents_are_grouped_by_story(count):
    assert grouping.group_documents(stories(count, 5)) == [list(range(at, at + 5)) for at in range(0, 5 * count, 5)]


def test_topics_are_groups_unless_they_are_too_large(monkeypatch):
    documents = [document.replace(topic="all") for document in stories(2, 3)]
    assert grouping.group_documents(documents) == [[0, 1, 2, 3, 4, 5]]
    assert grouping.group_documents(documents, use_topics=False) == [[0, 1, 2], [3, 4, 5]]
    monkeypatch.setattr(grouping, "MAX_DOCUMENTS", 2)
    assert max(map(len, grouping.group_documents(documents))) == 2


@pytest.mark.parametrize("topic", [None, "t"])
def test_long_documents_make_smaller_groups(topic):
    document = Document(
        text="Rain. " * 1000, topic=topic, events=[{"start": at, "end": at + 4} for at in range(0, 6000, 6)]
    )
    sizes = list(map(len, grouping.group_documents([document] * 25)))
    assert (sum(sizes), max(sizes)) == (25, 10)
