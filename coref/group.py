"""A group of documents, as the scorer takes it."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch_geometric.data import HeteroData

from coref.inferences.generator import PER_SIDE
from coref.spans import Spans
from eig.document import Document
from eig.errors import InputError
from eig.nn.encoder import Passage
from eig.nn.reader import Reader


@dataclass(frozen=True)
class Group:
    """
    Attributes:
        graph: Its mention-pair graph.
        mentions: The tokens of each event node.
        features: ``[P, K]`` similarities, where the scorer takes them.
        inferences: The tokens of each distinct inference.
        slots: ``[M, 2, 5]``, each mention's before and after inferences among those, or -1.
    """

    graph: HeteroData
    mentions: Spans
    features: Tensor | None = None
    inferences: Spans | None = None
    slots: Tensor | None = None


def encode_inferences(documents: Sequence[Document], reader: Reader) -> tuple[Spans, Tensor]:
    """Each inference is encoded on its own. Only the last of the encoder's layers is kept, to bound memory."""
    numbers: dict[str, int] = {}
    slots = []
    for document in documents:
        for event in document.events or ():
            if event.inferences is None:
                raise InputError(
                    f"document {document.id!r}: this model needs inferences; add them with `eig coref infer`"
                )
            for texts in (event.inferences.before, event.inferences.after):
                if len(texts) > PER_SIDE:
                    raise InputError(
                        f"document {document.id!r}: event {event.id!r} has more than {PER_SIDE} inferences on a side"
                    )
                slots.append(
                    [numbers.setdefault(text, len(numbers)) for text in texts] + [-1] * (PER_SIDE - len(texts))
                )
    channels = reader.encoder.width // len(reader.encoder.config.layers)
    runs = [each.states[:, -channels:] for each in reader.passages([Passage(text) for text in numbers])]
    return Spans.of(runs, channels), torch.tensor(slots, dtype=torch.long).view(-1, 2, PER_SIDE)
