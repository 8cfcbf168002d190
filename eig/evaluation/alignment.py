"""Predicted documents beside their gold ones."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable

from eig.document import Document, by_id
from eig.errors import InputError
from eig.text import annotated_sentences

logger = logging.getLogger(__name__)


def align(gold: Iterable[Document], predicted: Iterable[Document]) -> list[tuple[Document, Document]]:
    """Each predicted document with the gold one of its id. Other gold documents are left out, with a warning."""
    references, outputs = by_id(gold), by_id(predicted)
    for name, output in outputs.items():
        if name not in references:
            raise InputError(f"the predicted document {name!r} is not among the gold documents")
        if output.text != references[name].text:
            raise InputError(f"the document {name!r} has one text in gold and another in the predictions")
    if not outputs:
        raise InputError("there are no predicted documents")
    if len(outputs) < len(references):
        logger.warning(
            "only %d of %d gold documents have predictions; the rest are not scored",
            len(outputs),
            len(references),
        )
    return [(references[name], output) for name, output in outputs.items()]


def is_annotated(gold: Document) -> Callable[[int], bool]:
    """Whether gold can judge an event that starts at a character: elsewhere, nobody looked for events."""
    if gold.annotated is None:
        return lambda _: True
    edges = [edge for span in annotated_sentences(gold) for edge in span]
    return lambda start: bisect_right(edges, start) % 2 == 1
