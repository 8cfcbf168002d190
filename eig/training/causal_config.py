"""The config of a CHEER run."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from eig.datasets.sources import load_documents
from eig.datasets.splits import Fold, Protocol, cross_validation
from eig.document import Document, by_id
from eig.errors import InputError
from eig.graph.config import GraphConfig
from eig.models.cheer import CheerConfig
from eig.nn.encoder import EncoderConfig
from eig.settings import Settings
from eig.text import lemma
from eig.training.data import DataConfig
from eig.training.task import FitConfig, Seed


class CausalData(DataConfig):
    """``chains`` is ``gold`` (the documents' own), ``lemma``, ``none``, or a file with predicted ones."""

    protocol: Protocol | None = None
    folds: int = 5
    chains: str = "gold"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.protocol and self.test_topics:
            raise ValueError("a protocol chooses its own test parts, so leave test_topics out")
        return self

    def parts(self, documents: Sequence[Document]) -> list[Fold]:
        if self.protocol:
            return cross_validation(documents, self.protocol, self.folds, self.dev_topics)
        return [self.split(documents)]

    def chained(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the chains that the model is to see."""
        if self.chains == "gold":
            return list(documents)
        if self.chains in ("lemma", "none"):
            return [
                each.with_chains(
                    f"{each.id}:{lemma(e.words)}" if self.chains == "lemma" else None for e in each.events or ()
                )
                for each in documents
            ]
        predicted, chained = by_id(load_documents(self.chains)), []
        for document in documents:
            events = predicted[document.id].events if document.id in predicted else None
            chain = {(event.start, event.end): event.chain for event in events or ()}
            spans = [(event.start, event.end) for event in document.events or ()]
            if not chain.keys() >= set(spans):
                raise InputError(f"{self.chains}: lacks events of the document {document.id!r}")
            chained.append(document.with_chains(map(chain.get, spans)))
        return chained


class LossConfig(Settings):
    beta: float = Field(default=0.75, gt=0, lt=1)
    tau: float = Field(default=2, ge=0)
    centrality: float = Field(default=0.1, ge=0)
    direction: float = Field(default=0.2, ge=0)


class CausalRun(Settings):
    task: Literal["causal"] = "causal"
    data: CausalData
    graph: GraphConfig = GraphConfig()
    encoder: EncoderConfig = EncoderConfig()
    model: CheerConfig = CheerConfig()
    loss: LossConfig = LossConfig()
    training: FitConfig = FitConfig()
    seed: Seed = 0
