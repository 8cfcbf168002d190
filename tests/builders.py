"""Small documents and graphs for tests."""

import random
import re

import pytest
import torch

from eig import Document, Event, Relation
from eig.document import Inferences

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")),
]
WORDS = ["storm", "flood", "fire", "crash", "strike", "vote", "rain", "delay", "rescue", "closure"]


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


def toy_corpus(count=24, seed=0):
    """Articles in six topics, where "caused" and "followed" mark links and equal words in a topic corefer."""
    chance, documents = random.Random(seed), []
    for number in range(count):
        topic, sentences, links = f"t{number % 6}", [], []
        for at in range(3):
            first, second = chance.sample(WORDS, 2)
            cue = chance.choice(["caused", "followed", "and"])
            sentences.append(f"The [{first}|{topic}{first}] {cue} the [{second}|{topic}{second}].")
            links += {
                "caused": [(2 * at + 1, 2 * at + 2)],
                "followed": [(2 * at + 2, 2 * at + 1)],
                "and": [],
            }[cue]
        documents.append(marked(" ".join(sentences), links, id=f"d{number}", topic=topic))
    return documents


def raw_corpus(count):
    return [Document(id=each.id, topic=each.topic, text=each.text) for each in toy_corpus(count, seed=1)]


def with_inferences(documents):
    def inferred(event):
        return event.replace(
            inferences=Inferences(before=[f"the {event.text} came", "rain"], after=[f"{event.text} and delay"])
        )

    return [document.replace(events=[inferred(event) for event in document.events]) for document in documents]


def arrows(document):
    """The causal links, as the words of cause and effect."""
    words = {event.id: event.words for event in document.events}
    return {(words[link.source], words[link.target]) for link in document.links}
