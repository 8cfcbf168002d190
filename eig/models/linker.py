"""A trained CHEER with everything that takes it from documents to documents."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch_geometric.data import Batch, HeteroData

from eig.document import Document, Relation
from eig.errors import InputError
from eig.graph import EdgeType
from eig.graph.builder import CAUSAL, COREFERENT
from eig.graph.config import GraphConfig, restore
from eig.models.calibration import Calibration
from eig.models.cheer import Cheer, CheerConfig
from eig.models.folder import open_model
from eig.models.pooling import pooled_odds
from eig.nn.encoder import EncoderConfig, TextEncoder
from eig.nn.text_batch import TextBatch
from eig.nn.token_states import TokenStates
from eig.nn.windows import runs
from eig.settings import Settings

KIND = "causal"
NODES_PER_BATCH = 6000
MAX_PAIRS = 500_000


class LinkerSettings(Settings):
    encoder: EncoderConfig
    token_channels: PositiveInt
    token_heads: NonNegativeInt = 0
    graph: GraphConfig
    edge_names: tuple[str, ...]
    model: CheerConfig
    calibration: Calibration = Calibration()
    uses_chains: bool = True


class PairScores(NamedTuple):
    """For one document's pairs, on the CPU."""

    odds: Tensor  # the log-odds of a causal link, before calibration
    forward: Tensor  # whether the earlier event is the cause
    coreferent: Tensor  # whether that is the likeliest class
    within: Tensor  # whether the events share a sentence
    central: Tensor | None  # for each event


class Linker(nn.Module):
    """Predicts causal links between a document's events."""

    def __init__(self, settings: LinkerSettings, encoder: TextEncoder | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.builder = settings.graph.builder()
        self.cheer = Cheer(settings.model, settings.token_channels, self.builder.edge_types, settings.token_heads)
        self.encoder = encoder  # only a fine-tuned encoder is part of the model

    @classmethod
    def load(cls, folder: str | Path, edge_types: Iterable[EdgeType | str] = ()) -> Self:
        saved = open_model(folder, KIND, LinkerSettings)
        settings = saved.settings
        with saved.located():
            restored = restore(settings.graph.edge_types, settings.edge_names, edge_types)
        settings = settings.model_copy(update={"graph": settings.graph.model_copy(update={"edge_types": restored})})
        linker = cls(settings, TextEncoder(settings.encoder) if settings.encoder.fine_tune else None)
        saved.load_weights(linker)
        return linker.eval()

    def graph(self, document: Document) -> HeteroData:
        if not self.settings.uses_chains:
            document = document.with_chains([None] * len(document.events or ()))
        if self.builder.pair_count(document) > MAX_PAIRS:
            raise InputError(f"document {document.id!r} has more than {MAX_PAIRS:,} pairs; train with graph.reach")
        return self.builder(document, e1=False)

    def inputs(
        self, documents: Sequence[Document], graphs: Sequence[HeteroData], encoded: Sequence[TokenStates]
    ) -> tuple[Batch, TextBatch]:
        device = self.cheer.widen.weight.device
        return Batch.from_data_list(list(graphs)).to(device), TextBatch.of(documents, encoded, device)

    @torch.no_grad()
    def score(
        self, documents: Sequence[Document], graphs: Sequence[HeteroData], encoded: Sequence[TokenStates]
    ) -> list[PairScores]:
        """With ``model.pooling``, documents of one topic share their evidence on pairs across sentences."""
        found = list(self._score(documents, graphs, encoded))
        if not self.settings.model.pooling or not any(len(each.odds) for each in found):
            return found
        pairs, odds = [graph["pair"].events for graph in graphs], torch.cat([each.odds for each in found])
        pooled = pooled_odds(documents, pairs, odds, self.settings.model.pooling).split(list(map(len, pairs)))
        return [each._replace(odds=each.odds.where(each.within, new)) for each, new in zip(found, pooled, strict=True)]

    def _score(
        self, documents: Sequence[Document], graphs: Sequence[HeteroData], encoded: Sequence[TokenStates]
    ) -> Iterator[PairScores]:
        for part in runs([graph.num_nodes + 1 for graph in graphs], NODES_PER_BATCH):
            logits = self.cheer(*self.inputs(documents[part], graphs[part], encoded[part]))
            relation = logits.relation.float().cpu()
            odds = relation[:, CAUSAL] - relation[:, torch.arange(3) != CAUSAL].logsumexp(1)
            pairs, events = ([graph[name].num_nodes for graph in graphs[part]] for name in ("pair", "event"))
            central = [None] * len(events) if logits.central is None else (logits.central > 0).cpu().split(events)
            columns = (odds, (logits.direction > 0).cpu(), relation.argmax(1) == COREFERENT)
            parts = zip(graphs[part], *(column.split(pairs) for column in columns), central, strict=True)
            for graph, own_odds, forward, coreferent, own_central in parts:
                first, second = graph["event"].sentence[graph["pair"].events].unbind(1)
                yield PairScores(own_odds, forward, coreferent, first == second, own_central)

    def predict(
        self, documents: Sequence[Document], encoded: Sequence[TokenStates], threshold: float | None = None
    ) -> list[Document]:
        """The documents with predicted links in place of their own, and centrality where they had none."""
        graphs = [self.graph(document) for document in documents]
        threshold = self.settings.calibration.threshold if threshold is None else threshold
        scored = zip(documents, graphs, self.score(documents, graphs, encoded), strict=True)
        return [self._decode(document, graph["pair"].events, found, threshold) for document, graph, found in scored]

    def _decode(self, document: Document, pairs: Tensor, found: PairScores, threshold: float) -> Document:
        events = document.events or []
        scores = self.settings.calibration(found.odds, found.within)
        kept = scores >= threshold
        arrows = torch.where(found.forward.unsqueeze(1), pairs, pairs.flip(1))[kept]
        links = [
            Relation(source=events[cause].id, target=events[effect].id, score=round(score, 4))
            for (cause, effect), score in zip(arrows.tolist(), scores[kept].tolist(), strict=True)
        ]
        if found.central is not None and all(event.central is None for event in events):
            events = [event.replace(central=flag) for event, flag in zip(events, found.central.tolist(), strict=True)]
        return document.replace(events=events).with_links(links)
