"""The interface of every source of inferences."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from eig.document import Document, Inferences
from eig.text import event_sentences

PER_SIDE = 5
SIDES = ("before", "after")
TOP_P = 0.9
MAX_NEW_TOKENS = 150
CONTEXT_WORDS = 60  # on each side of the event


class Target(NamedTuple):
    """One event in its sentence, cut into what precedes it, its words, and what follows."""

    left: str
    event: str
    right: str

    @property
    def context(self) -> str:
        return self.left + self.event + self.right

    @classmethod
    def at(cls, sentence: str, start: int, end: int) -> "Target":
        left, event, right = (
            re.sub(r"\s+", " ", part) for part in (sentence[:start], sentence[start:end], sentence[end:])
        )
        return cls(
            " ".join(left.lstrip().split(" ")[-CONTEXT_WORDS - 1 :]),
            event,
            " ".join(right.rstrip().split(" ")[: CONTEXT_WORDS + 1]),
        )


class Generator(Protocol):
    """
    Attributes:
        key: Names everything that decides the output. Results are stored under it; ``None`` stores nothing.
        batch_size: How many targets to pass at once.
    """

    key: str | None
    batch_size: int

    def __call__(self, targets: Sequence[Target]) -> list[Inferences]: ...


def targets_of(document: Document) -> list[Target]:
    return [
        Target.at(document.text[start:end], event.start - start, event.end - start)
        for event, (start, end) in zip(document.events or (), event_sentences(document), strict=True)
    ]


def distinct(sentences: Sequence[str]) -> list[str]:
    """The first :data:`PER_SIDE` that are not blank and differ in more than case and full stop."""
    found: dict[str, str] = {}
    for sentence in sentences:
        if key := sentence.strip(" .\n").lower():
            found.setdefault(key, sentence.strip())
    return list(found.values())[:PER_SIDE]
