"""The folds of each evaluation protocol."""

import random
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from eig.document import Document
from eig.errors import InputError
from eig.text import natural_order

Protocol = Literal["shared-topics", "unseen-topics"]
SHUFFLE_SEED = 0  # fixed apart from a run's seed, so that all runs meet the same folds


class Fold(NamedTuple):
    """Positions in a dataset."""

    train: list[int]
    dev: list[int]
    test: list[int]


def cross_validation(
    documents: Sequence[Document], protocol: Protocol, count: int, dev_topics: Collection[str] = ()
) -> list[Fold]:
    """``count`` folds of shuffled documents, or of whole topics in order.

    ``dev_topics`` are the dev set of every fold. Without them, each fold holds out the part after its test part.
    """
    dev = [at for at, document in enumerate(documents) if document.topic in dev_topics]
    rest = [at for at, document in enumerate(documents) if document.topic not in dev_topics]
    if protocol == "shared-topics":
        units = [[at] for at in rest]
        random.Random(SHUFFLE_SEED).shuffle(units)
    elif protocol == "unseen-topics":
        topics = sorted({documents[at].topic for at in rest}, key=natural_order)
        units = [[at for at in rest if documents[at].topic == topic] for topic in topics]
    else:
        raise InputError(f"unknown protocol {protocol!r}; take shared-topics or unseen-topics")
    if not (2 if dev else 3) <= count <= len(units):
        unit = "documents" if protocol == "shared-topics" else "topics"
        raise InputError(f"{len(units)} {unit} cannot make {count} folds with a train, a dev and a test part")
    parts = [
        sorted(at for unit in units[len(units) * part // count : len(units) * (part + 1) // count] for at in unit)
        for part in range(count)
    ]
    folds = []
    for part, test in enumerate(parts):
        held_out = dev or parts[(part + 1) % count]
        folds.append(Fold(sorted(set(rest) - {*test, *held_out}), held_out, test))
    return folds
