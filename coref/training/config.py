"""The config of a coreference run."""

from typing import Literal, Self

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from coref.resolver import MentionGraphConfig
from coref.scorer import ScorerConfig
from eig.nn.encoder import EncoderConfig
from eig.settings import Settings
from eig.training.data import DataConfig
from eig.training.task import FitConfig, Seed


class CorefData(DataConfig):
    """
    Attributes:
        generator: Makes the inferences that the documents lack.
        shuffle_inferences: The control: each mention gets the inferences of another in its topic.
        within_stories: Train only on pairs whose documents are joined by some chain.
        subgroups: Also train on each story alone, and on this many small samples of a topic's documents, so
            that the model suits groups of any make-up.
        negatives: Draw this many negative pairs for each positive one, anew each epoch.
    """

    generator: str = "local"
    shuffle_inferences: bool = False
    within_stories: bool = False
    subgroups: NonNegativeInt = 0
    negatives: PositiveFloat | None = None


class CorefRun(Settings):
    """``training.batch_size`` counts pairs. A scorer with graph layers takes one whole topic a step."""

    task: Literal["coreference"] = "coreference"
    data: CorefData
    graph: MentionGraphConfig = MentionGraphConfig()
    encoder: EncoderConfig = EncoderConfig()
    model: ScorerConfig = ScorerConfig()
    training: FitConfig = FitConfig(batch_size=4096)
    seed: Seed = 0
    seeds: PositiveInt = 1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.encoder.fine_tune or self.encoder.markers:
            raise ValueError("the coreference scorer reads a frozen encoder without markers")
        return self
