import json
from statistics import fmean

import pytest

from coref import Resolver
from coref.explanation import with_matches
from coref.metrics import score_chains
from coref.training import train
from coref.training.topics import with_others_inferences
from eig import Document
from eig.document import Inferences
from eig.io import read, write
from eig.nn.encoder import TextEncoder
from eig.nn.reader import Reader
from eig.training.config import read_config
from tests.builders import marked, toy_corpus, with_inferences


@pytest.fixture(scope="module")
def config(toy_coref_config, tmp_path_factory):
    path = tmp_path_factory.mktemp("inferred") / "toy.jsonl"
    write(with_inferences(toy_corpus()), path)
    return toy_coref_config | {"data": toy_coref_config["data"] | {"source": str(path)}}


@pytest.mark.parametrize("setting", ["model.layers=1", "model.variant=intra-span", "model.variant=inter-span"])
def test_each_variant_learns_and_its_saved_model_agrees(config, tmp_path, setting):
    metrics = train(config, tmp_path, [setting, "training.epochs=6", "training.patience=6"])
    assert metrics["pooled"]["conll_f1"] > 0.9
    saved = list(read(tmp_path / "predictions.jsonl"))
    assert score_chains(saved, Resolver.load(tmp_path)(saved), keep_singletons=True)["conll_f1"] == 1


def test_the_papers_settings_train_over_seeds(config, tmp_path, pytestconfig):
    paper, _ = read_config(pytestconfig.rootpath / "benchmarks/configs/ecb-paper.yaml")
    paper |= {"encoder": config["encoder"], "data": paper["data"] | config["data"]}
    metrics = train(paper, tmp_path, ["seeds=2", "training.epochs=1"])
    each = [json.loads((tmp_path / f"seed-{seed}" / "metrics.json").read_text()) for seed in (0, 1)]
    assert metrics["seeds"]["pooled"]["mean"] == fmean(one["pooled"]["conll_f1"] for one in each)
    assert metrics["dev_f1"] == max(one["dev_f1"] for one in each)


def test_the_control_gives_each_mention_another_ones_inferences():
    document = marked("[a] [b] [c] [d]")
    document.events = [event.replace(inferences=Inferences(before=[event.text])) for event in document.events]
    given = {event.text: event.inferences.before[0] for event in with_others_inferences([document])[0].events}
    assert sorted(given.values()) == list("abcd")
    assert all(own != other for own, other in given.items())


def test_two_documents_and_no_topics(eig, toy_models, tmp_path):
    texts = [
        "The [storm|old] and the [vote|old].",
        "The [vote] caused the [storm].",
        "Unrelated [fire] elsewhere.",
    ]
    write([marked(text) for text in texts], tmp_path / "a.jsonl")
    lines = eig("coref", "predict", tmp_path / "a.jsonl", "--model", toy_models["coref_model"]).out.splitlines()
    first, second, third = ([event.chain for event in Document.model_validate_json(line).events] for line in lines)
    assert first == second[::-1]
    assert len({*first, *third}) == 3


def test_text_without_events_is_sent_to_the_pipeline(eig, toy_models, tmp_path):
    (tmp_path / "a.txt").write_text("The storm came.")
    eig("coref", "predict", tmp_path / "a.txt", "--model", toy_models["coref_model"]).fails_with("'a'", "eig predict")


def test_coreferent_mentions_get_their_weights(config, tmp_path):
    train(config, tmp_path, ["model.variant=inter-span", "training.epochs=1"])
    resolver = Resolver.load(tmp_path)
    reader = Reader(TextEncoder(resolver.settings.encoder))
    documents = with_inferences([marked("The [storm|s] and [vote|v].", id="a"), marked("The [rain|s].", id="b")])
    first, second = with_matches(resolver, documents, reader(documents), reader)
    match = second.events[0].inference_match
    assert (match.document, match.own.words, match.other.words, first.events[1].inference_match) == (
        "a",
        "rain",
        "storm",
        None,
    )
    assert {text for text, _ in match.other.before} == {"the storm came", "rain"}
    assert sum(weight for _, weight in match.own.before) == pytest.approx(1, abs=1e-3)
