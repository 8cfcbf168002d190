"""Each limit of docs/limits.md, just past it and at it, under caps on memory and processor time."""

import json

import pytest

import coref.training
from eig import limits
from eig.io import read, write
from eig.training import train
from tests.builders import marked, with_inferences
from tests.children import Child


def with_events(count, **fields):
    events = [{"start": 6 * at, "end": 6 * at + 4} for at in range(count)]
    return json.dumps({"text": "Fire. " * count, "events": events, **fields}) + "\n"


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.txt", lambda: "x" * (limits.MAX_CHARACTERS + 1), limits.MAX_CHARACTERS),
        ("no-suffix", lambda: "x\n" * limits.MAX_CHARACTERS, limits.MAX_CHARACTERS),
        ("a.txt", lambda: "fire " * (limits.MAX_WORDS_TO_DETECT + 1), limits.MAX_WORDS_TO_DETECT),
        ("a.jsonl", lambda: with_events(limits.MAX_EVENTS + 1), limits.MAX_EVENTS),
        ("a.jsonl", None, limits.MAX_LINE_CHARACTERS),
        ("a.csv", None, limits.MAX_LINE_CHARACTERS),
        ("a.xml", None, limits.MAX_FILE_BYTES),
    ],
)
def test_input_past_a_limit_is_refused_quickly(tmp_path, name, content, limit):
    with (tmp_path / name).open("w") as file:
        file.write(content()) if content else file.truncate(2**35)
    Child("predict", tmp_path / name, gib=0.75, seconds=20).outcome().fails_with(f"{limit:,}")


def test_nested_entities_are_refused_quickly(tmp_path):
    entities = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))
    (tmp_path / "a.tml").write_text(f'<!DOCTYPE TimeML [<!ENTITY e0 "fire">{entities}]><TimeML>&e12;</TimeML>')
    Child("predict", tmp_path / "a.tml", gib=0.75, seconds=20).outcome().fails_with("a.tml", "broken XML")


@pytest.mark.parametrize(
    "content",
    [
        lambda: json.dumps({"text": " " * (limits.MAX_CHARACTERS - 14) + "The fire came."}),
        lambda: json.dumps(
            {"text": "The fire came and the and the and the and. " * (limits.MAX_WORDS_TO_DETECT // 10)}
        ),
        lambda: with_events(limits.MAX_EVENTS),
    ],
    ids=["characters", "words", "events"],
)
def test_input_at_a_limit_is_processed(tmp_path, model_options, content):
    (tmp_path / "a.jsonl").write_text(content())
    outcome = Child("predict", tmp_path / "a.jsonl", *model_options, "--threshold", 1, gib=6, seconds=200).outcome()
    assert outcome.status == 0, outcome
    assert json.loads(outcome.out)["events"]


def test_too_many_inferences(toy_coref_config, toy_file, tmp_path):
    documents = with_inferences(read(toy_file))
    documents[0].events[0].inferences.before = list("abcdef")
    write(documents, tmp_path / "a.jsonl")
    config = toy_coref_config | {"data": {"source": str(tmp_path / "a.jsonl")}, "model": {"variant": "intra-span"}}
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    child = Child("coref", "train", tmp_path / "c.yaml", "--out", tmp_path / "run", gib=1, seconds=60)
    child.outcome().fails_with("more than 5 inferences")


def test_too_many_pairs_in_a_document(toy_config, toy_models, tmp_path):
    train(toy_config, tmp_path / "run", ["graph.reach=null", "training.epochs=1"])
    document = marked("[fire|f]. " * limits.MAX_EVENTS)
    write([document], tmp_path / "a.jsonl")
    options = ["--model", tmp_path / "run", "--coref-model", toy_models["coref_model"]]
    Child("predict", tmp_path / "a.jsonl", *options, gib=0.75, seconds=60).outcome().fails_with("500,000 pairs")


def test_too_many_mention_pairs(toy_coref_config, tmp_path):
    coref.training.train(toy_coref_config, tmp_path / "run", ["graph.neighbours=null", "training.epochs=1"])
    (tmp_path / "a.jsonl").write_text(with_events(2001))
    child = Child("coref", "predict", tmp_path / "a.jsonl", "--model", tmp_path / "run", gib=1, seconds=60)
    child.outcome().fails_with("2,000,000")
