"""Top-p sampling from an encoder-decoder model, with many samples for each input.

``generate`` would repeat the input's attention keys for every sample, sort the vocabulary at each step, and
keep finished rows in the batch: on a CPU those cost more than the model does.
"""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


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
    active = torch.arange(len(sequences), device=mask.device)
    cache, cache_rows = output.past_key_values, active // samples
    logits = output.logits[cache_rows, -1]
    for _ in range(max_tokens):
        tokens = sample_nucleus((logits / temperature).softmax(-1), top_p, randomness)
        going = tokens != model.config.eos_token_id
        active, tokens, cache_rows = active[going], tokens[going], cache_rows[going]
        if not len(active):
            break
        for row, token in zip(active.tolist(), tokens.tolist(), strict=True):
            sequences[row].append(token)
        if len(cache_rows) != len(mask) or not going.all():
            cache.batch_select_indices(cache_rows)
            encoded, mask = encoded[cache_rows], mask[cache_rows]
        output = model(
            encoder_outputs=(encoded,),
            attention_mask=mask,
            decoder_input_ids=tokens[:, None],
            **{_cache_argument(model): cache},
        )
        logits, cache_rows = output.logits[:, -1], torch.arange(len(active), device=mask.device)
    for row in active.tolist():
        sequences[row] = []
    return sequences
