"""Documents as the groups that the scorer trains and is scored on."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx

from coref.group import Group
from coref.grouping import group_documents
from coref.inferences import add_inferences
from coref.resolver import Resolver
from coref.training.config import CorefData
from eig.document import Document
from eig.nn.reader import Reader

SAMPLE_SIZES = (1, 6)


class Topic(NamedTuple):
    documents: list[Document]
    group: Group


def make_topics(
    documents: list[Document], config: CorefData, resolver: Resolver, reader: Reader, *, training: bool
) -> list[Topic]:
    if resolver.needs_inferences:
        documents = add_inferences(documents, config.generator)
    groups = [[documents[at] for at in members] for members in group_documents(documents)]
    if config.shuffle_inferences:
        groups = list(map(with_others_inferences, groups))
    if training and config.subgroups:
        chance = random.Random(0)
        groups += [part for group in groups for part in _subgroups(group, config.subgroups, chance)]
    return [Topic(own, resolver.group(own, reader(own), reader)) for own in groups if any(each.events for each in own)]


def story_numbers(documents: Sequence[Document]) -> list[int]:
    """Documents that a gold chain joins, directly or not, get one number."""
    joined = networkx.utils.UnionFind()
    for at, document in enumerate(documents):
        joined.union(at, *(event.chain for event in document.events or () if event.chain))
    numbers: dict[object, int] = {}
    return [numbers.setdefault(joined[at], at) for at in range(len(documents))]


def _subgroups(documents: list[Document], samples: int, chance: random.Random) -> Iterator[list[Document]]:
    numbers = story_numbers(documents)
    for story in sorted(set(numbers)):
        if 1 < numbers.count(story) < len(documents):
            yield [document for document, number in zip(documents, numbers, strict=True) if number == story]
    for _ in range(samples):
        yield chance.sample(documents, min(len(documents), chance.randint(*SAMPLE_SIZES)))


def with_others_inferences(documents: list[Document]) -> list[Document]:
    """Inferences passed on around a random circle of the mentions, so that none keeps its own."""
    inferences = [event.inferences for document in documents for event in document.events or ()]
    circle = random.Random(0).sample(range(len(inferences)), len(inferences))
    giver = dict(zip(circle, circle[1:] + circle[:1], strict=True))
    given = (inferences[giver[at]] for at in range(len(inferences)))
    return [
        each.replace(events=[event.replace(inferences=next(given)) for event in each.events or ()])
        for each in documents
    ]
