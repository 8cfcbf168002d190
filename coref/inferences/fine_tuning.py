"""Fine-tuning the local generator, and the checks on held-out examples."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from coref.inferences.adapter import KIND, AdaptedModel, AdapterConfig
from coref.inferences.examples import Example, read_examples
from coref.inferences.public_data import SOURCES, STORY_TOPICS
from eig.document import Inferences
from eig.errors import InputError
from eig.models.folder import save_model, trained_weights
from eig.settings import Settings
from eig.storage import write_json
from eig.training.loop import fit
from eig.training.processes import once
from eig.training.run_folder import FORMAT_VERSION, METRICS, open_run
from eig.training.task import FitConfig, Task, chunked

ROWS_PER_SIDE = 3  # drawn anew each epoch, so that an event with many links does not crowd out the rest


class GeneratorRun(Settings):
    """``examples`` maps each public source or file to the times that an epoch repeats it."""

    task: Literal["generator"]
    examples: dict[str, PositiveInt] = Field(min_length=1)
    model: AdapterConfig = AdapterConfig()
    training: FitConfig = FitConfig()
    seed: int = 0


class _GeneratorTask(Task):
    def __init__(self, adapted: AdaptedModel, train: list[Example], dev: list[Example]) -> None:
        super().__init__()
        self.adapted, self.examples, self.dev = adapted, train, dev

    def batches(self, size: int, shuffler: random.Random) -> list[Sequence[int]]:
        lengths = [_length(example) * shuffler.uniform(0.8, 1.25) for example in self.examples]
        batches = chunked(sorted(range(len(lengths)), key=lengths.__getitem__), size)
        return shuffler.sample(batches, len(batches))

    def loss(self, batch: Sequence[int]) -> Tensor:
        surprise, tokens = _surprise(self.adapted, [_thinned(self.examples[at]) for at in batch])
        return surprise.sum() / tokens.sum()

    def dev_score(self) -> float:
        return -_measure(self.adapted, self.dev)[0]


def _length(example: Example) -> int:
    return len(example.target.context)


def _thinned(example: Example) -> Example:
    before, after = (
        [texts[at] for at in torch.randperm(len(texts))[:ROWS_PER_SIDE]]
        for texts in (example.inferences.before, example.inferences.after)
    )
    return Example(example.target, Inferences(before=before, after=after))


def _surprise(adapted: AdaptedModel, examples: Sequence[Example], swap: bool = False) -> tuple[Tensor, Tensor]:
    rows = [
        (at, side ^ swap, text)
        for at, (_, inferences) in enumerate(examples)
        for side, texts in enumerate((inferences.before, inferences.after))
        for text in texts
    ]
    return adapted.surprise([example.target for example in examples], rows)


@torch.no_grad()
def _measure(adapted: AdaptedModel, examples: Sequence[Example], swap: bool = False) -> tuple[float, Tensor]:
    """The loss for a token, and for each inference."""
    parts = [_surprise(adapted, batch, swap) for batch in chunked(examples, 8)]
    surprise, tokens = (torch.cat(column) for column in zip(*parts, strict=True))
    return float(surprise.sum() / tokens.sum()), surprise


def held_out_checks(adapted: AdaptedModel, examples: Sequence[Example]) -> dict[str, float]:
    """Whether tuning lowered the loss, and how often an inference is likelier for its own side and its own event."""
    loss, own = _measure(adapted, examples)
    with adapted.model.disable_adapter():
        checks = {"inferences": len(own), "loss_untuned": _measure(adapted, examples)[0], "loss_tuned": loss}
    checks["own_side_preferred"] = float((own < _measure(adapted, examples, swap=True)[1]).float().mean())
    siblings = [
        (example, other)
        for example in examples
        if (
            other := next((t for t, _ in examples if t.context == example.target.context and t != example.target), None)
        )
    ]
    if siblings:
        right = _measure(adapted, [example for example, _ in siblings])[1]
        wrong = _measure(adapted, [Example(other, example.inferences) for example, other in siblings])[1]
        checks["own_event_preferred"] = float((right < wrong).float().mean())
    return checks


def _split(name: str) -> tuple[list[Example], ...]:
    """Train, dev and held-out parts, as runs of whole sentences."""
    found = SOURCES[name]() if name in SOURCES else read_examples(Path(name))
    sentences: dict[str, list[Example]] = {}
    for example in found:
        if example.inferences.before or example.inferences.after:
            sentences.setdefault(example.target.context, []).append(example)
    groups = list(sentences.values())
    if len(groups) < 3:
        raise InputError(f"{name}: fine-tuning needs examples of at least three sentences")
    dev, held_out = max(1, len(groups) // 40), max(1, len(groups) // 12)
    parts = groups[: -dev - held_out], groups[-dev - held_out : -held_out], groups[-held_out:]
    return tuple([example for group in part for example in group] for part in parts)


def train_generator(config: GeneratorRun, folder: Path) -> dict[str, dict[str, float]]:
    parts = {name: _split(name) for name in config.examples}
    train = [example for name, repeats in config.examples.items() for example in parts[name][0] * repeats]
    torch.manual_seed(config.seed)
    adapted = AdaptedModel(config.model)
    with open_run(folder, config, train):
        task = _GeneratorTask(adapted, train, [example for own in parts.values() for example in own[1]])
        fit(task, config.training, config.seed, folder / "training")
        weights = {name: weight.half() for name, weight in trained_weights(adapted).items()}
        once(save_model)(folder / "model", KIND, config.model, weights, STORY_TOPICS if "esl" in parts else [])
        metrics = {name: held_out_checks(adapted, own[2]) for name, own in parts.items()}
        once(write_json)(folder / METRICS, {"version": FORMAT_VERSION, "held_out": metrics})
        return metrics
