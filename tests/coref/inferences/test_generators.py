import json

import pytest
import torch

from coref.inferences import Target, add_inferences, open_generator
from coref.inferences.examples import WRITTEN_EXAMPLES, read_examples
from coref.inferences.generator import targets_of
from coref.inferences.nucleus import sample, sample_nucleus
from coref.inferences.public_data import SOURCES, STORY_TOPICS
from coref.training import train
from eig import InputError
from eig.datasets.ecb_plus import split_of
from eig.document import Inferences
from eig.io import read, write
from eig.nn.hub import load_pretrained
from tests.builders import marked

PAPER_FORMAT = """My examples

Context: The storm cut power.
Event: cut
Before: A line fell. Dr. Li called.
After: Homes went dark.
END

context: The  storm cut power.
EVENT: Storm
before:
1. Clouds gathered
2. Wind rose
After: It cleared. END
"""


class Counting:
    batch_size = 2

    def __init__(self, key, fail_after=None):
        self.key, self.fail_after, self.seen = key, fail_after, []

    def __call__(self, targets):
        if len(self.seen) == self.fail_after:
            raise ConnectionResetError
        self.seen += [target.event for target in targets]
        return [Inferences(before=[target.event]) for target in targets]


def test_an_interrupted_run_loses_nothing_and_never_pays_twice():
    documents = [marked("[a] [b] [c] [d] [e]")] * 2
    cut, resumed, other = Counting("one", fail_after=2), Counting("one"), Counting("another")
    with pytest.raises(ConnectionResetError):
        add_inferences(documents, cut)
    assert [event.inferences.before for event in add_inferences(documents, resumed)[1].events] == [
        [each] for each in "abcde"
    ]
    add_inferences(documents, other)
    assert cut.seen + resumed.seen == other.seen == list("abcde")


def test_targets_tell_equal_words_apart_and_bound_their_context():
    first, second = targets_of(marked("Intro. They [hit] and\n[hit] " + "on " * 100))
    assert (first[:2], second[:2]) == (("They ", "hit"), ("They hit and ", "hit"))
    assert len(second.right.split()) == 60


def test_a_users_file_in_the_papers_format(eig, tmp_path):
    (tmp_path / "mine.txt").write_bytes(PAPER_FORMAT.replace("\n", "\r\n").encode("utf-8-sig"))
    write([marked("The [storm] [cut] power.")], tmp_path / "a.jsonl")
    eig(
        "coref",
        "infer",
        tmp_path / "a.jsonl",
        "--generator",
        f"file:{tmp_path / 'mine.txt'}",
        "--out",
        tmp_path / "b.jsonl",
    )
    assert [event.inferences.model_dump() for event in next(read(tmp_path / "b.jsonl")).events] == [
        {"before": ["Clouds gathered", "Wind rose"], "after": ["It cleared."]},
        {"before": ["A line fell.", "Dr. Li called."], "after": ["Homes went dark."]},
    ]


def test_a_users_file_that_lacks_an_event_or_is_wrong(tmp_path):
    row = {"context": "It rained.", "event": "rained", "before": ["x"], "after": []}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    with pytest.raises(InputError, match="no inferences for the event 'snowed'"):
        add_inferences([marked("It [snowed].")], open_generator(f"file:{tmp_path / 'a.jsonl'}"))
    (tmp_path / "b.txt").write_text(PAPER_FORMAT.replace("EVENT: Storm", "Event: gale"))
    with pytest.raises(InputError, match=r"b\.txt:9: the event 'gale' is not in its context"):
        read_examples(tmp_path / "b.txt")


def test_nucleus_sampling_has_the_truncated_distribution():
    probabilities = torch.tensor([0.06, 0.5, 0.14, 0.3]).expand(20_000, -1)
    counts = sample_nucleus(probabilities, 0.9, torch.Generator().manual_seed(0)).bincount(minlength=4)
    assert counts[0] == 0
    assert (counts / 20_000).tolist() == pytest.approx([0, 0.5 / 0.94, 0.14 / 0.94, 0.3 / 0.94], abs=0.015)


