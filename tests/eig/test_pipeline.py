import pytest

from eig import Document, InputError, Pipeline, Relation
from eig.nn.encoder import TextEncoder
from tests.builders import DEVICES, arrows, marked

TEXTS = [
    "The storm caused the flood. The vote and the rain.",
    "The flood followed the storm. The vote and the rain.",
]


@pytest.fixture(scope="module")
def pipeline(toy_models):
    return Pipeline.load(**toy_models)


@pytest.mark.parametrize("device", DEVICES)
def test_text_becomes_events_chains_and_directed_links(toy_models, device):
    first, second = Pipeline.load(**toy_models, device=device)(TEXTS)
    assert [event.text for event in first.events] == ["storm", "flood", "vote", "rain"]
    assert {e.text: e.chain for e in first.events} == {e.text: e.chain for e in second.events}
    assert arrows(first) == arrows(second) == {("storm", "flood")}


def test_all_stages_share_one_pass_of_the_encoder(pipeline, monkeypatch):
    seen, forward = [], TextEncoder.forward
    monkeypatch.setattr(TextEncoder, "forward", lambda self, passages: seen.extend(passages) or forward(self, passages))
    pipeline(["The storm came. The fire came.", marked("Nothing here. The [vote] caused the [delay].")])
    assert sorted(passage.text for passage in seen) == [
        "The fire came.",
        "The storm came.",
        "The vote caused the delay.",
    ]


def test_what_the_input_has_is_kept_and_not_changed(pipeline):
    given = marked("The [storm|mine] caused the [flood]. The vote and the rain.", [(2, 1)], id="a", author="me")
    given.relations.append(Relation(type="before", source="e1", target="e2"))
    before = given.model_dump()
    kept, detected = pipeline([given, {"text": TEXTS[1]}])
    assert (len(kept.events), kept.author, kept.relations[0].type) == (2, "me", "before")
    assert kept.events[0].chain == detected.events[1].chain == "mine"
    assert arrows(kept) == {("storm", "flood")}
    assert given.model_dump() == before


def test_no_event_or_one_event_alone_and_in_a_batch(pipeline):
    small = ["", " \n", Document(text="The storm came.", events=[]), marked("The [storm] came.")]
    results = [pipeline(each)[0] for each in small] + pipeline([*small, TEXTS[0]])[:4]
    assert [(len(each.events), each.relations) for each in results] == [
        (0, []),
        (0, []),
        (0, []),
        (1, []),
    ] * 2
    assert pipeline([]) == []


def test_an_event_at_the_end_of_a_2000_word_sentence(pipeline):
    first, second = (marked(f"{'and ' * 2000}the [storm|s] caused the [{last}|l]") for last in ("flood", "crash"))
    scores = [pipeline(document, threshold=0)[0].links[0].score for document in (first, second)]
    assert scores[0] != scores[1]


def test_offsets_count_characters(pipeline):
    text = "Zoë’s  café 🔥 came. The storm caused the fire."
    (document,) = pipeline(text)
    assert all(event.text == text[event.start : event.end] for event in document.events)
    assert {"storm", "fire"} <= {event.text for event in document.events}


def test_links_agree_with_chains_even_at_threshold_zero(pipeline):
    texts = ["The [storm|s] caused the [flood|f] and the [rain|s].", "The [flood|f] caused the [storm|s]."]
    found = set()
    for document in pipeline(map(marked, texts), threshold=0):
        chain = {event.id: event.chain for event in document.events}
        found |= {(chain[link.source], chain[link.target]) for link in document.links}
    assert found in ({("s", "f")}, {("f", "s")})


def test_a_higher_threshold_keeps_a_subset(pipeline):
    low, high = (pipeline(TEXTS, threshold=threshold)[0].links for threshold in (0, 0.5))
    assert len(low) == 6
    assert [link.score for link in high] == [link.score for link in low if link.score >= 0.5] != []


def test_long_input_is_refused_before_it_is_encoded(pipeline, monkeypatch):
    monkeypatch.setattr(TextEncoder, "forward", None)
    with pytest.raises(InputError, match=r"'doc-2' has 20,001 words"):
        pipeline(["short", "word " * 20_001])
