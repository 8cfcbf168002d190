"""A trained scorer with everything that takes it from documents to chains."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from coref.group import Group, encode_inferences
from coref.grouping import group_documents
from coref.inferences import add_inferences
from coref.likeness import Likeness
from coref.linkage import Merge, average_linkage, cut
from coref.scorer import Scorer, ScorerConfig
from coref.spans import Spans
from eig.document import Document, numbered, require_events
from eig.errors import InputError
from eig.graph import EdgeType, MentionGraphBuilder
from eig.graph.config import EdgeTypes, restore
from eig.graph.mentions import MENTION_EDGES
from eig.models.folder import open_model
from eig.nn.encoder import EncoderConfig, TextEncoder
from eig.nn.hub import default_device
from eig.nn.reader import Reader
from eig.nn.text_batch import TextBatch
from eig.nn.token_states import TokenStates
from eig.progress import progress
from eig.settings import Settings
from eig.storage import digest

KIND = "coreference"
SHIPPED = Path(__file__).parent / "shipped"
MAX_PAIRS = 2_000_000
PAIRS_AT_ONCE = 50_000


class MentionGraphConfig(Settings):
    """``neighbours`` is the number of candidates that are retrieved for a mention; ``None`` scores all pairs."""

    edge_types: EdgeTypes = MENTION_EDGES
    neighbours: PositiveInt | None = 48


class ResolverSettings(Settings):
    encoder: EncoderConfig
    token_channels: PositiveInt
    graph: MentionGraphConfig
    edge_names: tuple[str, ...]
    model: ScorerConfig
    threshold: float = 0.5


class Resolver(nn.Module):
    """Clusters event mentions across documents: ``Resolver.load()(documents)``."""

    def __init__(self, settings: ResolverSettings) -> None:
        super().__init__()
        self.settings = settings
        self.builder = MentionGraphBuilder(settings.graph.edge_types)
        self._layers = len(settings.encoder.layers)
        self._channels = settings.token_channels // self._layers
        self.scorer = Scorer(settings.model, self._channels, self._layers, settings.edge_names)

    @classmethod
    def load(
        cls,
        folder: str | Path | None = None,
        *,
        edge_types: Iterable[EdgeType | str] = (),
        device: str = "auto",
    ) -> Self:
        """The model of a folder, or the shipped one. ``edge_types`` supplies any that are not built in."""
        saved = open_model(folder or SHIPPED / "default", KIND, ResolverSettings)
        settings = saved.settings
        with saved.located():
            restored = restore(settings.graph.edge_types, settings.edge_names, edge_types)
        resolver = cls(
            settings.model_copy(update={"graph": settings.graph.model_copy(update={"edge_types": restored})})
        )
        saved.load_weights(resolver)
        return resolver.to(default_device(device)).eval()

    @property
    def needs_inferences(self) -> bool:
        return self.scorer.attention is not None or "inference_overlap" in self.settings.edge_names

    def forward(
        self,
        documents: Iterable[Document],
        *,
        use_topics: bool = True,
        threshold: float | None = None,
        cache: bool = False,
    ) -> list[Document]:
        """The documents with predicted chains in place of their own. Inferences are generated if needed.

        Args:
            use_topics: Compare mentions within the documents' topics, where they have any.
            threshold: The mean score from which clusters merge. By default, the model's.
            cache: Keep the encoder's states on disk.
        """
        found = numbered(documents)
        require_events(found)
        found = [document.with_chains([None] * len(document.events or ())) for document in found]
        if self.needs_inferences:
            found = add_inferences(found)
        reader = Reader(TextEncoder(self.settings.encoder).to(self.scorer.from_product.weight.device), cache=cache)
        for members in progress(group_documents(found, use_topics=use_topics), "clustering"):
            group = [found[at] for at in members]
            for at, document in zip(members, self.resolve(group, reader(group), reader, threshold), strict=True):
                found[at] = document
        return found

    def resolve(
        self,
        documents: Sequence[Document],
        encoded: Sequence[TokenStates],
        reader: Reader,
        threshold: float | None = None,
    ) -> list[Document]:
        """Give a chain to each event of one group that has none. It may join a chain that is there."""
        known = [event.chain for document in documents for event in document.events or ()]
        if None not in known:
            return list(documents)
        threshold = self.settings.threshold if threshold is None else threshold
        merges = self.merges(self.group(documents, encoded, reader), threshold, known)
        return name_chains(documents, cut(len(known), merges, threshold), known)

    def group(
        self,
        documents: Sequence[Document],
        encoded: Sequence[TokenStates],
        reader: Reader,
        pairs: Tensor | None = None,
    ) -> Group:
        """Documents with at least one event, over retrieved pairs or over ``pairs``, sorted by their first mention."""
        config, neighbours = self.settings.model, self.settings.graph.neighbours
        text = TextBatch.of(documents, encoded, torch.device("cpu"))
        size = len(text.events)
        if pairs is None and min(size * (size - 1) // 2, size * (neighbours or size)) > MAX_PAIRS:
            raise InputError(
                f"the group of document {documents[0].id!r} has {size:,} mentions, past the limit of {MAX_PAIRS:,} "
                "candidate pairs; use a model with fewer graph.neighbours"
            )
        likeness = Likeness(documents, text, self._layers)
        pairs = likeness.nearest(neighbours) if pairs is None else pairs
        runs = [text.states[start:stop, -self._channels :] for start, stop in text.events.tolist()]
        features = None if config.features == "none" else likeness.features(pairs, config.features == "context")
        group = Group(self.builder(documents, pairs=pairs, e1=False), Spans.of(runs, self._channels), features)
        if self.scorer.attention is None:
            return group
        inferences, slots = encode_inferences(documents, reader)
        return replace(group, inferences=inferences, slots=slots)

    @torch.no_grad()
    def merges(self, group: Group, floor: float, known: Sequence[str | None] | None = None) -> list[Merge]:
        pairs = group.graph["pair"].events
        parts = [None] if self.scorer.convs else torch.arange(len(pairs)).split(PAIRS_AT_ONCE)
        scores = [score for part in parts if len(pairs) for score in self.scorer(group, part).logits.sigmoid().tolist()]
        size = group.graph["event"].num_nodes
        return average_linkage(
            size, pairs.tolist(), scores, floor, expected=self.settings.graph.neighbours, known=known
        )


def name_chains(
    documents: Sequence[Document], clusters: Sequence[int], known: Sequence[str | None] = ()
) -> list[Document]:
    """A new chain is named by a hash of its first mention, so names from separate runs do not collide."""
    names = {cluster: chain for cluster, chain in zip(clusters, known, strict=False) if chain}
    own = iter(clusters)
    return [
        document.with_chains(
            names.setdefault(next(own), f"c{digest(document.id, event.id, event.text)[:12]}")
            for event in document.events or ()
        )
        for document in documents
    ]
