"""The default generator: a fine-tuned model on this machine."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import torch

from coref.inferences.adapter import KIND, AdaptedModel, AdapterConfig
from coref.inferences.generator import MAX_NEW_TOKENS, PER_SIDE, SIDES, TOP_P, Target, distinct
from coref.inferences.nucleus import sample
from eig.document import Inferences
from eig.models.folder import open_model
from eig.nn.hub import default_device
from eig.storage import digest

SHIPPED = Path(__file__).parents[1] / "shipped" / "generator"
ROUNDS = 3  # of sampling, to replace repeats


def load_adapted(folder: str | Path = SHIPPED) -> tuple[AdaptedModel, str]:
    """The model, and a key that names it."""
    saved = open_model(folder, KIND, AdapterConfig)
    with saved.located():
        adapted = AdaptedModel(saved.settings)
    saved.load_weights(adapted)
    return adapted.to(default_device()).eval(), digest(KIND, saved.manifest.settings, saved.manifest.weights_sha256)


class LocalGenerator:
    """Samples each inference on its own. The paper's 150 tokens are shared among the five of a side."""

    batch_size = 32

    def __init__(self, folder: str | Path = SHIPPED) -> None:
        self.key: str | None
        self._adapted, self.key = load_adapted(folder)
        with warnings.catch_warnings(action="ignore"):  # about tied embeddings, which the adapter leaves alone
            self._adapted.model = self._adapted.model.merge_and_unload()

    @torch.no_grad()
    def __call__(self, targets: Sequence[Target]) -> list[Inferences]:
        adapted = self._adapted
        encoded, mask = adapted.encode(targets)
        randomness = torch.Generator().manual_seed(int(digest(targets)[:15], 16))
        found: dict[tuple[int, int], list[str]] = {
            (at, side): [] for at in range(len(targets)) for side in range(len(SIDES))
        }
        for attempt in range(ROUNDS):
            wanting = [row for row, texts in found.items() if len(texts) < PER_SIDE]
            if not wanting:
                break
            owners = [at for at, _ in wanting]
            count = 2 if attempt else PER_SIDE
            sequences = sample(
                adapted.model,
                encoded[owners],
                mask[owners],
                torch.tensor([adapted.prefixes[side] for _, side in wanting], device=mask.device),
                samples=count,
                max_tokens=MAX_NEW_TOKENS // PER_SIDE,
                top_p=TOP_P,
                temperature=adapted.config.temperature,
                randomness=randomness,
            )
            texts = adapted.tokenizer.batch_decode(sequences, skip_special_tokens=True)
            for at, row in enumerate(wanting):
                found[row] = distinct(found[row] + texts[at * count : (at + 1) * count])
        return [Inferences(before=found[at, 0], after=found[at, 1]) for at in range(len(targets))]
