"""An event detector's run. Only annotated sentences are used: the others are not negatives."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor

from eig.datasets.splits import Fold
from eig.document import Document
from eig.errors import InputError
from eig.evaluation.causal import score_events
from eig.models.detector import KIND, Detector, DetectorConfig, DetectorSettings, Words
from eig.nn.encoder import EncoderConfig, TextEncoder
from eig.nn.hub import default_device
from eig.nn.reader import Reader
from eig.settings import Settings
from eig.text import annotated_sentences
from eig.training.data import DataConfig, contents, topics_of
from eig.training.loop import fit
from eig.training.run_folder import finished, keep_model, open_run, write_results
from eig.training.task import FitConfig, Seed, Task, shuffled_batches


class DetectorRun(Settings):
    task: Literal["detector"]
    data: DataConfig
    encoder: EncoderConfig = EncoderConfig()
    model: DetectorConfig = DetectorConfig()
    training: FitConfig = FitConfig(batch_size=8)
    seed: Seed = 0


class _DetectorTask(Task):
    def __init__(self, detector: Detector, documents: list[Document], words: list[Words], fold: Fold) -> None:
        super().__init__()
        self.detector, self.documents, self.words, self.fold = detector, documents, words, fold
        self.tags = [own.tags(document.events or ()) for document, own in zip(documents, words, strict=True)]

    def batches(self, size: int, shuffler: random.Random) -> list[Sequence[int]]:
        return shuffled_batches(len(self.fold.train), size, shuffler)

    def loss(self, batch: Sequence[int]) -> Tensor:
        chosen = [self.fold.train[at] for at in batch]
        tags = torch.cat([self.tags[at] for at in chosen]).to(self.device)
        logits = self.detector([self.words[at] for at in chosen])
        return torch.nn.functional.cross_entropy(logits, tags, reduction="sum") / max(len(tags), 1)

    def dev_score(self) -> float:
        return score_events(self.predict(self.fold.dev))["f1"]

    def predict(self, positions: Sequence[int]) -> list[tuple[Document, Document]]:
        """Each gold document, and the same with detected events."""
        found = (
            {**dict(self.documents[at]), "events": self.detector.events(self.words[at]), "relations": None}
            for at in positions
        )
        return list(zip((self.documents[at] for at in positions), map(Document.model_validate, found), strict=True))


def train_detector(config: DetectorRun, folder: Path) -> dict[str, Any]:
    if config.encoder.fine_tune or config.encoder.markers:
        raise InputError("encoder: the detector reads a frozen encoder without markers")
    documents = config.data.load()
    fold = config.data.split(documents)
    with open_run(folder, config, contents(documents)):
        if done := finished(folder):
            return done
        reader = Reader(TextEncoder(config.encoder).to(default_device(config.training.accelerator)), cache=True)
        sentences = [annotated_sentences(document) for document in documents]
        words = [Words(*each) for each in zip(documents, sentences, reader(documents, sentences), strict=True)]
        torch.manual_seed(config.seed)
        detector = Detector(
            DetectorSettings(encoder=config.encoder, token_channels=reader.encoder.width, model=config.model)
        )
        task = _DetectorTask(detector, documents, words, fold)
        fit(task, config.training, config.seed, folder / "training")
        topics = topics_of(documents[at] for at in (*fold.train, *fold.dev))
        keep_model(folder, KIND, detector.settings, detector, topics)
        pairs = task.predict(fold.test)
        metrics = {
            "protocol": config.data.scored_on,
            "encoder": config.encoder.name,
            "gold_inputs": ["sentences"],
        }
        return write_results(
            folder,
            (found for _, found in pairs),
            metrics | {"dev_f1": task.dev_score(), "events": score_events(pairs)},
        )
