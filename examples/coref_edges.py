"""An edge type for coreference: mentions with the same number nearby."""

import re
from itertools import permutations

from eig import Document
from eig.graph import EdgeType

NEAR = 40  # characters on each side of a mention


def shared_numbers(documents: list[Document]) -> list[tuple[int, int]]:
    """Events are numbered through all documents of the group."""
    numbers = [
        set(re.findall(r"\d+", document.text[max(0, event.start - NEAR) : event.end + NEAR]))
        for document in documents
        for event in document.events
    ]
    return [(one, other) for one, other in permutations(range(len(numbers)), 2) if numbers[one] & numbers[other]]


SAME_NUMBER = EdgeType("same_number", "event", "event", shared_numbers, group=True)
