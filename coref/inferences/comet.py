"""A COMET-style model, decoded by beam search."""

from collections.abc import Sequence

import torch

from coref.inferences.generator import MAX_NEW_TOKENS, PER_SIDE, Target, distinct
from eig.document import Inferences
from eig.nn.hub import default_device, load_pretrained, weights_digest
from eig.storage import digest

# "X isAfter Y" makes Y the earlier event.
RELATIONS = {"before": "isAfter", "after": "isBefore"}


class CometGenerator:
    """An encoder-decoder that completes ``<sentence> <relation> [GEN]``. It sees the sentence, not the event."""

    batch_size = 8

    def __init__(self, name: str) -> None:
        self._tokenizer, model = load_pretrained(name, "AutoModelForSeq2SeqLM")
        self._model = model.to(default_device())
        self.key: str | None = digest("comet", weights_digest(model))

    @torch.no_grad()
    def __call__(self, targets: Sequence[Target]) -> list[Inferences]:
        contexts = list(dict.fromkeys(target.context for target in targets))
        sides = {side: self._beams(contexts, relation) for side, relation in RELATIONS.items()}
        return [Inferences(**{side: found[target.context] for side, found in sides.items()}) for target in targets]

    def _beams(self, contexts: list[str], relation: str) -> dict[str, list[str]]:
        prompts = [f"{context} {relation} [GEN]" for context in contexts]
        inputs = self._tokenizer(prompts, padding=True, return_tensors="pt").to(self._model.device)
        sequences = self._model.generate(
            input_ids=inputs.input_ids,
            attention_mask=inputs.attention_mask,
            do_sample=False,
            num_beams=PER_SIDE,
            num_return_sequences=PER_SIDE,
            min_length=0,
            max_new_tokens=MAX_NEW_TOKENS // PER_SIDE,
        )
        texts = self._tokenizer.batch_decode(sequences, skip_special_tokens=True)
        texts = ["" if text.strip().lower() == "none" else text for text in texts]
        return {context: distinct(texts[at * PER_SIDE : (at + 1) * PER_SIDE]) for at, context in enumerate(contexts)}