@pytest.fixture(scope="module")
def tuned(tiny_t5, tmp_path_factory):
    """A tiny generator, tuned on examples in the paper's format whose answers depend on the event and the side."""
    folder = tmp_path_factory.mktemp("generator")
    answers = {"storm": ("rain and rain", "flood"), "vote": ("strike", "closure and delay came")}
    blocks = [
        f"Context: storm vote {n}\nEvent: {event}\nBefore: {before}\nAfter: {after}\nEND\n"
        for n in range(24)
        for event, (before, after) in answers.items()
    ]
    (folder / "mine.txt").write_text("\n".join(blocks))
    training = {"epochs": 25, "patience": 25, "batch_size": 8, "learning_rate": 1e-2}
    config = {
        "task": "generator",
        "examples": {str(folder / "mine.txt"): 1},
        "model": {"base": tiny_t5},
        "training": training,
    }
    (checks,) = train(config, folder / "run").values()
    return folder / "run", checks


def test_fine_tuning_on_a_users_examples(tuned):
    folder, checks = tuned
    assert checks["loss_tuned"] < checks["loss_untuned"] / 2
    assert checks["own_side_preferred"] == checks["own_event_preferred"] == 1
    storm, vote = add_inferences([marked("[storm] [vote] 3")], open_generator(f"local:{folder}"))[0].events
    assert ("flood" in storm.inferences.after, "strike" in vote.inferences.before) == (True, True)


def test_the_sampler_at_its_greediest_equals_generate(tuned):
    adapted = open_generator(f"local:{tuned[0]}")._adapted
    encoded, mask = adapted.encode([Target("", "storm", " vote 1 2 3"), Target("storm ", "vote", "")] * 2)
    prefixes = torch.tensor([adapted.prefixes[side] for side in (0, 0, 1, 1)], device=mask.device)
    found = sample(
        adapted.model,
        encoded,
        mask,
        prefixes,
        samples=2,
        max_tokens=9,
        top_p=1e-6,
        temperature=1,
        randomness=torch.Generator(),
    )
    from transformers.modeling_outputs import BaseModelOutput

    rows = adapted.model.generate(
        encoder_outputs=BaseModelOutput(encoded),
        attention_mask=mask,
        decoder_input_ids=prefixes,
        max_new_tokens=9,
    )
    expected = [row[2 : row.index(3)] for row in rows.tolist()]
    assert (found[::2], found[1::2]) == (expected, expected)
    assert len(set(map(len, expected))) > 1


def test_comet_asks_is_after_for_what_came_before(tiny_t5):
    tokenizer, model = load_pretrained(tiny_t5, "AutoModelForSeq2SeqLM")
    (event,) = add_inferences([marked("The [storm] came.")], open_generator(f"comet:{tiny_t5}"))[0].events
    ids = tokenizer("The storm came. isAfter [GEN]", return_tensors="pt").input_ids
    beams = tokenizer.batch_decode(
        model.generate(ids, num_beams=5, num_return_sequences=5, max_new_tokens=30), skip_special_tokens=True
    )
    assert event.inferences.before == [text for text in dict.fromkeys(beams) if text] != []


def test_the_public_examples(mirror):
    assert {split_of(topic) for topic in STORY_TOPICS} == {"train"}
    bus = [
        each.inferences
        for each in SOURCES["atomic"]()
        if each.target.event == "catches" and " bus" in each.target.right
    ]
    assert any("waiting at the bus stop" in text for each in bus for text in each.before)
    for source in SOURCES.values():
        texts = [text.lower() for each in source() for text in each.inferences.before + each.inferences.after]
        assert len(texts) > 300
        assert not [text for text in texts if "personx" in text or text == "none."]
    assert [len(each.inferences.after) for each in read_examples(WRITTEN_EXAMPLES)[:8]] == [5] * 8
