"""The config of a CHEER run."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from eig.datasets.splits import Fold, Protocol, cross_validation
from eig.document import Document
from eig.errors import located
from eig.graph.config import GraphConfig
from eig.models.cheer import CheerConfig
from eig.nn.encoder import EncoderConfig
from eig.settings import Settings
from eig.text import lemma
from eig.training.chains import with_predicted_chains
from eig.training.data import DataConfig
from eig.training.task import FitConfig, Seed

PAPER_GRID = {
    "model.dropout": [0.1, 0.2, 0.3],
    "loss.tau": [0, 1, 2, 3],
    "loss.beta": [0.25, 0.5, 0.75],
    "loss.centrality": [0.1, 0.2],
}


class CausalData(DataConfig):
    """``chains`` is ``gold`` (the documents' own), ``lemma``, ``none``, or a file with predicted ones.

    ``extra`` names sources that every fold also trains on, and that are never scored.
    """

    protocol: Protocol | None = None
    folds: int = 5
    chains: str = "gold"
    extra: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.protocol and self.test_topics:
            raise ValueError("a protocol chooses its own test parts, so leave test_topics out")
        return self

    def parts(self, documents: Sequence[Document]) -> list[Fold]:
        if self.protocol:
            return cross_validation(documents, self.protocol, self.folds, self.dev_topics)
        return [self.split(documents)]

    def extra_documents(self) -> list[Document]:
        return [document for source in self.extra for document in DataConfig(source=source).load()]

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
        return with_predicted_chains(documents, self.chains)


class LossConfig(Settings):
    beta: float = Field(default=0.75, gt=0, lt=1)
    tau: float = Field(default=2, ge=0)
    centrality: float = Field(default=0.1, ge=0)
    direction: float = Field(default=0.2, ge=0)


class CausalRun(Settings):
    """``grid`` maps ``section.key`` to the values to try, or is ``paper``."""

    task: Literal["causal"] = "causal"
    data: CausalData
    graph: GraphConfig = GraphConfig()
    encoder: EncoderConfig = EncoderConfig()
    model: CheerConfig = CheerConfig()
    loss: LossConfig = LossConfig()
    training: FitConfig = FitConfig()
    seed: Seed = 0
    grid: dict[str, list[Any]] | None = None

    @field_validator("grid", mode="before")
    @classmethod
    def _named_grid(cls, grid: Any) -> Any:
        return PAPER_GRID if grid == "paper" else grid

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, values in (self.grid or {}).items():
            if key.partition(".")[0] not in ("model", "loss", "training") or not values:
                raise ValueError(f"grid: {key!r} must be a key of model, loss or training, with at least one value")
        list(self.grid_points())  # a bad value is refused before any training
        return self

    def grid_points(self) -> Iterator[tuple[dict[str, Any], "CausalRun"]]:
        """Each combination of the grid's values, and the config that has it."""
        grid = self.grid or {}
        for values in product(*grid.values()) if grid else ():
            point = dict(zip(grid, values, strict=True))
            fields: dict[str, Any] = dict(self) | {"grid": None}
            for key, value in point.items():
                section, _, name = key.partition(".")
                fields[section] = dict(fields[section]) | {name: value}
            with located("grid"):
                variant = CausalRun.model_validate(fields)
            yield point, variant
