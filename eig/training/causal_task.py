"""CHEER's joint loss and dev score."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch_geometric.data import Batch, HeteroData

from eig.datasets.splits import Fold
from eig.document import Document
from eig.graph.builder import CAUSAL, UNKNOWN_DIRECTION
from eig.models.calibration import Calibration, best_threshold
from eig.models.cheer import Logits
from eig.models.linker import Linker
from eig.nn.losses import focal_loss
from eig.nn.reader import Reader
from eig.nn.token_states import TokenStates
from eig.training.causal_config import LossConfig
from eig.training.task import Task, chunked


def joint_loss(logits: Logits, graph: Batch, config: LossConfig) -> Tensor:
    """Equation 14, plus the direction of the links that have one, for each document."""
    loss = focal_loss(logits.relation, graph["pair"].y, config.beta, config.tau)
    if logits.central is not None:
        loss = loss + config.centrality * binary_loss(logits.central, graph["event"].central.float(), reduction="sum")
    direction = graph["pair"].direction
    known = (direction != UNKNOWN_DIRECTION).float()
    loss = loss + config.direction * binary_loss(logits.direction, direction * known, known, reduction="sum")
    return loss / graph.num_graphs


class Examples(NamedTuple):
    """``encoded`` is each document's states, or the reader of an encoder that trains. ``extra`` is only trained on."""

    documents: Sequence[Document]
    graphs: Sequence[HeteroData]
    extra: Sequence[int]
    encoded: Sequence[TokenStates] | Reader = ()

    @property
    def token_sizes(self) -> tuple[int, int]:
        """The channels of a token's state, and the heads of its attention."""
        if isinstance(self.encoded, Reader):
            return self.encoded.encoder.width, self.encoded.encoder.heads
        first = self.encoded[0]
        return len(first.summary), first.attention.levels.size(1) if first.attention else 0

    def take(self, positions: Sequence[int]) -> tuple[list[Document], list[HeteroData], list[TokenStates]]:
        documents, source = [self.documents[at] for at in positions], self.encoded
        encoded = source(documents) if isinstance(source, Reader) else [source[at] for at in positions]
        return documents, [self.graphs[at] for at in positions], encoded


class CausalTask(Task):
    def __init__(self, linker: Linker, examples: Examples, fold: Fold, config: LossConfig) -> None:
        super().__init__()
        self.linker, self.examples, self.fold, self.config = linker, examples, fold, config

    def batches(self, size: int, shuffler: random.Random) -> list[Sequence[int]]:
        """Extra documents are spread over the batches, so that they add no steps."""
        batches = chunked(shuffler.sample(self.fold.train, len(self.fold.train)), size)
        extra = shuffler.sample(self.examples.extra, len(self.examples.extra))
        return [[*batch, *extra[at :: len(batches)]] for at, batch in enumerate(batches)]

    def loss(self, batch: Sequence[int]) -> Tensor:
        graph, text = self.linker.inputs(*self.examples.take(batch))
        return joint_loss(self.linker.cheer(graph, text), graph, self.config)

    def dev_score(self) -> float:
        return self.calibrate()[1]

    def calibrate(self) -> tuple[Calibration, float]:
        """The calibration that dev chooses, and its F1 over dev's candidates."""
        documents, graphs, encoded = self.examples.take(self.fold.dev)
        found = self.linker.score(documents, graphs, encoded)
        odds, within = torch.cat([each.odds for each in found]), torch.cat([each.within for each in found])
        causal = torch.cat([graph["pair"].y == CAUSAL for graph in graphs])
        calibration = Calibration.fit(odds, within, causal)
        return calibration, best_threshold(calibration(odds, within), causal)[1]
