import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eig import Document, Event
from eig.text import event_sentences, sentence_spans
from tests.builders import marked


def test_only_text_and_offsets_are_required():
    document = Document(
        text="The storm cut power.", events=[{"start": 4, "end": 9}, {"id": "e1", "start": 10, "end": 13}]
    )
    assert [(event.id, event.text) for event in document.events] == [("e2", "storm"), ("e1", "cut")]
    assert Document(text="x").events is None


def test_unknown_fields_pass_through_at_every_level():
    given = {
        "version": 1, "id": "a", "text": "a b", "source": {"page": 3}, "note": None,
        "events": [{"id": "x", "start": 0, "end": 1, "text": "a", "mine": [1]}, {"id": "y", "start": 2, "end": 3, "text": "b"}],
        "relations": [{"type": "causal", "source": "x", "target": "y", "by": "me"}],
    }  # fmt: skip
    assert json.loads(Document.model_validate(given).model_dump_json()) == given


def test_a_discontinuous_mention():
    document = Document(text="turned it off", events=[Event(start=0, end=13, spans=[(0, 6), (10, 13)])])
    assert (document.events[0].text, document.events[0].words) == ("turned it off", "turned off")


@pytest.mark.parametrize("newline", ["\n", "\r\n", " \r\n"])
def test_sentences_keep_their_offsets(newline):
    text = "Headline\n\nZoë’s  café closed after the 🔥 fire. Mr. Li left\nat once.".replace("\n", newline)
    found = [text[start:end].replace(newline, "\n") for start, end in sentence_spans(Document(text=text))]
    assert found == ["Headline", "Zoë’s  café closed after the 🔥 fire.", "Mr. Li left\nat once."]


def test_an_event_across_a_sentence_end_joins_the_sentences():
    document = marked("It is [over. Then] we go. Done.")
    assert [document.text[a:b] for a, b in event_sentences(document)] == ["It is over. Then we go."]


@given(st.text(st.sampled_from('aA .!?\n\r"é🔥(1'), max_size=60))
def test_sentences_cover_everything_but_white_space(text):
    spans = sentence_spans(Document(text=text))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())
