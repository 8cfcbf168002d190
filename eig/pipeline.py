"""From text to events, chains and causal links."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import torch

from coref.explanation import with_matches
from coref.grouping import group_documents
from coref.inferences import add_inferences
from coref.resolver import SHIPPED as SHIPPED_RESOLVERS
from coref.resolver import Resolver
from eig.document import Document, numbered, require_detectable
from eig.errors import InputError, located
from eig.graph import EdgeType
from eig.models.decoding import DirectionVote, without_links_within_chains
from eig.models.detector import Detector
from eig.models.explanation import with_attention
from eig.models.linker import Linker
from eig.nn.encoder import EncoderConfig, TextEncoder
from eig.nn.hub import default_device
from eig.nn.reader import Reader
from eig.nn.windows import runs
from eig.progress import progress
from eig.spool import Spool

SHIPPED = Path(__file__).parent / "shipped"
CHARACTERS_PER_BATCH = 60_000

Folder = str | os.PathLike[str]
Input = str | Mapping[str, Any] | Document


class Pipeline:
    """Fills in the events and chains that documents lack, and predicts their causal links.

    ``Pipeline.load()(["The storm cut power."])`` runs the shipped models. Models that name the same encoder
    share one pass of it.
    """

    def __init__(
        self, detector: Detector, resolver: Resolver, linker: Linker, device: torch.device, cache: bool
    ) -> None:
        self._detector, self._resolver, self._linker = (
            detector.to(device),
            resolver.to(device),
            linker.to(device),
        )
        self._device, self._cache = device, cache
        encoder = linker.encoder or TextEncoder(linker.settings.encoder).to(device)
        self._readers = {encoder.config: Reader(encoder, cache=cache)}

    @classmethod
    def load(
        cls,
        model: Folder | None = None,
        *,
        coref_model: Folder | None = None,
        detector: Folder | None = None,
        edge_types: Iterable[EdgeType | str] = (),
        device: str = "auto",
        cache: bool = False,
    ) -> Self:
        """The shipped models, or those of these model or run folders.

        Args:
            edge_types: The edge types that a model needs and that are not built in, or their import paths.
            device: ``"auto"`` takes a GPU if there is one.
            cache: Keep the encoder's states on disk, so that no later run encodes the same sentence again.
        """
        own = tuple(edge_types)
        return cls(
            Detector.load(Path(detector or SHIPPED / "detector")),
            Resolver.load(Path(coref_model) if coref_model else None, edge_types=own, device=device),
            Linker.load(Path(model or SHIPPED / "cheer"), own),
            default_device(device),
            cache,
        )

    @property
    def threshold(self) -> float:
        """The score from which a link is kept by default: the one with the best F1 on dev."""
        return self._linker.settings.calibration.threshold

    def __call__(
        self, inputs: Input | Iterable[Input], *, threshold: float | None = None, explain: bool = False
    ) -> list[Document]:
        """One document for each text, mapping or document, in order. Predicted links replace any causal ones.

        Args:
            threshold: From 0 to 1. Higher gives fewer and surer links.
            explain: Add what each link attended to, and what coreferent mentions' inferences have in common.
        """
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
        documents = _documents([inputs] if isinstance(inputs, str | Mapping | Document) else inputs)
        with TemporaryDirectory(prefix="eig-") as folder:
            spool = Spool(Path(folder))
            documents = [each for batch in _batches(documents, "events") for each in self._detect(batch, spool)]
            if self._resolver.needs_inferences or "inference_overlap" in self._linker.settings.edge_names:
                documents = add_inferences(documents)
            documents = self._cluster(documents, spool, explain)
            documents = [
                each for batch in _batches(documents, "links") for each in self._link(batch, spool, threshold, explain)
            ]
        vote = DirectionVote()
        for document in documents:
            vote.count(document)
        return [vote.apply(document) for document in documents]

    def _reader(self, config: EncoderConfig) -> Reader:
        if config not in self._readers:
            self._readers[config] = Reader(TextEncoder(config).to(self._device), cache=self._cache)
        return self._readers[config]

    def _detect(self, documents: list[Document], spool: Spool) -> list[Document]:
        unmarked = [document for document in documents if document.events is None]
        if not unmarked:
            return documents
        found = map(
            self._detector.detect,
            unmarked,
            spool.states(self._reader(self._detector.settings.encoder), unmarked),
        )
        return [next(found) if document.events is None else document for document in documents]

    def _cluster(self, documents: list[Document], spool: Spool, explain: bool) -> list[Document]:
        explainer = None
        if explain:  # the default model reads no inferences, so a shipped one that does explains its chains
            attends = self._resolver.scorer.attention is not None
            explainer = self._resolver if attends else Resolver.load(SHIPPED_RESOLVERS / "intra-span").to(self._device)
        found = list(documents)
        for members in progress(group_documents(documents), "chains"):
            group = [documents[at] for at in members]
            if any(event.chain is None for document in group for event in document.events or ()):
                reader = self._reader(self._resolver.settings.encoder)
                group = self._resolver.resolve(group, spool.states(reader, group), reader)
            if explainer:
                reader = self._reader(explainer.settings.encoder)
                group = with_matches(explainer, group, spool.states(reader, group), reader)
            for at, document in zip(members, group, strict=True):
                found[at] = document
        return found

    def _link(
        self, documents: list[Document], spool: Spool, threshold: float | None, explain: bool
    ) -> Iterator[Document]:
        encoded = spool.states(self._reader(self._linker.settings.encoder), documents)
        for document, states in zip(self._linker.predict(documents, encoded, threshold), encoded, strict=True):
            document = without_links_within_chains(document)
            yield with_attention(self._linker, document, states) if explain else document


def _documents(inputs: Iterable[Input]) -> list[Document]:
    documents = []
    for number, given in enumerate(inputs, start=1):
        with located(f"input {number}"):
            fields = (
                {"text": given} if isinstance(given, str) else dict(given) if isinstance(given, Document) else given
            )
            documents.append(Document.model_validate(fields))
    documents = numbered(documents)
    require_detectable(documents)
    return documents


def _batches(documents: list[Document], description: str) -> Iterator[list[Document]]:
    parts = runs([len(document.text) + 1 for document in documents], CHARACTERS_PER_BATCH)
    return (documents[part] for part in progress(parts, description))
