import pytest
import torch

from eig import InputError
from eig.nn.encoder import EncoderConfig, Passage, TextEncoder
from eig.nn.reader import Reader
from tests.builders import WORDS, marked


@pytest.fixture
def encoder(tiny_encoder):
    return lambda **changes: TextEncoder(EncoderConfig(**tiny_encoder | changes))


def test_a_token_is_the_mean_over_the_windows_that_hold_it(encoder):
    model, words = encoder(), (WORDS * 7)[:65]
    seen = [[] for _ in words]
    for start in (0, 16, 32, 35):
        inputs = model.tokenizer(" ".join(words[start : start + 30]), return_tensors="pt")
        states = torch.cat(model.model(**inputs, output_hidden_states=True).hidden_states[1:], dim=2)[0, 1:-1]
        for at, state in enumerate(states):
            seen[start + at].append(state)
    found = model([Passage("fire"), Passage(" ".join(words))])[1]
    torch.testing.assert_close(
        found.states, torch.stack([torch.stack(each).mean(0) for each in seen]), atol=1e-5, rtol=1e-4
    )


def test_markers_enclose_events_even_nested_ones(encoder):
    model = encoder(markers=True, context="document")
    tokens = model._tokenize(Passage("the storm flood came", ((10, 15), (4, 15))))
    names = [
        {len(model.tokenizer): "<", len(model.tokenizer) + 1: ">"}.get(i) or model.tokenizer.decode(i)
        for i in tokens.ids
    ]
    assert " ".join(names) == "the < storm < flood > > came"
    assert tokens.markers.tolist() == [3, 1]


def test_events_find_their_tokens_in_awkward_text(encoder):
    document = marked("Rain. Zoë’s  café [came] after the 🔥 [fire] [\u200b].")
    (states,) = Reader(encoder())([document])
    ranges = states.ranges(document.events).tolist()
    assert [document.text[slice(*states.offsets[first].tolist())] for first, _ in ranges[:2]] == [
        "came",
        "fire",
    ]
    assert [stop - first for first, stop in ranges] == [1, 1, 1]


def test_cached_states_equal_fresh_ones_and_follow_the_weights(encoder, monkeypatch):
    documents, changed = [marked("The [storm] came. A [vote].")], encoder()
    (fresh,) = Reader(encoder(), cache=True)(documents)
    changed.model.get_input_embeddings().weight.data *= 3
    assert not torch.equal(Reader(changed, cache=True)(documents)[0].states, fresh.states)
    monkeypatch.setattr(TextEncoder, "forward", None)
    assert torch.equal(Reader(encoder(), cache=True)(documents)[0].states, fresh.states)


@pytest.mark.parametrize(("change", "message"), [({"layers": [3]}, "layers 0 to 2"), ({"window": 65}, "takes 64")])
def test_settings_that_the_encoder_cannot_meet(encoder, change, message):
    with pytest.raises(InputError, match=message):
        encoder(**change)
