import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eig import InputError
from eig.nn import token_attention
from eig.nn.encoder import EncoderConfig, Passage, TextEncoder
from eig.nn.token_states import TokenStates
from eig.nn.windows import central_rows, window_starts


def levels(weights):
    return token_attention.STEPS * ((weights + token_attention.FLOOR).log() - math.log(token_attention.FLOOR))


def test_it_is_the_models_own_attention_within_reach(tiny_encoder, monkeypatch):
    monkeypatch.setattr(token_attention, "REACH", 3)
    encoder = TextEncoder(EncoderConfig(**tiny_encoder, attention=(2,)))
    for layer in encoder.model.encoder.layer:  # a random model attends evenly, which would hide a wrong lookup
        layer.attention.self.query.weight.mul_(300)
    texts = ["the rain", "the storm caused the flood and the fire"]
    parts = encoder([Passage(text) for text in texts])
    found = TokenStates.from_bytes(TokenStates.joined(parts, [0, 9]).compact().to_bytes()).attention
    wanted = torch.zeros(10, 10, 2)
    for text, rows in zip(texts, (slice(0, 2), slice(2, 10)), strict=True):
        weights = encoder.model(**encoder.tokenizer(text, return_tensors="pt"), output_attentions=True).attentions[1]
        wanted[rows, rows] = levels(weights[0, :, 1:-1, 1:-1]).permute(1, 2, 0)
    source, target = torch.meshgrid(torch.arange(10), torch.arange(10), indexing="ij")
    wanted[(source - target).abs() > 3] = 0
    assert len(wanted.round().unique()) > 20
    torch.testing.assert_close(found.between(source, target).float(), wanted, atol=0.51, rtol=0)


def test_a_passage_of_several_windows_has_attention_for_each_token(tiny_encoder):
    (states,) = TextEncoder(EncoderConfig(**tiny_encoder, attention=(1, 2)))([Passage("the storm " * 50)])
    tokens = torch.arange(99)
    assert states.attention.between(tokens, tokens + 1).shape == (99, 4)
    assert states.attention.between(tokens, tokens + 1).all()


@given(st.integers(1, 99), st.integers(1, 20), st.integers(1, 30))
def test_each_item_belongs_to_the_window_whose_middle_is_nearest(length, size, step):
    starts = window_starts(length, size, step)
    owners = [
        (start, start + at)
        for start, rows in zip(starts, central_rows(starts, size), strict=True)
        for at in range(min(size, length))[rows]
    ]
    assert [item for _, item in owners] == list(range(length))
    for start, item in owners:
        assert abs(start + (size - 1) / 2 - item) == min(abs(each + (size - 1) / 2 - item) for each in starts)


def test_a_layer_that_the_encoder_lacks(tiny_encoder):
    with pytest.raises(InputError, match="layers 1 to 2"):
        TextEncoder(EncoderConfig(**tiny_encoder, attention=(3,)))
