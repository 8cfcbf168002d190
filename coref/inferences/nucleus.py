"""Top-p sampling from an encoder-decoder model, with many samples for each input.

``generate`` would repeat the input's attention keys for every sample, sort the vocabulary at each step, and
keep finished rows in the batch: on a CPU those cost more than the model does.
"""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

SHRINK_BELOW = 0.7  # dropping finished rows copies the cache, so it waits until this share is left


def sample_nucleus(probabilities: Tensor, top_p: float, randomness: torch.Generator) -> Tensor:
    """A token for each row, from the smallest set of likeliest tokens that holds ``top_p``, by rejection."""
    tokens = probabilities.new_empty(len(probabilities), dtype=torch.long)
    rows = torch.arange(len(probabilities), device=tokens.device)
    while len(rows):
        totals = probabilities.cumsum(1)
        draws = torch.rand(len(rows), 1, generator=randomness).to(totals.device) * totals[:, -1:]
        drawn = torch.searchsorted(totals, draws).clamp(max=totals.size(1) - 1)
        tokens[rows] = drawn[:, 0]
        outside = (probabilities * (probabilities > probabilities.gather(1, drawn))).sum(1) >= top_p
        rows, probabilities = rows[outside], probabilities[outside]
    return tokens


def _cache_argument(model: Any) -> str:
    """Releases of transformers differ in what they call it."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


@torch.no_grad()
def sample(
    model: Any,
    encoded: Tensor,
    mask: Tensor,
    prefixes: Tensor,
    *,
    samples: int,
    max_tokens: int,
    top_p: float,
    temperature: float,
    randomness: torch.Generator,
) -> Sequence[list[int]]:
    """``samples`` continuations of each row's decoder prefix, row after row. One that does not end is empty."""
    output = model(encoder_outputs=(encoded,), attention_mask=mask, decoder_input_ids=prefixes, use_cache=True)
    sequences: list[list[int]] = [[] for _ in range(len(prefixes) * samples)]
    rows = torch.arange(len(sequences), device=mask.device)
    going = torch.ones_like(rows, dtype=torch.bool)
    cache, cache_rows = output.past_key_values, rows // samples
    logits = output.logits[cache_rows, -1]
    for step in range(max_tokens):
        tokens = sample_nucleus((logits / temperature).softmax(-1), top_p, randomness)
        going &= tokens != model.config.eos_token_id
        if not going.any():
            break
        for row, token in zip(rows[going].tolist(), tokens[going].tolist(), strict=True):
            sequences[row].append(token)
        if not step or going.sum() < SHRINK_BELOW * len(going):
            kept = cache_rows[going]
            cache.batch_select_indices(kept)
            encoded, mask, rows, tokens, going = encoded[kept], mask[kept], rows[going], tokens[going], going[going]
            cache_rows = torch.arange(len(rows), device=mask.device)
        inputs = {"attention_mask": mask, "decoder_input_ids": tokens[:, None], _cache_argument(model): cache}
        logits = model(encoder_outputs=(encoded,), **inputs).logits[:, -1]
    for row in rows[going].tolist():
        sequences[row] = []
    return sequences
