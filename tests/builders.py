"""Small documents and graphs for tests."""

import random
import re

import pytest
import torch

from eig import Document, Event, Relation

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")),
]
WORDS = "storm flood fire crash strike vote rain delay rescue closure".split()


def marked(text, links=(), **fields):
    """A document from text with events in brackets: ``[word]``, or ``[word|chain]``. Links are event numbers."""
    plain, events = "", []
    for at, part in enumerate(re.split(r"\[(.*?)\]", text)):
        if at % 2:
            part, _, chain = part.partition("|")
            events.append(Event(start=len(plain), end=len(plain) + len(part), chain=chain or None))
        plain += part
    relations = [Relation(source=f"e{source}", target=f"e{target}") for source, target in links]
    return Document(text=plain, events=events, relations=relations, **fields)


def random_document(sentence_sizes, seed=0, **fields):
    """Sentences with these numbers of events, and random chains, links and central events."""
    chance = random.Random(seed)
    sentences = [
        "The " + " and ".join(f"[{chance.choice(WORDS)}|c{chance.randrange(6)}]" for _ in range(size)) + " came."
        for size in sentence_sizes
    ]
    count = sum(sentence_sizes)
    links = [chance.sample(range(1, count + 1), 2) for _ in range(count if count > 1 else 0)]
    document = marked(" ".join(sentences), links, **fields)
    return document.replace(events=[event.replace(central=chance.random() < 0.3) for event in document.events])
