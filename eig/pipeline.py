"""From text to events, chains and causal links."""

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from coref.explanation import with_matches
from coref.grouping import group_documents
from coref.inferences import add_inferences
from coref.resolver import SHIPPED as SHIPPED_RESOLVERS
from coref.resolver import Resolver
from eig.document import Document, Input, as_documents
from eig.errors import InputError
from eig.graph import EdgeType
from eig.models.decoding import without_links_within_chains
from eig.models.detector import Detector
from eig.models.explanation import with_attention
from eig.models.linker import Linker
from eig.nn.encoder import EncoderConfig, TextEncoder
from eig.nn.hub import default_device, weights_digest
from eig.nn.reader import Reader
from eig.storage import digest
from eig.streaming import RayEngine, WorkFolder
from eig.streaming.ledger import Phase
from eig.streaming.phases import Task, finish
from eig.streaming.ray_engine import Worker
from eig.streaming.spool import Spool

SHIPPED = Path(__file__).parent / "shipped"

Folder = str | os.PathLike[str]


class _Source(NamedTuple):
    """All that another process needs to load the same pipeline."""

    model: Path | None
    coref_model: Path | None
    detector: Path | None
    edge_types: tuple[EdgeType | str, ...]
    device: str
    cache: bool


class _Job(NamedTuple):
    spool: Spool
    threshold: float | None
    explain: bool


class Pipeline:
    """Fills in the events and chains that documents lack, and predicts their causal links.

    ``Pipeline.load()(["The storm cut power."])`` runs the shipped models. Models that name the same encoder
    share one pass of it.
    """

    def __init__(self, source: _Source) -> None:
        self._source, self._device = source, default_device(source.device)
        self._detector = Detector.load(source.detector or SHIPPED / "detector").to(self._device)
        self._resolver = Resolver.load(source.coref_model, edge_types=source.edge_types, device=source.device)
        self._linker = Linker.load(source.model or SHIPPED / "cheer", source.edge_types).to(self._device)
        encoder = self._linker.encoder or TextEncoder(self._linker.settings.encoder).to(self._device)
        self._readers = {encoder.config: Reader(encoder, cache=source.cache)}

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
        causal, chains, events = (Path(each).absolute() if each else None for each in (model, coref_model, detector))
        return cls(_Source(causal, chains, events, tuple(edge_types), device, cache))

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
        given = list(as_documents(inputs))
        with TemporaryDirectory(prefix="eig-") as folder, WorkFolder(folder) as work:
            # A caller's own fields may be any objects, so they go around the folder.
            work.add(each.replace(**dict.fromkeys(each.model_extra or ())) for each in given)
            found = self.stream(work, threshold=threshold, explain=explain)
            return [each.replace(**(own.model_extra or {})) for each, own in zip(found, given, strict=True)]

    def stream(
        self,
        work: WorkFolder,
        *,
        threshold: float | None = None,
        explain: bool = False,
        engine: RayEngine | None = None,
    ) -> Iterator[Document]:
        """Finish what an open work folder holds, and return an iterator over all of its documents, in order."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
        job = _Job(Spool(work._states), threshold, explain)
        models = (self._detector, self._resolver, self._linker)
        stamp = digest(threshold, explain, [(each.settings.model_dump(), weights_digest(each)) for each in models])
        work._ledger.settle(stamp, afresh=not work.accumulate)

        def run(phase: Phase, tasks: Iterable[Task]) -> Iterable[list[Document]]:
            if engine:
                return engine.map(partial(_worker, self._source, job, phase), tasks, work.path / "tasks")
            return map(partial(self._work, job, phase), tasks)

        with engine.connected() if engine else nullcontext():
            finish(work._ledger, run, group_documents)
        return work._ledger.results()

    def _work(self, job: _Job, phase: Phase, task: Task) -> list[Document]:
        step = {Phase.EVENTS: self._detect, Phase.CHAINS: self._cluster, Phase.LINKS: self._link}[phase]
        return [document for part in task for document in step(part, job)]

    def _reader(self, config: EncoderConfig) -> Reader:
        own = self._linker.settings.encoder
        if not config.attention and config == own.model_copy(update={"attention": ()}):
            return self._readers[own]  # the same states, with attention beside them
        if config not in self._readers:
            self._readers[config] = Reader(TextEncoder(config).to(self._device), cache=self._source.cache)
        return self._readers[config]

    def _detect(self, documents: list[Document], job: _Job) -> list[Document]:
        if unmarked := [document for document in documents if document.events is None]:
            reader, detected = self._reader(self._detector.settings.encoder), {}
            for document, states in zip(unmarked, reader(unmarked), strict=True):
                detected[document.id] = self._detector.detect(document, states)
                job.spool.keep(reader, detected[document.id], states)
            documents = [detected.get(document.id, document) for document in documents]
        # Encoding belongs to this phase, whose batches are even.
        job.spool.fill(self._reader(self._linker.settings.encoder), documents)
        if self._resolver.needs_inferences or "inference_overlap" in self._linker.settings.edge_names:
            return add_inferences(documents)
        return documents

    def _cluster(self, group: list[Document], job: _Job) -> list[Document]:
        if any(event.chain is None for document in group for event in document.events or ()):
            reader = self._reader(self._resolver.settings.encoder)
            group = self._resolver.resolve(group, job.spool.states(reader, group), reader)
        if not job.explain:
            return group
        reader = self._reader(self._explainer.settings.encoder)
        return with_matches(self._explainer, group, job.spool.states(reader, group), reader)

    @cached_property
    def _explainer(self) -> Resolver:
        """The default model reads no inferences, so a shipped one that does explains its chains."""
        if self._resolver.scorer.attention is not None:
            return self._resolver
        return Resolver.load(SHIPPED_RESOLVERS / "intra-span", device=self._source.device)

    def _link(self, group: list[Document], job: _Job) -> Iterator[Document]:
        encoded = job.spool.states(self._reader(self._linker.settings.encoder), group)
        for document, states in zip(self._linker.predict(group, encoded, job.threshold), encoded, strict=True):
            document = without_links_within_chains(document)
            yield with_attention(self._linker, document, states) if job.explain else document


def _worker(source: _Source, job: _Job, phase: Phase) -> Worker:
    return partial(Pipeline(source)._work, job, phase)
