"""A small encoder-decoder model with a low-rank adapter, which writes one inference at a time."""

from collections.abc import Sequence

import peft
import torch
from pydantic import PositiveFloat, PositiveInt, field_validator
from torch import Tensor, nn

from coref.inferences.generator import SIDES, Target
from eig.nn.hub import load_pretrained, portable_name
from eig.settings import Settings

KIND = "generator"


class AdapterConfig(Settings):
    base: str = "google/flan-t5-small"
    rank: PositiveInt = 12
    temperature: PositiveFloat = 0.8

    _portable = field_validator("base")(portable_name)


class AdaptedModel(nn.Module):
    """The side is the decoder's first word, so one pass of the encoder serves before and after."""

    def __init__(self, config: AdapterConfig) -> None:
        super().__init__()
        self.config = config
        self.tokenizer, base = load_pretrained(config.base, "AutoModelForSeq2SeqLM")
        adapter = peft.LoraConfig(r=config.rank, lora_alpha=2 * config.rank, target_modules="all-linear")
        self.model = peft.get_peft_model(base, adapter)
        start = base.config.decoder_start_token_id
        self.prefixes = [[start, self._ids(side)[0]] for side in SIDES]

    def encode(self, targets: Sequence[Target]) -> tuple[Tensor, Tensor]:
        """The encoder's states and their mask."""
        prompts = [
            f'What happened before and after "{target.event}"? {target.left}[ {target.event} ]{target.right}'
            for target in targets
        ]
        inputs = self.tokenizer(prompts, padding=True, return_tensors="pt", verbose=False).to(self.model.device)
        encoder = self.model.get_encoder()
        return encoder(inputs.input_ids, inputs.attention_mask).last_hidden_state, inputs.attention_mask

    def surprise(self, targets: Sequence[Target], rows: Sequence[tuple[int, int, str]]) -> tuple[Tensor, Tensor]:
        """For rows of (target's position, side, inference): each one's negative log-likelihood and length."""
        encoded, mask = self.encode(targets)
        owners = torch.tensor([row[0] for row in rows], device=mask.device)
        ending = [self.tokenizer.eos_token_id]
        sequences = [torch.tensor(self.prefixes[side] + self._ids(text) + ending) for _, side, text in rows]
        tokens = nn.utils.rnn.pad_sequence(sequences, True, -100).to(mask.device)
        logits = self.model(
            encoder_outputs=(encoded[owners],),
            attention_mask=mask[owners],
            decoder_input_ids=tokens[:, :-1].clamp(min=0),
            use_cache=False,
        ).logits[:, 1:]
        labels = tokens[:, 2:]
        losses = nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
        return losses.view_as(labels).sum(1), (labels >= 0).sum(1)

    def _ids(self, text: str) -> list[int]:
        return self.tokenizer(text, add_special_tokens=False)["input_ids"]
